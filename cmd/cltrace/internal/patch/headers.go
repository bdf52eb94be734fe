package patch

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cltrace/report"
)

// maxSearched is how many entries of the current folder are looked at, in a search for headers.
const maxSearched = 50_000

// unit is a file with all that it includes.
type unit struct {
	files      []*file
	macros     macros
	missing    string   // a header of the user's that was not found
	redeclared []string // names of the C library's that may mean functions of its own, in C++
}

// unitOf gives a header the macros of the sources in the stacks that include it, too.
func (p *program) unitOf(f *file) *unit {
	if f.unit != nil {
		return f.unit
	}
	u := &unit{macros: macros{}}
	f.unit = u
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
		if u.macros.learnFunctions(included.tokens); !isC(f.path) {
			u.redeclared = append(u.redeclared, redeclared(included)...)
		}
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
	for _, folder := range []string{"/usr/include", "/usr/include/*-linux-*", "/usr/lib/gcc/*/*/include"} {
		installed, _ := filepath.Glob(filepath.Join(folder, name))
		isSystem = isSystem || len(installed) > 0
	}
	if isSystem && !isQuoted {
		return nil, true
	}
	endsAlike := func(path string) bool { return strings.HasSuffix(path, filepath.Clean("/"+name)) }
	for _, listed := range p.listed() {
		if path := filepath.Join(filepath.Dir(listed), name); endsAlike(listed) {
			paths = append(paths, listed)
		} else if !slices.Contains(paths, path) && isFile(path) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		paths = slices.DeleteFunc(slices.Clone(p.nearby()), func(path string) bool { return !endsAlike(path) })
	}
	return paths, isSystem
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
