package suppress

import (
	"encoding/binary"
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
func firstMatches(rules []Rule, calls []call) []int {
	frames, stacks := numberFrames(calls)
	m := newMatcher(rules, frames)
	first := make([]int, len(calls))
	for at, c := range calls {
		kinds := []string{c.of.Class, narrowKind(c.of)}
		best, now := len(rules), m.stateOf(nil)
		for _, frame := range stacks[at] {
			next := m.advance(now, frame)
			for _, kind := range kinds {
				if rule, found := next.completed[kind]; found {
					best = min(best, rule)
				}
			}
			now = next.to
		}
		first[at] = best
		if best == len(rules) {
			first[at] = noRule
		}
	}
	return first
}

// numberFrames lists the distinct frames, and spells each stack with their positions. The OpenCL call comes first.
func numberFrames(calls []call) (frames []*spelling, stacks [][]int32) {
	numbers := map[*report.Frame]int32{}
	numberOf := func(frame *report.Frame) int32 {
		number, known := numbers[frame]
		if !known {
			number, frames = int32(len(frames)), append(frames, spell(frame))
			numbers[frame] = number
		}
		return number
	}
	named := map[string]*report.Frame{}
	for _, c := range calls {
		if named[c.name] == nil {
			named[c.name] = &report.Frame{Function: c.name}
		}
		stack := append(make([]int32, 0, 1+len(c.stack)), numberOf(named[c.name]))
		for _, frame := range c.stack {
			stack = append(stack, numberOf(frame))
		}
		stacks = append(stacks, stack)
	}
	return frames, stacks
}

// link is a node of the tree: the start that some rules' chains have in common. The root is link 0.
type link struct {
	next  map[int]int    // by the number of the next pattern
	rules map[string]int // of each kind, the first rule that ends here
}

// state is the chains that the latest frames of a stack have begun.
type state struct {
	links []int
	moves map[int32]*move // by the next frame, once worked out
}

type move struct {
	to        *state
	completed map[string]int // of each kind, the first rule that the frame completes
}

type matcher struct {
	links    []link
	frames   []*spelling
	patterns [][]int // for each frame, the numbers of the patterns that match it
	states   map[string]*state
}

func newMatcher(rules []Rule, frames []*spelling) *matcher {
	m := &matcher{links: []link{{}}, frames: frames, patterns: make([][]int, len(frames)), states: map[string]*state{}}
	index, numbers, isIdle := newFrameIndex(frames), map[string]int{}, map[string]bool{}
	// A rule with a pattern that matches no frame stays out of the tree.
	matchesNothing := func(p pattern) bool {
		if _, known := numbers[p.text]; !known {
			numbers[p.text] = len(numbers)
			matching := index.matching(p)
			isIdle[p.text] = len(matching) == 0
			for _, frame := range matching {
				m.patterns[frame] = append(m.patterns[frame], numbers[p.text])
			}
		}
		return isIdle[p.text]
	}
	for i, rule := range rules {
		if slices.ContainsFunc(rule.chain, matchesNothing) {
			continue
		}
		at := 0
		for _, p := range rule.chain {
			at = m.linkAfter(at, numbers[p.text])
		}
		keepFirst(&m.links[at].rules, rule.kind, i)
	}
	return m
}

func (m *matcher) linkAfter(at, pattern int) int {
	if m.links[at].next == nil {
		m.links[at].next = map[int]int{}
	}
	if m.links[at].next[pattern] == 0 {
		m.links[at].next[pattern] = len(m.links)
		m.links = append(m.links, link{})
	}
	return m.links[at].next[pattern]
}

func keepFirst(rules *map[string]int, kind string, rule int) {
	if *rules == nil {
		*rules = map[string]int{}
	}
	if other, found := (*rules)[kind]; !found || rule < other {
		(*rules)[kind] = rule
	}
}

func (m *matcher) stateOf(links []int) *state {
	slices.Sort(links)
	links = slices.Compact(links)
	var key []byte
	for _, at := range links {
		key = binary.AppendUvarint(key, uint64(at))
	}
	if m.states[string(key)] == nil {
		m.states[string(key)] = &state{links, map[int32]*move{}}
	}
	return m.states[string(key)]
}

// advance takes the next frame of a stack. A chain may begin at any frame. One that has begun steps over an
// interpreter's own frames, which change with its version.
func (m *matcher) advance(from *state, frame int32) *move {
	if known := from.moves[frame]; known != nil {
		return known
	}
	next := new(move)
	begun, continued := []int(nil), slices.Concat([]int{0}, from.links)
	if m.frames[frame].interpreter {
		begun, continued = slices.Clone(from.links), []int{0}
	}
	for _, before := range continued {
		for _, pattern := range m.patterns[frame] {
			at, found := m.links[before].next[pattern]
			if !found {
				continue
			}
			for kind, rule := range m.links[at].rules {
				keepFirst(&next.completed, kind, rule)
			}
			if m.links[at].next != nil {
				begun = append(begun, at)
			}
		}
	}
	next.to, from.moves[frame] = m.stateOf(begun), next
	return next
}
