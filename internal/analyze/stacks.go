package analyze

import (
	"encoding/binary"
	"hash/maphash"
	"slices"

	"cltrace/internal/trace/record"
	"cltrace/report"
)

// stack is a symbolized stack. Equal ones are the same pointer.
type stack struct {
	table    *frameTable
	ids      []frameID
	cut      string
	expanded report.Stack
	// path numbers each run of functions from the outermost inwards, so that two stacks
	// share their first n callers exactly when their path[n-1] are equal.
	path []int32
}

// shown returns the stack in the report's form, which is made only for the stacks that the report has.
func (s *stack) shown() report.Stack {
	if s.expanded == nil && len(s.ids) > 0 {
		s.expanded = make(report.Stack, len(s.ids))
		for i, id := range s.ids {
			s.expanded[i] = s.table.all[id]
		}
	}
	return s.expanded
}

type stackSet struct {
	*frameTable
	seed   maphash.Seed
	byHash map[uint64]*stack
	paths  map[pathKey]int32
	buffer []frameID
}

type pathKey struct {
	caller   int32
	function report.Frame
}

func newStackSet(table *frameTable) *stackSet {
	return &stackSet{
		frameTable: table, seed: maphash.MakeSeed(), byHash: map[uint64]*stack{}, paths: map[pathKey]int32{},
	}
}

// peek returns the frames of a process's stack, which last until the next call.
func (set *stackSet) peek(p *traced, id uint32) []frameID {
	set.buffer = set.appendStack(set.buffer[:0], p, id)
	return set.buffer
}

// hash is equal for stacks that symbolize alike.
func (set *stackSet) hash(ids []frameID) uint64 {
	// An interpreter changes its own path to a line as it warms up, and the line is still one site.
	hasScript := slices.ContainsFunc(ids, func(id frameID) bool { return set.all[id].Language != "" })
	key := make([]byte, 0, 256)
	for _, id := range ids {
		if !hasScript || !set.all[id].Interpreter {
			key = binary.AppendUvarint(key, uint64(set.identities[id]))
		}
	}
	return maphash.Bytes(set.seed, key)
}

// of returns the stack that a process knows by a number.
func (set *stackSet) of(p *traced, id uint32) *stack {
	ids := set.peek(p, id)
	hash := set.hash(ids)
	if set.byHash[hash] == nil {
		cut := set.cutReason(p.Stacks.Get(id, p.words).End, ids)
		set.byHash[hash] = &stack{table: set.frameTable, ids: slices.Clone(ids), cut: cut}
	}
	set.byHash[hash].addSymbols(ids)
	return set.byHash[hash]
}

func (set *stackSet) cutReason(end record.End, ids []frameID) string {
	if len(ids) == 0 {
		return "no stack could be recorded"
	}
	last := set.all[ids[len(ids)-1]]
	switch {
	case end == record.EndTooDeep:
		return "the stack is deeper than cltrace records"
	case end != record.EndNoRule || last.Language == "python" || last.Language == "java":
		return ""
	case last.Function == "runtime.cgocallback":
		return "the callers are C code that called Go, which cltrace cannot follow on this machine"
	}
	return "the caller has neither an unwind table nor a frame pointer that can be trusted"
}

// pathOf numbers a stack's callers by function, for pairing.
func (set *stackSet) pathOf(s *stack) []int32 {
	if s.path != nil {
		return s.path
	}
	var caller int32
	for _, id := range slices.Backward(s.ids) {
		f := set.all[id]
		if f.Interpreter {
			continue
		}
		key := pathKey{caller, report.Frame{Function: f.Function, File: f.File, Module: f.Module}}
		if f.Function == "" {
			key.function.Offset = f.Offset
		}
		caller = set.paths[key]
		if caller == 0 {
			caller = int32(len(set.paths) + 1)
			set.paths[key] = caller
		}
		s.path = append(s.path, caller)
	}
	return s.path
}

// sharedStart counts the innermost frames that two stacks have in common.
func sharedStart[F any](a, b []F, same func(F, F) bool) (count int) {
	for count < min(len(a), len(b)) && same(a[count], b[count]) {
		count++
	}
	return count
}
