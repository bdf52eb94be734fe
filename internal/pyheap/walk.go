package pyheap

import (
	"fmt"
	"math/bits"
	"strings"
	"time"

	"cltrace/internal/base/plain"
	"cltrace/internal/table/snapshot"
)

// An object has many paths, and the cheapest names it. The shortest would often be a poor name: a notebook's result
// is `_3` and `__` as well as an item of `Out`.
const (
	stepCost       = 1
	mainCost       = 1 // so that `from lib import KEPT` leaves the name to lib
	runningCost    = 2
	sysCost        = 4
	underscoreCost = 5
	libraryCost    = 16
	detourCost     = 32 // to a class or to globals, which nearly always have a name of their own
	// A collection with more than manyItems is opened late, and the largest last. Otherwise a list of a million
	// records would use up the limits before the rest had been seen.
	manyItems, manyItemsCost = 10_000, 16
)

// node is an object that has been reached.
type node struct {
	object uint64
	class  *class
	step   step  // from its parent
	parent int32 // noParent for a root
	cost   int32
	state  nodeState
}

const noParent = -1

type nodeState uint8

const (
	waiting nodeState = iota
	putOff            // it has many items, and waits a second time
	opened
)

// walk finds the cheapest path to each object, by Dijkstra's method.
type walk struct {
	*heap
	nodes     []node
	index     map[uint64]int32 // by object
	queue     [][]int32        // by cost
	cheapest  int              // no earlier part of the queue has a node
	rootNames map[int32]string // the start of a path, for the roots that have one
	finder    *finder

	limits     Limits
	deadline   time.Time
	visits     int
	unfinished string
}

func (h *heap) walk(handles []snapshot.Handle, limits Limits) Result {
	w := &walk{
		heap: h, index: map[uint64]int32{}, rootNames: map[int32]string{}, finder: newFinder(h, handles),
		limits: limits, deadline: time.Now().Add(limits.Time),
	}
	var cycles map[uint64]string
	w.withinLimits(func() {
		w.addModules()
		w.addRunningFunctions()
		w.flood()
		if w.finder.isMissingSome() {
			cycles = w.searchUnreached()
		}
	})
	return Result{Holders: w.name(w.finder.best(), cycles), Cells: w.cells(), Unfinished: w.unfinished}
}

// limitReached unwinds the walk, from however deep in a collection.
type limitReached string

func (w *walk) withinLimits(work func()) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case limitReached:
			w.unfinished = string(failure)
		default:
			panic(failure)
		}
	}()
	work()
}

// checkLimits is called for each word that is looked at, with the number of objects that are remembered.
func (w *walk) checkLimits(objects int) {
	const visitsBetweenLooks = 1024 // at the clock
	if objects >= w.limits.Objects {
		panic(limitReached(fmt.Sprintf("the search ended after %s Python objects", plain.Number(uint64(objects)))))
	}
	if w.visits++; w.visits%visitsBetweenLooks == 0 && time.Now().After(w.deadline) {
		panic(limitReached(fmt.Sprintf("the search ended after %v", w.limits.Time)))
	}
}

// addModules goes by the order of sys.modules, in which a module comes after those that it imports.
func (w *walk) addModules() {
	for _, m := range w.modules {
		name, cost := m.name, int32(0)
		switch {
		case name == "sys":
			cost = sysCost
		case w.isLibrary[name]:
			cost = libraryCost
		case name == "__main__" || name == "__mp_main__":
			name, cost = "", mainCost
		}
		// Its attributes are reached by the module's own name only, never through a module that imports it.
		if n := w.reach(m.object, noParent, step{}, 0); n != noParent {
			w.nodes[n].state = opened
		}
		if n := w.reach(m.attributes, noParent, step{kind: attributesStep}, cost); n != noParent {
			w.rootNames[n] = name
		}
	}
}

