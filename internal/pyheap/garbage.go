package pyheap

import (
	"slices"
	"strings"
)

// unreached is an object to which no variable leads.
type unreached struct {
	object, from uint64 // from is one of the unreached objects that hold it
	references   uint64 // from those
}

// searchUnreached goes on among the objects to which no variable leads, as the collector would. One that has more
// references than the others explain is held from outside, as by an extension or by atexit, and becomes a root
// without a name. The rest is garbage. The result names the cycle under each garbage object that became a node.
func (w *walk) searchUnreached() (cycles map[uint64]string) {
	all, index := w.listUnreached()
	for _, u := range all {
		if w.references(u.object) > u.references {
			w.reach(u.object, noParent, step{}, detourCost)
		}
	}
	w.flood()

	cycles = map[uint64]string{}
	known := map[uint64]string{}
	for _, u := range all {
		if _, isHeld := w.index[u.object]; isHeld {
			continue
		}
		c, seen := w.classOf(u.object), len(w.finder.sightings)
		if c == nil {
			continue
		}
		w.finder.search(u.object, c, int32(len(w.nodes)))
		if len(w.finder.sightings) > seen {
			w.nodes = append(w.nodes, node{object: u.object, class: c, parent: noParent})
			cycles[u.object] = w.cycleAbove(u.object, func(object uint64) uint64 { return all[index[object]].from }, known)
		}
	}
	return cycles
}

// listUnreached returns the collector's objects that the walk has not reached, and all that they hold.
func (w *walk) listUnreached() (all []unreached, index map[uint64]int) {
	index = map[uint64]int{}
	add := func(object uint64) (at int, isUnreached bool) {
		w.checkLimits(len(w.nodes) + len(all))
		if _, isReached := w.index[object]; isReached || !w.mayHold(object, w.classOf(object)) {
			return 0, false
		}
		at, isKnown := index[object]
		if !isKnown {
			at = len(all)
			index[object], all = at, append(all, unreached{object: object})
		}
		return at, true
	}
	w.eachTracked(func(object uint64) { add(object) })
	for i := 0; i < len(all); i++ {
		if c := w.classOf(all[i].object); c != nil {
			w.edges(all[i].object, c, func(target uint64, _ step) {
				if at, isUnreached := add(target); isUnreached {
					all[at].references, all[at].from = all[at].references+1, all[i].object
				}
			})
		}
	}
	return all, index
}

// eachTracked visits the objects in the collector's lists. These are rings of PyGC_Head, each just before its
// object, whose own heads are in the interpreter's state. A free-threaded build has none.
func (w *walk) eachTracked(visit func(object uint64)) {
	const previous, headBytes, flags = 8, 16, 3
	for head := range w.stateWords() {
		for at := head; ; {
			next := w.word(at) &^ flags
			if next == head || w.word(next+previous)&^flags != at || w.classOf(next+headBytes) == nil {
				break
			}
			visit(next + headBytes)
			at = next
		}
	}
}

// cycleAbove follows the holders of a garbage object until they repeat, and names the classes of that cycle.
// Known has the answers so far.
func (w *walk) cycleAbove(object uint64, holderOf func(uint64) uint64, known map[uint64]string) string {
	var chain []uint64
	position := map[uint64]int{}
	classes, isKnown := known[object]
	for !isKnown {
		if start, repeats := position[object]; repeats {
			classes = w.classNames(chain[start:])
			break
		}
		position[object], chain = len(chain), append(chain, object)
		object = holderOf(object)
		classes, isKnown = known[object]
	}
	for _, member := range chain {
		known[member] = classes
	}
	return classes
}

// classNames leaves out the collections in a cycle, unless it has nothing else.
func (w *walk) classNames(cycle []uint64) string {
	const most = 4
	var named, collections []string
	for _, object := range cycle {
		if c := w.classOf(object); c != nil && c.shape.isCollection() && c.isBuiltin() {
			collections = append(collections, c.name())
		} else if c != nil {
			named = append(named, c.name())
		}
	}
	if len(named) == 0 {
		named = collections
	}
	slices.Sort(named)
	named = slices.Compact(named)
	return strings.Join(named[:min(len(named), most)], ", ")
}
