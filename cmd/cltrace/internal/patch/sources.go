package patch

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cltrace/report"
)

const maxFileSize = 4 << 20

// file is a source or a header.
type file struct {
	path, text string
	tokens     []token
	functions  []*function
	lineStarts []int
	unit       *unit // once it has been asked for
}

// line returns the number of the line that has an offset.
func (f *file) line(offset int) int {
	line, _ := slices.BinarySearch(f.lineStarts, offset+1)
	return line
}

// where words a position for a message.
func (f *file) where(offset int) string {
	return fmt.Sprintf("%s:%d", filepath.Base(f.path), f.line(offset))
}

// index returns that of the first token that does not start before an offset.
func (f *file) index(offset int) int {
	i, _ := slices.BinarySearchFunc(f.tokens, offset, func(t token, offset int) int { return t.start - offset })
	return i
}

func (f *file) tokensIn(s span) []token { return f.tokens[f.index(s.start):f.index(s.end)] }

func isC(path string) bool { return filepath.Ext(path) == ".c" }

func isUnit(path string) bool {
	return report.IsCOrCpp(path) && strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".c")
}

// program is the sources that a proof may read. All of it is read only when it is needed, and only once.
type program struct {
	inStacks []string        // the files that the report's stacks name
	listed   func() []string // those, and the ones that the binaries' debug information names
	nearby   func() []string // the headers below the current folder
	// room is how many more bytes of source may be split into tokens. Once it is negative, files are being left out.
	room     int64
	texts    map[string]string
	files    map[string]*file
	defining map[string][]*function
	globals  map[string]*variable
}

func newProgram(folder string, inStacks, binaries []string, room int64) *program {
	p := &program{
		inStacks: inStacks, room: room, nearby: sync.OnceValue(func() []string { return headersBelow(folder) }),
		texts: map[string]string{}, files: map[string]*file{},
		defining: map[string][]*function{}, globals: map[string]*variable{},
	}
	p.listed = sync.OnceValue(func() []string {
		all := slices.Clone(inStacks)
		for _, binary := range binaries {
			// A byte of a binary costs a small part of what one of a source does.
			if info, err := os.Stat(binary); err == nil && info.Mode().IsRegular() && p.take(info.Size()/32) {
				all = append(all, sourcesOf(binary)...)
			}
		}
		slices.Sort(all)
		return slices.Compact(all)
	})
	return p
}

func (p *program) take(bytes int64) bool {
	p.room -= bytes
	return p.room >= 0
}

var errTooMuchSource = errors.New("the program has too much source to read")

// sourcesOf returns the files in a binary's line tables, but for the system's.
func sourcesOf(binary string) (paths []string) {
	opened, err := elf.Open(binary)
	if err != nil {
		return nil
	}
	defer opened.Close()
	data, err := opened.DWARF()
	if err != nil {
		return nil
	}
	for reader := data.Reader(); ; reader.SkipChildren() {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			return paths
		}
		lines, _ := data.LineReader(entry)
		if lines == nil {
			continue
		}
		compiledIn, _ := entry.Val(dwarf.AttrCompDir).(string)
		for _, named := range lines.Files() {
			if named == nil {
				continue
			}
			path := filepath.Clean(named.Name)
			if !filepath.IsAbs(path) {
				path = filepath.Join(compiledIn, path)
			}
			if report.IsCOrCpp(path) && !isInstalled.MatchString(path) {
				paths = append(paths, path)
			}
		}
	}
}

func withoutLinks(path string) string {
	real, _ := filepath.EvalSymlinks(path)
	return cmp.Or(real, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (p *program) read(path string) (string, error) {
	if text, known := p.texts[path]; known {
		return text, nil
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s is missing", path)
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a plain file", path)
	case info.Size() > maxFileSize:
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	text, err := os.ReadFile(path)
	if err == nil {
		p.texts[path] = string(text)
	}
	return p.texts[path], err
}

// open returns the same file for every path that leads to it.
func (p *program) open(path string) (*file, error) {
	path = withoutLinks(path)
	if f := p.files[path]; f != nil {
		return f, nil
	}
	text, err := p.read(path)
	if err != nil {
		return nil, err
	}
	if !p.take(int64(len(text))) {
		return nil, errTooMuchSource
	}
	f := &file{path: path, text: text, tokens: lex(text), lineStarts: []int{0}}
	for line := range strings.Lines(text) {
		f.lineStarts = append(f.lineStarts, f.lineStarts[len(f.lineStarts)-1]+len(line))
	}
	f.functions, p.files[path] = outline(f), f
	return f, nil
}
