package analyze

import (
	"slices"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// depths gathers the tidy sites whose stacks are those of a site with a finding, but for the depth of a recursion.
type depths struct {
	*stacks.Set
	tidy map[depthKey]*tidyDepths // nil for a key that is wanted, and that no tidy site has had
}

type depthKey struct {
	kind  calls.Kind
	stack uint64 // the hash of the innermost frame of each function
}

type tidyDepths struct {
	lines map[uint32]bool // the numbers of all their frames
	// recursive is the position of the innermost function that any of them has twice, or -1.
	recursive int
}

// keyOf gives a stack's key, and the position in that of the innermost function that it has twice, or -1.
func (d depths) keyOf(kind calls.Kind, stack report.Stack) (key depthKey, recursive int) {
	kept, recursive := make(report.Stack, 0, 64), -1
	for _, f := range stack.WithoutInterpreter() {
		at := slices.IndexFunc(kept, func(other *report.Frame) bool { return functionOf(other) == functionOf(f) })
		if at < 0 || f.Function == "" {
			kept = append(kept, f)
		} else if recursive < 0 || at < recursive {
			recursive = at
		}
	}
	return depthKey{kind, d.Hash(kept)}, recursive
}

func (d depths) want(s *site) {
	key, _ := d.keyOf(s.kind, s.Frames)
	d.tidy[key] = nil
}

func (d depths) addTidy(kind calls.Kind, stack report.Stack) {
	key, recursive := d.keyOf(kind, stack)
	tidy, isWanted := d.tidy[key]
	if !isWanted {
		return
	}
	if tidy == nil {
		tidy = &tidyDepths{lines: map[uint32]bool{}, recursive: -1}
		d.tidy[key] = tidy
	}
	tidy.recursive = max(tidy.recursive, recursive)
	for _, f := range stack {
		tidy.lines[d.Numbers.Of(f)] = true
	}
}

// recursionAt finds Finding.RecursionAt. A recursive call that no tidy site makes is more than a difference of depth:
// that line may well drop what the call returns.
func (d depths) recursionAt(s *site) *int {
	key, recursive := d.keyOf(s.kind, s.Frames)
	tidy := d.tidy[key]
	isNewLine := func(f *report.Frame) bool { return !f.Interpreter && !tidy.lines[d.Numbers.Of(f)] }
	if tidy == nil || max(recursive, tidy.recursive) < 0 ||
		tidy.recursive >= 0 && slices.ContainsFunc(s.Frames, isNewLine) {
		return nil
	}
	return new(max(recursive, tidy.recursive))
}
