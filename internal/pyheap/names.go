package pyheap

import (
	"cmp"
	"fmt"
	"slices"

	"cltrace/internal/base/plain"
	"cltrace/internal/table/snapshot"
)

// The paths to the handles form a tree. A name is a path cut where it says most: `lib.KEPT (list of 100)` stands for
// all that is below that list.

const (
	fewBranches = 4  // a collection with no more may be only a record, such as {"weights": […], "history": […]}
	longChain   = 16 // objects below one of the same class
	longestPath = 160
)

// branch is a node that leads to handles.
type branch struct {
	node
	children []*branch
	handles  []uint64 // its own
	count    int      // of the handles here and below
	height   int
	tallest  *branch // of the children
	widest   int     // the most children of a collection further down
}

// row is the handles that get one name.
type row struct {
	path string
	top  *branch
}

// name takes where each handle was seen, and the cycles of those that are garbage.
func (w *walk) name(found map[uint64]sighting, cycles map[uint64]string) map[uint64]snapshot.Holder {
	holders := make(map[uint64]snapshot.Holder, len(found))
	for handle, s := range found {
		if classes, isGarbage := cycles[w.nodes[s.node].object]; isGarbage {
			holders[handle] = snapshot.Holder{Root: snapshot.GarbageRoot, Path: "garbage in a cycle of " + classes}
			delete(found, handle)
		}
	}
	branches, roots := w.tree(found)
	var rows []row
	for _, n := range roots {
		rows = w.cut(rows, branches[n], w.rootPath(n))
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.top.count, b.top.count) })
	for _, r := range rows { // the largest last, so that it keeps what it shares
		holder := snapshot.Holder{Root: snapshot.PythonRoot, Path: r.path}
		for _, b := range append(r.top.all(), w.alsoHeld(r.top, branches)...) {
			for _, handle := range b.handles {
				holders[handle] = holder
			}
		}
	}
	return holders
}

func (w *walk) tree(found map[uint64]sighting) (branches map[int32]*branch, roots []int32) {
	branches = map[int32]*branch{}
	for handle, s := range found {
		for at := s.node; at != noParent && branches[at] == nil; at = w.nodes[at].parent {
			branches[at] = &branch{node: w.nodes[at]}
		}
		branches[s.node].handles = append(branches[s.node].handles, handle)
	}
	for n := range int32(len(w.nodes)) {
		if b := branches[n]; b != nil && b.parent == noParent {
			roots = append(roots, n)
		} else if b != nil {
			branches[b.parent].children = append(branches[b.parent].children, b)
		}
	}
	for _, root := range roots {
		for _, b := range slices.Backward(branches[root].all()) {
			b.measure()
		}
	}
	return branches, roots
}

// all lists a branch and those below it, level by level.
func (b *branch) all() []*branch {
	list := []*branch{b}
	for i := 0; i < len(list); i++ {
		list = append(list, list[i].children...)
	}
	return list
}

// measure needs the children to have been measured.
func (b *branch) measure() {
	b.count = len(b.handles)
	for _, child := range b.children {
		b.count += child.count
		b.widest = max(b.widest, child.widest, len(child.handles))
		if child.isCollection() {
			b.widest = max(b.widest, len(child.children))
		}
		if child.height >= b.height {
			b.height, b.tallest = child.height+1, child
		}
	}
}

// isCollection is false for the dicts and tuples in which Python keeps variables.
func (b *branch) isCollection() bool {
	return b.class.shape.isCollection() && !b.isNamespace() && b.step.kind != closureStep
}

// cut appends the rows of a branch that has a path.
func (w *walk) cut(rows []row, b *branch, path string) []row {
	// The way to pytest's session goes through whichever test module was imported first, which is innocent.
	if b.class.name() == "Session" && w.homeOf(b.class) == "_pytest.main" {
		path = "pytest's session"
	}
	if what, ends := w.endsPath(b); ends || len(path) > longestPath {
		if path == "" {
			path = "an unnamed " + cmp.Or(what, b.class.name())
		} else if what != "" {
			path += " (" + what + ")"
		}
		return append(rows, row{path, b})
	}
	isUnnamed := path == "" && !b.isNamespace() && b.class.shape != frameShape && b.class.shape != generatorShape
	for _, child := range b.children {
		switch {
		case !isUnnamed:
			rows = w.cut(rows, child, w.extend(path, b, child.step))
		case b.class.isBuiltin() && !child.isNamespace(): // a tuple of arguments, or a bound method
			rows = w.cut(rows, child, "")
		default:
			rows = w.cut(rows, child, w.extend("(an unnamed "+b.class.name()+")", b, child.step))
		}
	}
	return rows
}

// endsPath says whether a name should go no further than a branch, and what to say of it in brackets.
func (w *walk) endsPath(b *branch) (what string, ends bool) {
	c, branches := b.class, len(b.children)
	switch {
	case b.isCollection():
		isRecord := branches == 1 || branches <= fewBranches && c.shape != listShape && c.shape != dequeShape
		return fmt.Sprintf("%s of %s", c.name(), plain.Number(w.length(b.object, c.shape))), !isRecord || b.widest <= branches
	case c.name() == "_lru_cache_wrapper":
		return "lru_cache of " + plain.Number(w.cacheLength(b)), true
	case b.startsChain():
		return "chain of " + c.name(), true
	case len(b.handles) == 0 && (b.widest > fewBranches || !w.isLibraryClass(c)):
		return "", false
	case b.count > 1: // what a library's object holds inside is not the user's word for it
		return c.name(), true
	}
	return "", true
}

// startsChain recognises a linked list whose links have handles, which a stack of decorators has not.
// A traceback is such a list too, but its path skips to the function.
func (b *branch) startsChain() bool {
	if b.height < longChain || b.class.shape == frameShape || b.class.name() == "traceback" {
		return false
	}
	repeats, left := 0, b.count
	for at, steps := b.tallest, 1; steps < longChain; at, steps = at.tallest, steps+1 {
		if at.class == b.class && at.count < left {
			repeats, left = repeats+1, at.count
		}
	}
	return repeats >= 3
}

// cacheLength is the size of the one dict that an lru_cache has besides its attributes.
func (w *walk) cacheLength(b *branch) uint64 {
	for _, word := range w.unnamedWords(b.object, b.class) {
		if w.is(word, dictShape) {
			return w.length(word, dictShape)
		}
	}
	return 0
}

// alsoHeld finds the objects that a collection holds like its others, but that had a cheaper path: after
// `for …: frame = load(); kept.append(frame)`, the last one is `frame` too.
func (w *walk) alsoHeld(top *branch, branches map[int32]*branch) (more []*branch) {
	const mostVisits = 1 << 12
	if !top.isCollection() || len(top.children) < 2 {
		return nil
	}
	// The others are like this one: they are found through the same classes.
	var lineage []*class
	for b := top.tallest; b != nil; b = b.tallest {
		lineage = append(lineage, b.class)
	}
	visits := 0
	var follow func(object uint64, c *class, lineage []*class)
	follow = func(object uint64, c *class, lineage []*class) {
		w.edges(object, c, func(target uint64, _ step) {
			n, isKnown := w.index[target]
			if !isKnown || w.nodes[n].class != lineage[0] {
				return
			}
			switch b := branches[n]; {
			case b != nil && w.nodes[n].parent == w.index[top.object]: // one of the others
			case b != nil:
				more = append(more, b.all()...)
			case len(lineage) > 1 && visits < mostVisits:
				visits++
				follow(target, lineage[0], lineage[1:])
			}
		})
	}
	follow(top.object, top.class, lineage)
	return more
}
