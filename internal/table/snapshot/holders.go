package snapshot

import (
	"maps"
	"slices"

	"cltrace/internal/table/timeline"
)

// Root is a sort of memory from which a scan starts.
type Root uint8

// The sorts of root.
const (
	GlobalRoot      Root = iota // a module's data
	ThreadLocalRoot             // a module's thread-local storage
	StackRoot                   // a thread's stack or registers
	ThreadDataRoot              // a thread's other data, such as the values of pthread_setspecific
	PythonRoot                  // a Python variable
	GarbageRoot                 // Python objects that only hold each other
)

func (r Root) isVariable() bool { return r == GlobalRoot || r == ThreadLocalRoot || r == PythonRoot }

// Holder is the root from which a handle was reached.
type Holder struct {
	Root   Root
	Module Module // for a global or a thread-local variable
	// Address is the ELF virtual address in a global, or the offset in the module's thread-local storage.
	Address uint64
	Path    string // in Python, such as "lib.KEPT (list of 100)"
}

// Holders is what the searches of a process's memory have found while the program still had its variables.
// A later search makes a new one.
type Holders struct {
	All []Holder
	// Of has the objects that the latest search found, by the positions of their creation.
	Of map[uint64]Holding
	// BySite outlasts the objects, for growth that is freed before the process ends.
	BySite map[uint32]Holdings
	// Obstacle says why the latest search could not be made, or was not finished.
	Obstacle string
	Cells    map[string]Cell // by the file names in Python's frames
}

// Cell is a notebook's cell.
type Cell struct {
	Number uint64
	Lines  []string
}

// Holding is one object's holder.
type Holding struct {
	Holder int // an index into Holders.All
	// References is how many the program had then. If it has released one since, that may have been the holder's.
	References uint64
}

// Holdings is how much each of Holders.All holds.
type Holdings map[int]timeline.Level

// Add counts one object.
func (h *Holdings) Add(holder int, bytes uint64) {
	if *h == nil {
		*h = Holdings{}
	}
	sum := (*h)[holder]
	(*h)[holder] = timeline.Level{Count: sum.Count + 1, Bytes: sum.Bytes + bytes}
}

// Count returns the number of objects.
func (h Holdings) Count() (sum uint64) {
	for _, level := range h {
		sum += level.Count
	}
	return sum
}

// HolderOf returns the holder of an object that has been left alone since it was found. The receiver may be nil.
func (h *Holders) HolderOf(position, references uint64) (holder int, isKnown bool) {
	if h == nil {
		return 0, false
	}
	found, isKnown := h.Of[position]
	return found.Holder, isKnown && found.References <= references
}

// IsMostlyGarbage is true of a site whose objects only waited for Python's collector. The receiver may be nil.
func (h *Holders) IsMostlyGarbage(site uint32) bool {
	if h == nil {
		return false
	}
	var garbage uint64
	for holder, level := range h.BySite[site] {
		if h.All[holder].Root == GarbageRoot {
			garbage += level.Count
		}
	}
	return 2*garbage > h.BySite[site].Count()
}

// Cell returns the notebook's cell for which a file's name stands. The receiver may be nil.
func (h *Holders) Cell(file string) (cell Cell, isCell bool) {
	if h != nil {
		cell, isCell = h.Cells[file]
	}
	return cell, isCell
}

// Search is the result of one search.
type Search struct {
	Found    map[uint64]Holder // by the positions of the objects' creation
	Obstacle string
	Cells    map[string]Cell
}

// With adds a search. Only the objects count that are still owned after it, since an address may have been reused
// meanwhile. The receiver may be nil.
func (h *Holders) With(search Search, after []Handle) *Holders {
	next := &Holders{
		Of: map[uint64]Holding{}, BySite: map[uint32]Holdings{}, Obstacle: search.Obstacle, Cells: search.Cells,
	}
	indexes := map[Holder]int{}
	indexOf := func(holder Holder) int {
		if _, isListed := indexes[holder]; !isListed {
			indexes[holder], next.All = len(next.All), append(next.All, holder)
		}
		return indexes[holder]
	}
	for _, handle := range after {
		if holder, isFound := search.Found[handle.Position]; isFound && handle.Owned {
			ofSite := next.BySite[handle.Site]
			ofSite.Add(indexOf(holder), handle.Bytes)
			next.Of[handle.Position], next.BySite[handle.Site] = Holding{indexOf(holder), handle.References}, ofSite
		}
	}
	if h == nil {
		return next
	}
	if len(next.Cells) == 0 {
		next.Cells = h.Cells
	}
	// What a site has freed since, as a local list is when its function returns, keeps the name that it had.
	for _, site := range slices.Sorted(maps.Keys(h.BySite)) {
		if earlier := h.BySite[site]; next.BySite[site].Count() < min(earlier.Count()/2, timeline.MinRise) {
			next.BySite[site] = Holdings{}
			for index, level := range earlier {
				next.BySite[site][indexOf(h.All[index])] = level
			}
		}
	}
	return next
}

// IsSound reports whether every index is in range, which is not so in a damaged file.
func (h *Holders) IsSound() bool {
	isSound := true
	check := func(index int) { isSound = isSound && index >= 0 && index < len(h.All) }
	for _, holding := range h.Of {
		check(holding.Holder)
	}
	for _, holdings := range h.BySite {
		for index := range holdings {
			check(index)
		}
	}
	return isSound
}