func (w *walk) addRunningFunctions() {
	for frame := range w.runningFrames() {
		cost := int32(runningCost)
		if w.isLibraryCode(w.codeOf(frame)) {
			cost += libraryCost
		}
		w.frameEdges(frame, false, func(target uint64, how step) { w.reach(target, noParent, how, cost) })
	}
}

// reach offers a path to an object, with the cost before its last step. It returns the object's node if that is its
// cheapest so far, or else noParent.
func (w *walk) reach(object uint64, parent int32, how step, cost int32) int32 {
	w.checkLimits(len(w.nodes))
	c := w.classOf(object)
	if !w.mayHold(object, c) {
		return noParent
	}
	cost += w.costOf(how)
	n, isKnown := w.index[object]
	if !isKnown {
		n = int32(len(w.nodes))
		w.index[object], w.nodes = n, append(w.nodes, node{})
	} else if old := &w.nodes[n]; old.state != waiting || old.cost <= cost {
		return noParent
	}
	w.nodes[n] = node{object: object, class: c, step: how, parent: parent, cost: cost}
	w.enqueue(n, int(cost))
	return n
}

// mayHold is false for what is no object, and for numbers and strings. With ctypes, an int can be a handle.
func (w *walk) mayHold(object uint64, c *class) bool {
	return c != nil && (!c.shape.holdsNothing() || c.shape == intShape && w.finder.isSought(w.number(object)))
}

func (w *walk) enqueue(n int32, turn int) {
	for turn >= len(w.queue) {
		w.queue = append(w.queue, nil)
	}
	w.queue[turn], w.cheapest = append(w.queue[turn], n), min(w.cheapest, turn)
}

func (w *walk) flood() {
	for w.cheapest < len(w.queue) {
		if len(w.queue[w.cheapest]) == 0 {
			w.queue[w.cheapest] = nil
			w.cheapest++
			continue
		}
		n := w.queue[w.cheapest][0]
		w.queue[w.cheapest] = w.queue[w.cheapest][1:]
		if w.nodes[n].state != opened && int(w.nodes[n].cost) == w.cheapest {
			w.open(n)
		}
	}
}

func (w *walk) open(n int32) {
	at := &w.nodes[n]
	if at.state == waiting && at.class.shape.isCollection() {
		if length := w.length(at.object, at.class.shape); length > manyItems {
			at.state, at.cost = putOff, at.cost+manyItemsCost*int32(bits.Len64(length/manyItems))
			w.enqueue(n, int(at.cost))
			return
		}
	}
	at.state = opened
	if w.isUsersCoroutine(at.object, at.class) && (at.cost >= libraryCost || w.isInTask(at)) {
		at.parent, at.step = noParent, step{} // it is running, and the way through what it waits for says nothing
	}
	from := *at // the slice may move
	w.finder.search(from.object, from.class, n)
	w.edges(from.object, from.class, func(target uint64, how step) {
		if how.kind == valueStep && from.isNamespace() {
			how.kind = attributeStep
		}
		w.reach(target, n, how, from.cost)
	})
}

// isNamespace is true of a dict whose keys are the names of attributes or globals.
func (n *node) isNamespace() bool { return n.step.kind == attributesStep || n.step.kind == globalsStep }

func (w *walk) isUsersCoroutine(object uint64, c *class) bool {
	if c.shape != generatorShape || c.name() != "coroutine" {
		return false
	}
	code := w.codeOf(w.generatorFrame(object))
	return code != 0 && !w.isLibraryCode(code)
}

func (w *walk) isInTask(n *node) bool {
	return n.parent != noParent && w.nodes[n.parent].class.descendsFrom("_asyncio.Task")
}

func (w *walk) costOf(how step) int32 {
	switch how.kind {
	case attributesStep:
		return 0
	case globalsStep, classStep:
		return detourCost
	case attributeStep, localStep:
		if strings.HasPrefix(w.text(how.name), "_") {
			return underscoreCost
		}
	}
	return stepCost
}
