package scan

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

// owner is whose a module's data is.
type owner uint8

const (
	ownedByProgram owner = iota
	// ownedByEither is a module that was loaded after a driver and never called OpenCL.
	// Most are a driver's helpers, such as its compiler.
	ownedByEither
	ownedByDriver
	ownedBySystem // the C library, the dynamic linker and cltrace, whose pointers are mostly their own
)

// module is a loaded binary.
type module struct {
	snapshot.Module
	facts                moduleFacts
	segments, data, code []span
	tlsBytes             uint64
	owner                owner
}

// modules are in load order, so the first is the program itself.
type modules []*module

func readModules(p *Process, facts processFacts, all mappings) (modules, error) {
	list, err := readMany[moduleFacts](p, facts.Modules, facts.ModuleCount)
	if err != nil {
		return nil, err
	}
	var loaded modules
	for _, entry := range list {
		// A module that another thread has just unloaded has no data left to scan.
		if headers, err := readMany[elf.Prog64](p, entry.Headers, entry.HeaderCount); err == nil {
			m := newModule(entry, headers)
			m.identify(p, all)
			loaded = append(loaded, m)
		}
	}
	return loaded, nil
}

func newModule(facts moduleFacts, headers []elf.Prog64) *module {
	m := &module{facts: facts}
	for _, header := range headers {
		segment := span{facts.Bias + header.Vaddr, facts.Bias + header.Vaddr + header.Memsz}
		switch flags := elf.ProgFlag(header.Flags); elf.ProgType(header.Type) {
		case elf.PT_TLS:
			m.tlsBytes = header.Memsz
		case elf.PT_LOAD:
			m.segments = append(m.segments, segment)
			if flags&elf.PF_W != 0 {
				m.data = append(m.data, segment)
			}
			if flags&elf.PF_X != 0 {
				m.code = append(m.code, segment)
			}
		}
	}
	return m
}

// identify names a module as the trace does, so that the report finds the same symbols.
func (m *module) identify(p *Process, all mappings) {
	m.Path = p.text(m.facts.Path)
	if !filepath.IsAbs(m.Path) && len(m.segments) > 0 {
		m.Path = strings.TrimSuffix(all.at(m.segments[0].low).name, " (deleted)")
	}
	if id, err := readMany[byte](p, m.facts.BuildID, m.facts.BuildIDBytes); err == nil && len(id) > 0 {
		m.BuildID = string(id)
	} else if info, err := os.Stat(m.Path); err == nil {
		m.Size, m.Modified = uint64(info.Size()), uint64(info.ModTime().UnixNano())
	}
}

func (m *module) is(trait int) bool { return m.facts.Traits&(1<<trait) != 0 }

func (all modules) first(wanted func(*module) bool) *module {
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i]
	}
	return nil
}

func (all modules) with(trait int) *module {
	return all.first(func(m *module) bool { return m.is(trait) })
}

func (all modules) withCode(address uint64) *module {
	return all.first(func(m *module) bool { return anyHas(m.code, address) })
}

func (all modules) withAddress(address uint64) *module {
	return all.first(func(m *module) bool { return anyHas(m.segments, address) })
}

// dispatchTables finds the drivers' tables of functions. By cl_khr_icd every object starts with a pointer to one,
// so they show a driver's module, and objects that the trace doesn't have, such as devices.
func (all modules) dispatchTables(p *Process, handles []snapshot.Handle) []uint64 {
	const samples = 1024 // of the oldest objects, and as many again spread over the rest
	var tables []uint64
	stride := max(1, len(handles)/samples)
	for i, h := range handles {
		if h.Dead || h.IsPointer || i >= samples && i%stride != 0 {
			continue
		}
		table := p.word(h.Value)
		if slices.Contains(tables, table) {
			continue
		}
		home := all.withAddress(table)
		if home != nil && home != all[0] && !home.is(traitLibc) {
			tables = append(tables, table)
		}
	}
	return tables
}

// classify gives each module its owner.
func (all modules) classify(dispatchTables []uint64, table snapshot.Table) {
	drivers := map[string]bool{}
	for _, m := range all {
		if slices.ContainsFunc(dispatchTables, func(address uint64) bool { return anyHas(m.segments, address) }) {
			drivers[m.Path] = true
		}
	}
	callers := callingModules(table, drivers)
	afterDriver := false
	for i, m := range all {
		switch {
		case m.is(traitOwn) || m.is(traitLibc):
			m.owner = ownedBySystem
		case i == 0 || callers[m.Path]:
			m.owner = ownedByProgram
		case drivers[m.Path] || m.is(traitOpencl):
			m.owner = ownedByDriver
		case afterDriver:
			m.owner = ownedByEither
		}
		afterDriver = afterDriver || drivers[m.Path]
	}
}

// callingModules returns the paths of the modules in the trace's stacks.
// A callback's stack goes on into the driver, and that part is left out.
func callingModules(table snapshot.Table, drivers map[string]bool) map[string]bool {
	callers := map[string]bool{}
	for _, stack := range table.Stacks.All() {
		for _, frame := range stack.Frames {
			id, _ := record.SplitFrame(frame)
			path := table.Modules[id].Path
			if drivers[path] {
				break
			}
			callers[path] = true
		}
	}
	return callers
}
