package patch

import (
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cltrace/report"
)

const (
	maxFileSize = 4 << 20
	maxSearched = 50_000 // entries of the current folder, in a search for headers
)

// file is a source or a header.
type file struct {
	path, text string
	tokens     []token
	functions  []*function
	lineStarts []int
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
	texts    map[string]string
	files    map[string]*file
	units    map[*file]*unit
	defining map[string][]*function
	globals  map[string]*variable
}

func newProgram(folder string, inStacks, binaries []string) *program {
	listed := func() []string {
		all := slices.Clone(inStacks)
		for _, binary := range binaries {
			all = append(all, sourcesOf(binary)...)
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	return &program{
		inStacks: inStacks, listed: sync.OnceValue(listed),
		nearby: sync.OnceValue(func() []string { return headersBelow(folder) }),
		texts:  map[string]string{}, files: map[string]*file{}, units: map[*file]*unit{},
		defining: map[string][]*function{}, globals: map[string]*variable{},
	}
}

// sourcesOf returns the files in a binary's line tables, but for the system's. A binary that is gone has none.
func sourcesOf(binary string) (paths []string) {
	if !isFile(binary) {
		return nil
	}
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

// isInstalled matches the headers of the system and of OpenCL. Their macros know nothing of the user's variables.
var isInstalled = regexp.MustCompile(`^/usr/(local/)?(include|lib)|/include/c\+\+/|(^|/)(Open)?CL/(cl|opencl)[^/]*$`)

func headersBelow(folder string) (paths []string) {
	seen := 0
	filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case seen > maxSearched:
			return fs.SkipAll
		case err == nil && entry.IsDir() && path != folder && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case report.IsCOrCpp(path):
			paths = append(paths, path)
		}
		return nil
	})
	return paths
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
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	if f := p.files[path]; f != nil {
		return f, nil
	}
	text, err := p.read(path)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, text: text, tokens: lex(text), lineStarts: []int{0}}
	for line := range strings.Lines(text) {
		f.lineStarts = append(f.lineStarts, f.lineStarts[len(f.lineStarts)-1]+len(line))
	}
	f.functions, p.files[path] = outline(f), f
	return f, nil
}

// unit is a file with all that it includes.
type unit struct {
	files   []*file
	macros  macros
	missing string // a header of the user's that was not found
}

// unitOf gives a header the macros of the sources in the stacks that include it, too.
func (p *program) unitOf(f *file) *unit {
	if u := p.units[f]; u != nil {
		return u
	}
	u := &unit{macros: macros{}}
	p.units[f] = u
	u.macros.learn(builtIn)
	p.include(u, f)
	for _, path := range p.inStacks {
		if isUnit(f.path) || !isUnit(path) {
			continue
		}
		if source, err := p.open(path); err == nil && slices.Contains(p.unitOf(source).files, f) {
			p.include(u, source)
		}
	}
	for _, included := range u.files {
		u.macros.learnFunctions(included.tokens)
	}
	return u
}

var includes = regexp.MustCompile(`include\s*([<"])([^>"]+)`)

func (p *program) include(u *unit, f *file) {
	if slices.Contains(u.files, f) {
		return
	}
	u.files = append(u.files, f)
	u.macros.learn(f.tokens)
	for _, t := range f.tokens {
		if t.directive() != "include" {
			continue
		}
		match := includes.FindStringSubmatch(f.text[t.start:t.end])
		if match == nil {
			continue
		}
		name, isQuoted := match[2], match[1] == `"`
		paths, isSystem := p.headers(name, filepath.Dir(f.path), isQuoted)
		if len(paths) == 0 && isQuoted && !isSystem {
			u.missing = name
		}
		for _, path := range paths {
			if header, err := p.open(path); err == nil {
				p.include(u, header)
			} else {
				u.missing = name
			}
		}
	}
}

// headers returns the files that an #include may mean. The compiler's search path is not known.
func (p *program) headers(name, beside string, isQuoted bool) (paths []string, isSystem bool) {
	if isInstalled.MatchString(name) || filepath.Ext(name) == "" {
		return nil, true
	}
	if path := filepath.Join(beside, name); isQuoted && isFile(path) {
		return []string{path}, false
	}
	found := map[string]bool{}
	for _, listed := range p.listed() {
		for _, path := range []string{listed, filepath.Join(filepath.Dir(listed), name)} {
			if (path != listed || strings.HasSuffix(path, "/"+name)) && isFile(path) {
				found[path] = true
			}
		}
	}
	if len(found) > 0 {
		return slices.Sorted(maps.Keys(found)), false
	}
	for _, folder := range []string{"/usr/include", "/usr/include/*-linux-*", "/usr/lib/gcc/*/*/include"} {
		installed, _ := filepath.Glob(filepath.Join(folder, name))
		isSystem = isSystem || len(installed) > 0
	}
	if isSystem && !isQuoted {
		return nil, true
	}
	tail := filepath.Clean("/" + name)
	return slices.DeleteFunc(slices.Clone(p.nearby()), func(path string) bool { return !strings.HasSuffix(path, tail) }), isSystem
}

// mentioning returns the program's files that have one of some words.
func (p *program) mentioning(words ...string) (files []*file) {
	for _, path := range p.listed() {
		text, _ := p.read(path)
		if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
			continue
		}
		if f, err := p.open(path); err == nil && !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	return files
}

// besideHeaders returns the sources that are named after a unit's headers which mention a function. Its binary does not
// list them if only other builds call the function.
func (p *program) besideHeaders(u *unit, name string) (files []*file) {
	for _, header := range u.files {
		if isUnit(header.path) || !strings.Contains(header.text, name) {
			continue
		}
		for _, extension := range []string{".c", ".cc", ".cpp", ".cxx"} {
			if f, err := p.open(strings.TrimSuffix(header.path, filepath.Ext(header.path)) + extension); err == nil {
				files = append(files, f)
			}
		}
	}
	return files
}

// containerMethods may be the standard library's, even where one of the user's classes has the name too.
var containerMethods = strings.Fields("assign emplace emplace_back fill insert push push_back push_front reset store swap")

// callees returns every function that a call may reach. Types are not known, so those are all that have its name.
func (p *program) callees(call *node, from *function) (found []*function) {
	name, isMember := call.callee()
	if name == "" || isMember && slices.Contains(containerMethods, name) {
		return nil
	}
	named := func(files []*file) (functions []*function) {
		for _, f := range files {
			for _, fn := range f.functions {
				if fn.name == name {
					functions = append(functions, fn)
				}
			}
		}
		return functions
	}
	if _, known := p.defining[name]; !known {
		p.defining[name] = named(p.mentioning(name))
	}
	found = named(p.unitOf(from.file).files)
	for _, fn := range p.defining[name] {
		if !slices.Contains(found, fn) && (fn.isMethod || !mentions(fn.heading, "static")) {
			found = append(found, fn)
		}
	}
	if len(found) == 0 {
		found = named(p.besideHeaders(p.unitOf(from.file), name))
	}
	// A plain name means no method of a class, but `void gpu::f()` may also be in a namespace that the caller uses.
	isPlain := !from.isMethod && call.child("function").is("identifier")
	if isPlain && !slices.ContainsFunc(found, func(fn *function) bool { return !fn.isMethod }) {
		return nil
	}
	return slices.DeleteFunc(found, func(fn *function) bool { return isMember && !fn.isMethod })
}
