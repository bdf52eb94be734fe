package baseline

import "slices"

// tree finds the entries whose frames a stack starts with. Its root is nodes[class], and each level is one frame.
type tree map[class]*node

type node struct {
	callers map[step]*node
	// An entry that takes in only a library's faults may have the same frames as an ordinary one.
	entry, ofLibrary *entry
}

func newTree(entries []*entry) tree {
	t := tree{}
	for _, e := range entries {
		at := child(t, e.class)
		for _, s := range e.frames {
			at = child(at.callers, s.unspaced())
		}
		switch {
		case e.holder != "": // it has no frames, and yet must not take in every stack
		case e.limit == unlimitedInLibrary:
			at.ofLibrary = e
		default:
			at.entry = e
		}
	}
	return t
}

func child[K comparable](nodes map[K]*node, key K) *node {
	if nodes[key] == nil {
		nodes[key] = &node{callers: map[step]*node{}}
	}
	return nodes[key]
}

// find returns the entry that has the most of some steps, or nil. An entry's frame with no text stands for every line
// of its function. For a library's fault, an entry of the library's goes before all others.
func (n *node) find(steps []step, isLibraryFault func() bool) *entry {
	if n == nil {
		return nil
	}
	if n.ofLibrary != nil && isLibraryFault() {
		return n.ofLibrary
	}
	if len(steps) > 0 {
		for _, next := range slices.Compact([]step{steps[0].unspaced(), {name: steps[0].name}}) {
			if e := n.callers[next].find(steps[1:], isLibraryFault); e != nil {
				return e
			}
		}
	}
	return n.entry
}

// match gives each sighting to the entries of its holders, if each has one, or else to the entry whose frames it
// starts with. It returns those of no entry too.
func match(entries []*entry, seen []*sighting) (members map[*entry][]*sighting, unknown []*sighting) {
	byFrames, byHolder := newTree(entries), map[[2]string]*entry{}
	for _, e := range entries {
		byHolder[[2]string{e.kind, e.holder}] = e
	}
	members = map[*entry][]*sighting{}
	for _, s := range seen {
		var its []*entry
		for _, variable := range s.holders() {
			its = append(its, byHolder[[2]string{s.kind, variable}])
		}
		if its == nil || slices.Contains(its, nil) {
			its = []*entry{byFrames[s.class].find(s.steps, s.isLibraryFault)}
		}
		for i := 0; its[0] == nil && i < len(entries); i++ {
			if e := entries[i]; e.class == s.class && e.canMove() && hasLostFrames(e.frames, s.steps) {
				its[0] = e
			}
		}
		for _, e := range its {
			members[e] = append(members[e], s)
		}
	}
	unknown = members[nil]
	delete(members, nil)
	return members, unknown
}

// hasLostFrames reports whether a stack starts with the known frames, less some that a caller's line still names.
// An optimizer turns `return f()` into a jump, which leaves no frame.
func hasLostFrames(known, stack []step) bool {
	for len(known) > 0 && len(stack) > 0 {
		if known[0] == stack[0] {
			known, stack = known[1:], stack[1:]
		} else if lost := slices.IndexFunc(known, stack[0].calls); lost >= 0 {
			known = known[lost+1:]
		} else {
			break
		}
	}
	return len(known) == 0
}
