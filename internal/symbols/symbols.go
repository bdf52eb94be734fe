// Package symbols turns an address in a module into function, file and line,
// from DWARF where there is some, and otherwise from Go's own table or the symbol table.
//
// It has a DWARF reader of its own because debug/dwarf needs whole sections in
// memory and visits every unit before it answers; this one reads only the pages
// that an address needs. A damaged file must not cost the verdict, and a memory
// fault is fatal where a panic is not. So no file is mapped, no pointer that depends
// on a file's contents is used unchecked, and bad data panics up to module.guard.
package symbols

import (
	"slices"
	"strings"
	"sync"
)

// Module is an executable or library as recorded during the run.
type Module struct {
	Path    string
	BuildID string // hex; may be empty
	// Size and ModTime (Unix nanoseconds) are 0 if unknown. They identify the
	// file only when there is no build id.
	Size    int64
	ModTime int64
	// Root is the folder below which a running process with other mounts has its files. It may be empty.
	Root string
}

// Frame is a position in the source. Whatever is unknown is zero.
type Frame struct {
	Function, File string
	Line           int
	Inlined        bool   // into the next frame
	Symbol         string // the mangled name, which has the types that Function leaves out
}

// Resolver looks up and caches frames and source lines. It is safe for
// concurrent use.
type Resolver struct {
	mu      sync.Mutex
	lookup  lookup
	modules map[Module]*module
	sources sources
}

// lookup is where a module's files are looked for, beside its own path.
type lookup struct {
	debugDirs  []string // the user's, and then the system's
	index      folderIndex
	debuginfod debuginfodCache
}

// New returns a resolver that looks for binaries and separate debug files below debugDirs, then
// in /usr/lib/debug, then in debuginfod's cache.
func New(debugDirs []string) *Resolver {
	return &Resolver{
		lookup: lookup{
			debugDirs:  append(slices.Clone(debugDirs), "/usr/lib/debug"),
			index:      folderIndex{folders: debugDirs},
			debuginfod: debuginfodCache{folder: debuginfodFolder()},
		},
		modules: map[Module]*module{},
		sources: sources{files: map[string]source{}},
	}
}

// WithDownloads lets a new resolver fill debuginfod's cache. It takes nil for no downloads.
func (r *Resolver) WithDownloads(download Download) *Resolver {
	r.lookup.debuginfod.download = download
	return r
}

// Resolve returns the frames at an ELF virtual address inside a call
// instruction, innermost first, or nil if nothing is known.
func (r *Resolver) Resolve(m Module, address uint64) []Frame {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.module(m).resolve(address))
}

// Source returns the trimmed text of a line, or "" if it is unavailable or may
// have changed since m was built. m is zero for Python and Java files.
func (r *Resolver) Source(m Module, file string, line int) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var source source
	for _, path := range m.localPaths(file) {
		if source.text == "" {
			source = r.sources.load(path)
		}
	}
	if m != (Module{}) && source.modTime > r.module(m).builtAt() {
		return ""
	}
	return source.line(line)
}

// Warning is something wrong with a module, or with a folder or a server that was searched.
type Warning struct {
	Module  string // its path; empty if the warning is about no module
	Problem string // such as "is missing"
	Effect  string // on the module's frames
}

func (w Warning) String() string {
	if w.Module == "" {
		return w.Problem
	}
	return w.Module + " " + w.Problem + "; " + w.Effect
}

// Warnings has one for each module met so far that was rebuilt, is missing or is damaged, and for each search that
// failed.
func (r *Resolver) Warnings() (warnings []Warning) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, problem := range slices.Concat(r.lookup.index.warnings, r.lookup.debuginfod.warnings) {
		warnings = append(warnings, Warning{Problem: problem})
	}
	for _, m := range r.modules {
		if m.warning != nil {
			warnings = append(warnings, *m.warning)
		}
	}
	slices.SortFunc(warnings, func(a, b Warning) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(warnings)
}

// Close closes every file. Later calls get only what is cached already.
func (r *Resolver) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.modules {
		m.close()
	}
}

func (r *Resolver) module(recorded Module) *module {
	m := r.modules[recorded]
	if m == nil {
		m = openModule(recorded, &r.lookup)
		r.modules[recorded] = m
	}
	return m
}
