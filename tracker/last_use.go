package tracker

import (
	"cmp"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/trail"
)

// useCounts counts objects by their group and their last use.
type useCounts map[useKey]uint64

type useKey struct {
	group    uint32
	callSite snapshot.CallSite
	trail    trail.ID // only of owned objects
}

// noteUse is called for each use of an object that is owned or held.
func (t *Table) noteUse(o *object, callSite snapshot.CallSite) {
	t.markGiven(o, callSite)
	o.usedAfter = distanceOf(t.position - o.born)
	t.noteReuse(o)
}

// noteReuse is told of each use of an object. One that outlives its test and is used again is a singleton or
// part of a cache, and so is what it holds, such as a kernel's program.
func (t *Table) noteReuse(o *object) {
	if o.born < t.scopes.TestStart() {
		t.markReused(o)
	}
}

func (t *Table) markReused(o *object) {
	for !o.is(reused | gone) {
		o.flags |= reused
		if o.parent != 0 {
			o = t.objects.at(o.parent)
		}
	}
}

// countLastUse is called at an object's last release. A site grows by the objects that stay, so those
// count that have lived for an eighth of the run or more. It also keeps the commonest release cheap.
func (t *Table) countLastUse(o *object) {
	if isOld(o, t.position) {
		t.releasedUses[useKey{group: o.site, callSite: o.used}]++
	}
}

func isOld(o *object, position uint64) bool { return position-o.born >= position/8 }

func (counts useCounts) sorted() []snapshot.LastUse {
	var list []snapshot.LastUse
	for key, count := range counts {
		list = append(list, snapshot.LastUse{Group: key.group, CallSite: key.callSite, Trail: key.trail, Count: count})
	}
	slices.SortFunc(list, func(a, b snapshot.LastUse) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.CallSite, b.CallSite), cmp.Compare(a.Trail, b.Trail))
	})
	return list
}
