package scan

import (
	"errors"
	"io"
	"strings"
)

// data reads the memory in which a program has its own data: what is anonymous, and its modules' variables.
// Reading a device's mapping could move its pages, or worse.
type data struct {
	process  Process // a copy, so that it may be used beside the original
	mappings mappings
}

// Data returns a reader for one search, which fails at any address that is not safe to read.
func (p *Process) Data() io.ReaderAt {
	all, _ := p.mappings() // with none, nothing can be read
	return &data{Process{pid: p.pid, mem: p.mem, refusesFastReads: p.hasForeignPID}, all}
}

var errNoData = errors.New("the address has none of the program's data")

func (d *data) ReadAt(into []byte, offset int64) (int, error) {
	address := uint64(offset)
	if !d.mappings.at(address).mayBeRead() {
		return 0, errNoData
	}
	if n := d.process.read(address, into); n < len(into) {
		return n, errNoData
	}
	return len(into), nil
}

func (m mapping) mayBeRead() bool {
	isFile := strings.HasPrefix(m.name, "/") && !strings.HasPrefix(m.name, "/dev/") && !m.shared
	return m.readable && (m.isAnonymous() || m.name == "[stack]" || isFile)
}
