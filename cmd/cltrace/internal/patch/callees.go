package patch

import (
	"path/filepath"
	"slices"
	"strings"
)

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
var containerMethods = strings.Fields(`assign emplace emplace_back fill insert push push_back push_front reset
	store swap`)

// callees returns every function that a call may reach. Types are not known, so those are all that have its name.
func (p *program) callees(call *node, from *function) (found []*function) {
	name, isMember := call.callee()
	if name == "" || isMember && slices.Contains(containerMethods, name) || call.tokens[0].text == "std" {
		return nil
	}
	if _, known := p.defining[name]; !known {
		p.defining[name] = definitions(name, p.mentioning(name))
	}
	found = definitions(name, p.unitOf(from.file).files)
	for _, fn := range p.defining[name] {
		if !slices.Contains(found, fn) && (fn.isMethod || !mentions(fn.heading, "static")) {
			found = append(found, fn)
		}
	}
	if len(found) == 0 {
		found = definitions(name, p.besideHeaders(p.unitOf(from.file), name))
	}
	// A plain name means no method of a class, but `void gpu::f()` may also be in a namespace that the caller uses.
	isPlain := !from.isMethod && call.child("function").is("identifier")
	if isPlain && !slices.ContainsFunc(found, func(fn *function) bool { return !fn.isMethod }) {
		return nil
	}
	return slices.DeleteFunc(found, func(fn *function) bool { return isMember && !fn.isMethod })
}

func definitions(name string, files []*file) (functions []*function) {
	for _, f := range files {
		for _, fn := range f.functions {
			if fn.name == name {
				functions = append(functions, fn)
			}
		}
	}
	return functions
}
