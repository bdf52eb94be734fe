package patch

import (
	"slices"
	"strings"
)

// The functions of the C library whose effect is known.
var (
	exits    = strings.Fields("exit _exit _Exit quick_exit")
	aborts   = strings.Fields("abort __builtin_trap __builtin_unreachable")
	forks    = strings.Fields("fork vfork")
	onlyRead = strings.Fields("printf fprintf sprintf snprintf puts fputs perror fflush free realloc munmap")
	standard = slices.Concat(exits, aborts, forks, onlyRead)
)

// redeclared returns the standard names that a file declares, as a class with a method free does.
func redeclared(f *file) (names []string) {
	for i := 1; i < len(f.tokens); i++ {
		name := f.tokens[i-1]
		isInside := func(fn *function) bool { return fn.block.has(name.start) }
		isCallable := f.tokens[i].text == "(" && slices.Contains(standard, name.text)
		if isCallable && !slices.ContainsFunc(f.functions, isInside) {
			names = append(names, name.text)
		}
	}
	return names
}

// standardName returns which of the standard functions a call means, or "".
func (u *unit) standardName(call *node) string {
	name, _ := call.callee()
	if !slices.Contains(standard, name) {
		return ""
	}
	scope := strings.TrimSuffix(call.child("function").bare().text(), name)
	if scope == "std :: " || scope == ":: " || scope == "" && !slices.Contains(u.redeclared, name) {
		return name
	}
	return ""
}

// callStandard is the effect of a standard function.
func (t *tracker) callStandard(name string, arguments []value, s state) []outcome {
	switch {
	case slices.Contains(onlyRead, name):
		for _, v := range arguments {
			s = t.readThrough(v, s)
		}
	case slices.Contains(forks, name):
		if s = t.unseenCode(s); s.held == owned {
			child := s
			child.held = released // the reference is its parent's
			return []outcome{{created, s}, {failure, s}, {success, child}}
		}
	case slices.Contains(exits, name) && len(arguments) == 1 && !t.known(arguments[0], s).isNonzero():
		s.ending = exited
	case s.fault == noFault:
		return nil // the process fails, and nothing is left to release
	default:
		s.ending = exited // a fault on the way there still counts
	}
	return only(value{}, s)
}
