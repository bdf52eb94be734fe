package proc

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"
)

// PrivateMemory returns the process's private bytes: those that are resident, and all that it has mapped for writing.
// Shared pages are left out: they are mapped files, the journal among them.
func (f Folder) PrivateMemory() (resident, writable uint64) {
	var size, shared, code, libraries uint64
	_, err := fmt.Sscan(f.read("statm"), &size, &resident, &shared, &code, &libraries, &writable)
	if err != nil || shared > resident {
		return 0, 0
	}
	page := uint64(os.Getpagesize())
	return (resident - shared) * page, writable * page
}

// PeakMemory returns the most bytes that the process has had resident.
func (f Folder) PeakMemory() uint64 {
	var kibibytes uint64
	_, _ = fmt.Sscan(f.keyed("status")["VmHWM"], &kibibytes)
	return kibibytes << 10
}

// Mapping is the addresses from Low up to, and without, High.
type Mapping struct {
	Low, High uint64
	Readable  bool
	Shared    bool
	Name      string // a path, a word such as [heap], or nothing
}

// Mappings lists the process's mappings in the order of their addresses.
func (f Folder) Mappings() []Mapping {
	all, _ := parseMappings(f.read("maps"))
	return all
}

// ReadMappings is Mappings for a maps file that was opened earlier, while that was allowed.
func ReadMappings(maps io.ReaderAt) ([]Mapping, error) {
	text, err := io.ReadAll(io.NewSectionReader(maps, 0, math.MaxInt64))
	if err != nil {
		return nil, err
	}
	return parseMappings(string(text))
}

func parseMappings(text string) (all []Mapping, err error) {
	for line := range strings.Lines(text) {
		const nameField = 5
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", nameField+1)
		var m Mapping
		if _, err := fmt.Sscanf(line, "%x-%x", &m.Low, &m.High); err != nil || len(fields) < nameField {
			return nil, fmt.Errorf("a strange line: %q", line)
		}
		m.Readable, m.Shared = strings.HasPrefix(fields[1], "r"), strings.HasSuffix(fields[1], "s")
		if len(fields) > nameField {
			m.Name = strings.TrimLeft(fields[nameField], " ")
		}
		all = append(all, m)
	}
	return all, nil
}
