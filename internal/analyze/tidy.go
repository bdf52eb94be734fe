package analyze

import (
	"slices"

	"cltrace/internal/trace/calls"
)

// tidyNode is the sites with findings that have the same innermost frames. Its children are made
// only when a tidy site comes this far, so the tree stays small however many stacks there are.
type tidyNode struct {
	sites    []siteFrames
	children map[uint32]*tidyNode // by the identity of the next frame
	isShared bool
}

type siteFrames struct {
	site   *site
	frames []frameID // without the interpreter's
}

// compareWithTidySites finds, for each site with a finding, how many of its innermost frames
// a site of the same kind with no finding has too. The cause must lie beyond those.
func (b *Analysis) compareWithTidySites() {
	var roots [calls.KindLimit]tidyNode
	var found []siteFrames
	tidyDepths := depths{}
	for _, s := range b.sites {
		if s.hasFinding() {
			this := siteFrames{s, b.withoutInterpreter(s.stack.ids)}
			key, _ := b.withoutRecursion(s.kind, this.frames)
			roots[s.kind].sites, found, tidyDepths[key] = append(roots[s.kind].sites, this), append(found, this), nil
		}
	}
	for _, p := range b.processes {
		for i, raw := range p.Sites {
			if root := &roots[raw.Kind]; len(root.sites) > 0 && !b.sites[p.siteIDs[i]].hasFinding() {
				tidy := b.withoutInterpreter(b.stacks.peek(p, raw.Stack()))
				b.markShared(root, tidy)
				b.addTidyDepth(tidyDepths, raw.Kind, tidy)
			}
		}
	}
	for _, s := range found {
		if s.site.tidyFrames > 0 {
			s.site.recursionAt = b.recursionAt(tidyDepths, s)
		}
	}
}

func (b *Analysis) markShared(node *tidyNode, tidy []frameID) {
	for depth, id := range tidy {
		if node.children == nil {
			b.split(node, depth)
		}
		node = node.children[b.stacks.identities[id]]
		if node == nil {
			return
		}
		if !node.isShared {
			node.isShared = true
			for _, s := range node.sites {
				s.site.tidyFrames = depth + 1
			}
		}
	}
}

func (b *Analysis) split(node *tidyNode, depth int) {
	node.children = map[uint32]*tidyNode{}
	for _, s := range node.sites {
		if depth == len(s.frames) {
			continue
		}
		identity := b.stacks.identities[s.frames[depth]]
		if node.children[identity] == nil {
			node.children[identity] = &tidyNode{}
		}
		node.children[identity].sites = append(node.children[identity].sites, s)
	}
	node.sites = node.sites[:1:1] // a root tells by its sites whether there are any
}

func (b *Analysis) withoutInterpreter(ids []frameID) []frameID {
	isInterpreter := func(id frameID) bool { return b.stacks.all[id].Interpreter }
	if !slices.ContainsFunc(ids, isInterpreter) {
		return ids
	}
	return slices.DeleteFunc(slices.Clone(ids), isInterpreter)
}

// tidyFramesOf is a leak's Finding.TidyFrames. For a retain with no release, the tidy ones are
// the retains of the same objects that did get theirs.
func (b *Analysis) tidyFramesOf(draft *leakDraft) int {
	if len(draft.unbalanced.Keys()) == 0 {
		return draft.site.tidyFrames
	}
	blamed, most := b.withoutInterpreter(draft.unbalanced.LargestFirst()[0].stack.ids), 0
	for _, key := range draft.history.Keys() {
		if calls.Table[key.call].Operation != calls.OpRetain || draft.unbalanced.Count(key) > 0 {
			continue
		}
		most = max(most, sharedStart(blamed, b.withoutInterpreter(key.stack.ids), b.stacks.sameLine))
	}
	return most
}
