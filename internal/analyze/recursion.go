package analyze

import (
	"slices"

	"cltrace/internal/trace/calls"
)

// depths gathers the tidy sites whose stacks are those of a site with a finding, but for the depth of a recursion.
type depths map[depthKey]*tidyDepths

type depthKey struct {
	kind  calls.Kind
	stack uint64 // the hash of the innermost frame of each function
}

type tidyDepths struct {
	lines map[uint32]bool // the identities of all their frames
	// recursive is the position of the innermost function that any of them has twice, or -1.
	recursive int
}

// withoutRecursion gives a stack's key, and the position in that of the innermost function that it has twice, or -1.
func (b *Analysis) withoutRecursion(kind calls.Kind, ids []frameID) (key depthKey, recursive int) {
	kept, recursive := make([]frameID, 0, 64), -1
	for _, id := range ids {
		f := b.stacks.all[id]
		at := slices.IndexFunc(kept, func(other frameID) bool { return functionOf(b.stacks.all[other]) == functionOf(f) })
		if at < 0 || f.Function == "" {
			kept = append(kept, id)
		} else if recursive < 0 || at < recursive {
			recursive = at
		}
	}
	return depthKey{kind, b.stacks.hash(kept)}, recursive
}

func (b *Analysis) addTidyDepth(all depths, kind calls.Kind, ids []frameID) {
	key, recursive := b.withoutRecursion(kind, ids)
	tidy, isWanted := all[key]
	if !isWanted {
		return
	}
	if tidy == nil {
		tidy = &tidyDepths{lines: map[uint32]bool{}, recursive: -1}
		all[key] = tidy
	}
	tidy.recursive = max(tidy.recursive, recursive)
	for _, id := range ids {
		tidy.lines[b.stacks.identities[id]] = true
	}
}

// recursionAt finds Finding.RecursionAt. A recursive call that no tidy site makes is more than a difference of depth:
// that line may well drop what the call returns.
func (b *Analysis) recursionAt(all depths, s siteFrames) *int {
	key, recursive := b.withoutRecursion(s.site.kind, s.frames)
	tidy := all[key]
	isNewLine := func(id frameID) bool { return !tidy.lines[b.stacks.identities[id]] }
	if tidy == nil || max(recursive, tidy.recursive) < 0 ||
		tidy.recursive >= 0 && slices.ContainsFunc(s.frames, isNewLine) {
		return nil
	}
	return new(max(recursive, tidy.recursive))
}
