// Package stacks gives the raw stacks of traced processes their frames. Stacks that have the same lines become one,
// whichever addresses and processes they come from.
package stacks

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
	"cltrace/report"
)

// Stack is a symbolized stack. Equal ones are the same pointer.
type Stack struct {
	Frames report.Stack
	Cut    string // why it ends early
}

// Set has the stacks and the frames of all processes. It symbolizes each address once.
type Set struct {
	Frames   []*report.Frame
	Numbers  *frames.Numbers
	Resolver *symbols.Resolver

	processes []*Process
	native    map[nativeKey]report.Stack
	scripts   map[snapshot.Script]report.Stack
	seed      maphash.Seed
	byHash    map[uint64]*Stack
}

// Symbolize reads the stacks of some processes' sites. It marks the frames whose owners only the whole run can tell.
func Symbolize(snapshots []*snapshot.Process, resolver *symbols.Resolver) (*Set, []*Process) {
	set := &Set{
		Numbers: frames.NewNumbers(), Resolver: resolver, seed: maphash.MakeSeed(), byHash: map[uint64]*Stack{},
		native: map[nativeKey]report.Stack{}, scripts: map[snapshot.Script]report.Stack{},
	}
	for _, process := range snapshots {
		set.processes = append(set.processes, newProcess(set, process))
	}
	set.markTrampolines()
	for _, p := range set.processes {
		p.markJars()
	}
	return set, set.processes
}

// Hash is equal for stacks that have the same lines.
func (set *Set) Hash(stack report.Stack) uint64 {
	// An interpreter changes its own path to a script's line as it warms up, and the line is still one site.
	hasScript, key := stack.HasScript(), make([]byte, 0, 256)
	for _, f := range stack {
		if !hasScript || !f.Interpreter {
			key = binary.AppendUvarint(key, uint64(set.Numbers.Of(f)))
		}
	}
	return maphash.Bytes(set.seed, key)
}

// Stack returns the stack that the process knows by a number.
func (p *Process) Stack(id uint32) *Stack {
	peeked := p.Peek(id)
	hash := p.set.Hash(peeked)
	if known := p.set.byHash[hash]; known != nil {
		p.set.addSymbols(known.Frames, peeked)
		return known
	}
	p.set.byHash[hash] = &Stack{Frames: slices.Concat(peeked), Cut: whyCut(p.Stacks.Get(id, p.words).End, peeked)}
	return p.set.byHash[hash]
}

// addSymbols notes in a stack the mangled names of another that has the same lines. Instances of a template
// make one site, and a suppression for only one of them must not hide it.
func (set *Set) addSymbols(stack, other report.Stack) {
	for i := range min(len(stack), len(other)) {
		known, added := stack[i], other[i]
		if known == added || known.Symbol == "" || added.Symbol == "" || known.Function != added.Function ||
			slices.Contains(strings.Fields(known.Symbol), added.Symbol) {
			continue
		}
		stack[i] = new(*known)
		stack[i].Symbol += " " + added.Symbol
		set.Frames = append(set.Frames, stack[i])
	}
}

func whyCut(end record.End, stack report.Stack) string {
	switch last := stack.At(len(stack) - 1); {
	case len(stack) == 0:
		return "no stack could be recorded"
	case end == record.EndTooDeep:
		return "the stack is deeper than cltrace records"
	case end != record.EndNoRule || last.Language == "python" || last.Language == "java":
		return ""
	case last.Function == "runtime.cgocallback":
		return "the callers are C code that called Go, which cltrace cannot follow on this machine"
	}
	return "the caller has neither an unwind table nor a frame pointer that can be trusted"
}
