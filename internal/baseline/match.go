package baseline

import "slices"

// node holds the causes whose frames have the same names, and leads to those with further frames.
type node struct {
	bySource map[string]*cause
	callers  map[string]*node
	causes   []*cause
	edited   *cause // stands for those whose lines no claim has
}

// tree finds the causes that a stack starts with.
type tree map[class]*node

func newTree(causes []*cause) tree {
	t := tree{}
	for _, c := range causes {
		at := child(t, c.class)
		for _, s := range c.frames {
			at = child(at.callers, s.name)
		}
		at.bySource[sources(c.frames)], at.causes = c, append(at.causes, c)
	}
	return t
}

func child[K comparable](nodes map[K]*node, key K) *node {
	if nodes[key] == nil {
		nodes[key] = &node{bySource: map[string]*cause{}, callers: map[string]*node{}}
	}
	return nodes[key]
}

// find returns the cause that has the most of some steps. Of a node that has their functions but not the text of
// their lines, it asks inexact, which may give nil.
func (t tree) find(c class, steps []step, inexact func(*node) *cause) (best *cause) {
	for at, depth := t[c], 0; at != nil; depth++ {
		if len(at.causes) > 0 {
			if exact := at.bySource[sources(steps[:depth])]; exact != nil {
				best = exact
			} else if near := inexact(at); near != nil {
				best = near
			}
		}
		if depth == len(steps) {
			break
		}
		at = at.callers[steps[depth].name]
	}
	return best
}

func onlyExact(*node) *cause { return nil }

// match gives each claim to the cause whose frames it shares. Those of no cause are left out.
func match(causes []*cause, claims []*claim) map[*cause][]*claim {
	t, isFound := newTree(causes), map[*cause]bool{}
	for _, claim := range claims {
		isFound[t.find(claim.class, claim.steps, onlyExact)] = true
	}
	// A line with another text is an edited one, if a cause in the same functions is missing. If not, it is new.
	edited := func(at *node) *cause {
		if at.edited == nil {
			at.edited = union(slices.DeleteFunc(slices.Clone(at.causes), func(c *cause) bool { return isFound[c] }))
		}
		return at.edited
	}
	missing := missingByPlace(causes, isFound)
	members := map[*cause][]*claim{}
	for _, claim := range claims {
		c := missing.find(claim)
		if c == nil {
			c = t.find(claim.class, claim.steps, edited)
		}
		for i := 0; c == nil && i < len(causes); i++ {
			if causes[i].class == claim.class && hasLostFrames(causes[i].frames, claim.steps) {
				c = causes[i]
			}
		}
		if c != nil {
			members[c] = append(members[c], claim)
		}
	}
	return members
}

// union makes one cause of several that cannot be told apart any more. It is nil for none.
func union(causes []*cause) *cause {
	if len(causes) < 2 {
		return append(causes, nil)[0]
	}
	all := &cause{class: causes[0].class, frames: causes[0].frames, parts: causes}
	for _, c := range causes {
		all.findings = append(all.findings, c.findings...)
		for _, e := range c.entries {
			sum := all.entryVia(e.via)
			sum.total, sum.eachProcess = sum.total.plus(e.total), sum.eachProcess.plus(e.eachProcess)
			sum.isCache = sum.isCache || e.isCache
			for test, part := range e.tests {
				sum.tests[test] = sum.tests[test].plus(part)
			}
		}
	}
	return all
}
