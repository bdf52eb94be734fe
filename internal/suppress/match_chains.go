package suppress

import (
	"slices"

	"cltrace/report"
)

const noRule = -1

// call is a stack that a rule may match: a finding's own, or that of one of its retains.
type call struct {
	of    *report.Finding
	name  string
	stack report.Stack
}

// firstMatches returns, for each call, the index of the first rule that matches it, or noRule.
// The rules form a tree of patterns, which each stack walks once. No rule is tried on its own.
func firstMatches(rules []Rule, calls []call) (first []int) {
	stacks, frames := spellStacks(calls)
	root := newTree(rules, newFrameIndex(frames))
	for i, c := range calls {
		best := noRule
		for _, at := range root.walk(stacks[i]) {
			for _, kind := range []string{c.of.Class, narrowKind(c.of)} {
				if rule, ends := at.rules[kind]; ends && (best == noRule || rule < best) {
					best = rule
				}
			}
		}
		first = append(first, best)
	}
	return first
}

// spellStacks spells each distinct frame once. Each stack starts with its OpenCL call.
func spellStacks(calls []call) (stacks [][]*spelling, distinct []*spelling) {
	callFrames, spellings := map[string]*report.Frame{}, map[*report.Frame]*spelling{}
	for _, c := range calls {
		if callFrames[c.name] == nil {
			callFrames[c.name] = &report.Frame{Function: c.name}
		}
		stack := make([]*spelling, 0, 1+len(c.stack))
		for _, frame := range append(report.Stack{callFrames[c.name]}, c.stack...) {
			if spellings[frame] == nil {
				spellings[frame] = spell(frame)
				distinct = append(distinct, spellings[frame])
			}
			stack = append(stack, spellings[frame])
		}
		stacks = append(stacks, stack)
	}
	return stacks, distinct
}

// link is a node of the tree: the start that some rules' chains have in common.
type link struct {
	next  map[string]*link // by the text of the next pattern
	rules map[string]int   // of each kind, the first rule that ends here
}

func newLink() *link { return &link{map[string]*link{}, map[string]int{}} }

// newTree also tells each frame which patterns match it. A rule with a pattern that matches none is left out.
func newTree(rules []Rule, index *frameIndex) *link {
	isIdle := map[string]bool{}
	matchesNothing := func(p pattern) bool {
		if _, known := isIdle[p.text]; !known {
			matching := index.matching(p)
			for _, frame := range matching {
				frame.matchedBy = append(frame.matchedBy, p.text)
			}
			isIdle[p.text] = len(matching) == 0
		}
		return isIdle[p.text]
	}
	root := newLink()
	for i, rule := range slices.Backward(rules) { // so that the first of two equal rules stays
		if slices.ContainsFunc(rule.chain, matchesNothing) {
			continue
		}
		at := root
		for _, p := range rule.chain {
			if at.next[p.text] == nil {
				at.next[p.text] = newLink()
			}
			at = at.next[p.text]
		}
		at.rules[rule.kind] = i
	}
	return root
}

// walk returns the links that consecutive frames of a stack lead to. A chain may begin at any frame. One that has
// begun steps over an interpreter's own frames, which change with its version.
func (root *link) walk(stack []*spelling) (reached []*link) {
	waitingFrom := 0 // the links from here on wait for the next frame
	for _, frame := range stack {
		waiting := []*link{root}
		if !frame.interpreter {
			waiting, waitingFrom = append(waiting, reached[waitingFrom:]...), len(reached)
		}
		for _, before := range waiting {
			for _, pattern := range frame.matchedBy {
				if at := before.next[pattern]; at != nil {
					reached = append(reached, at)
				}
			}
		}
	}
	return reached
}
