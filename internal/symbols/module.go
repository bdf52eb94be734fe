package symbols

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// module is what is known of one recorded Module.
type module struct {
	Module
	*lookup
	binary  *object   // nil unless the file is still the one that ran
	objects []*object // every open file
	dwarf   *debugInfo
	goTable *goTable  // for a Go program that has no DWARF
	symtabs []*symtab // best first
	frames  map[uint64][]Frame
	warning *Warning
}

func openModule(recorded Module, lookup *lookup) *module {
	m := &module{Module: recorded, lookup: lookup, frames: map[uint64][]Frame{}}
	// Anonymous memory and the vDSO have no file to miss.
	if m.Path != "" && !strings.HasPrefix(m.Path, "[") && !strings.HasPrefix(m.Path, "linux-vdso.") {
		m.guard(m.open)
	}
	return m
}

func (m *module) open() {
	problem := m.openBinary()
	if problem != "" {
		m.binary = m.openFirst(m.index.candidates(m.BuildID, m.Path), m.isBinary)
	}
	debug := m.binary
	if debug == nil || !debug.hasDWARF() {
		debug = m.findDebugFile()
	}
	if m.binary == nil && debug == nil {
		m.binary = m.openFirst(m.debuginfod.find(m.BuildID, "executable"), m.isBinary)
	}
	switch {
	case m.binary != nil:
	case debug == nil:
		m.warn(problem, "its frames have no names or lines")
	default:
		m.warn(problem, "using the symbols in "+debug.file.Name())
	}
	m.symtabs = symtabsOf(debug, m.binary)
	if debug != nil && debug.hasDWARF() {
		m.dwarf = newDebugInfo(debug, "", debug.code())
		m.dwarf.openSplit = m.findSplitFile
		if alt := m.findAltFile(debug); alt != nil {
			m.dwarf.alt = newDebugInfo(alt, "", nil)
		}
	} else if m.binary != nil {
		m.goTable = goTableOf(m.binary)
	}
}

// openBinary opens the module's own file, or says why it is of no use.
func (m *module) openBinary() (problem string) {
	m.binary = m.openFirst([]string{m.Path}, m.matches)
	if m.binary != nil {
		return ""
	}
	o, err := openObject(m.localPaths(m.Path)[0])
	switch pathError, isUnreadable := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, fs.ErrNotExist):
		return "is missing"
	case isUnreadable:
		return fmt.Sprintf("cannot be read (%v)", pathError.Err)
	case err != nil:
		return fmt.Sprintf("is damaged (%v)", err)
	}
	o.close()
	return "was rebuilt or replaced since the run"
}

// isBinary tells the module's binary from its debug file, which has the same build id and no code.
func (m *module) isBinary(o *object) bool {
	text := o.elf.Section(".text")
	return m.matches(o) && (text == nil || text.Type != elf.SHT_NOBITS)
}

func (m *module) matches(o *object) bool {
	if m.BuildID != "" {
		return strings.EqualFold(m.BuildID, o.buildID)
	}
	return (m.Size == 0 || m.Size == o.size) && (m.ModTime == 0 || m.ModTime == o.modTime)
}

// builtAt returns a time no earlier than the build, or 0 if none is known.
func (m *module) builtAt() int64 {
	if m.ModTime == 0 && m.binary != nil {
		return m.binary.modTime
	}
	return m.ModTime
}

func (m *module) resolve(address uint64) []Frame {
	frames, cached := m.frames[address]
	if cached {
		return frames
	}
	if m.binary != nil && m.binary.changed() {
		// Overwritten in place, as cp does: its pages are no longer the ones checked.
		m.close()
		m.guard(m.open)
	}
	named := false
	if m.dwarf != nil {
		m.guard(func() { frames, named = m.dwarf.frames(address) })
	} else if m.goTable != nil {
		m.guard(func() { frames = m.goTable.frames(address) })
		named = frames != nil
	}
	if !named {
		frames = m.nameOutermost(frames, address)
	}
	m.frames[address] = frames
	return frames
}

// nameOutermost consults the symbol table. A mangled symbol also beats a plain
// DWARF name, whose scopes -g1 leaves out.
func (m *module) nameOutermost(frames []Frame, address uint64) []Frame {
	for _, table := range m.symtabs {
		var symbol string
		m.guard(func() { symbol = table.lookup(elf.STT_FUNC, address) })
		if symbol == "" {
			continue
		}
		if len(frames) == 0 {
			frames = []Frame{{}}
		}
		outermost := &frames[len(frames)-1]
		if isMangled(symbol) {
			outermost.Symbol = symbol
		}
		if outermost.Function == "" || isMangled(symbol) {
			m.guard(func() { outermost.Function = functionName(symbol) })
		}
		break
	}
	return frames
}

// guard runs read, and turns a panic over bad data into the module's warning.
func (m *module) guard(read func()) {
	defer func() {
		if cause := recover(); cause != nil {
			m.warn(fmt.Sprintf("has damaged symbols (%v)", cause), "some frames may have no names or lines")
		}
	}()
	read()
}

// warn keeps the first problem, which later ones tend to follow from.
func (m *module) warn(problem, effect string) {
	if m.warning == nil {
		m.warning = &Warning{m.Path, problem, effect}
	}
}

func (m *module) close() {
	for _, o := range m.objects {
		o.close()
	}
	m.binary, m.objects, m.dwarf, m.goTable, m.symtabs = nil, nil, nil, nil, nil
}
