package analyze

import (
	"cltrace/internal/frames"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// A site is tidy if it has no finding. The interpreter's frames count nowhere in this file.

// tidyNode is the sites with findings that have the same innermost frames. Its children are made
// only when a tidy site comes this far, so the tree stays small however many stacks there are.
type tidyNode struct {
	sites    []*site
	children map[uint32]*tidyNode // by the number of the next frame
	isShared bool
}

// compareWithTidySites finds, for each site with a finding, how many of its innermost frames
// a tidy site of the same kind has too. The cause must lie beyond those.
func (a *Analysis) compareWithTidySites() {
	var roots [calls.KindLimit]tidyNode
	depths := depths{a.stacks, map[depthKey]*tidyDepths{}}
	for _, s := range a.sites {
		if s.hasFinding {
			roots[s.kind].sites = append(roots[s.kind].sites, s)
			depths.want(s)
		}
	}
	for _, p := range a.processes {
		for i, raw := range p.Sites {
			if root, s := &roots[raw.Kind], a.sites[p.SiteIDs[i]]; len(root.sites) > 0 && (s == nil || !s.hasFinding) {
				tidy := p.Peek(raw.Stack()).WithoutInterpreter()
				root.markShared(tidy, a.stacks.Numbers)
				depths.addTidy(raw.Kind, tidy)
			}
		}
	}
	for _, s := range a.sites {
		if s.tidyFrames > 0 {
			s.recursionAt = depths.recursionAt(s)
		}
	}
}

func (node *tidyNode) markShared(tidy report.Stack, numbers *frames.Numbers) {
	for depth, f := range tidy {
		if node.children == nil {
			node.split(depth, numbers)
		}
		if node = node.children[numbers.Of(f)]; node == nil {
			return
		}
		if !node.isShared {
			node.isShared = true
			for _, s := range node.sites {
				s.tidyFrames = depth + 1
			}
		}
	}
}

func (node *tidyNode) split(depth int, numbers *frames.Numbers) {
	node.children = map[uint32]*tidyNode{}
	for _, s := range node.sites {
		if stack := s.Frames.WithoutInterpreter(); depth < len(stack) {
			next := numbers.Of(stack[depth])
			if node.children[next] == nil {
				node.children[next] = &tidyNode{}
			}
			node.children[next].sites = append(node.children[next].sites, s)
		}
	}
}

// sharedStart counts the innermost frames that two stacks have in common.
func sharedStart(a, b report.Stack) (count int) {
	for count < min(len(a), len(b)) && frames.SameLine(a[count], b[count]) {
		count++
	}
	return count
}
