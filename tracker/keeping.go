package tracker

import (
	"math"

	"cltrace/internal/table/observe"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// distance is a number of words in the journal, to two digits: the top half of a float32. It fits an object's padding.
type distance uint16

func distanceOf(words uint64) distance {
	return distance(math.Float32bits(float32(int64(words))) >> 16)
}

func (d distance) words() uint64 { return uint64(math.Float32frombits(uint32(d) << 16)) }

// countCreation tells the timeline and the keeping of an object that has just been made.
func (t *Table) countCreation(o *object) {
	t.timeline.Create(o.site, o.bytes)
	created, launches := t.timeline.Progress()
	t.keeping.Create(o.born, created, launches)
}

// countRelease tells them of the program's last release. A wrapper releases an event for each copy, so those
// don't show that a program has done more than load its data.
func (t *Table) countRelease(o *object) {
	if o.kind != calls.Event {
		t.timeline.Release()
	}
	if o.born < t.scopes.EarlierTestsEnd() {
		t.keeping.Outlived(o.forKeeping(), &t.scopes)
	}
}

func (t *Table) applyScope(position uint64, r record.Record) bool {
	isKnown := t.scopes.Apply(position, r, t.errors, &t.objects)
	t.keeping.NewPhase(&t.scopes)
	return isKnown
}

func (o *object) forKeeping() observe.Object {
	return observe.Object{
		Birth: o.birth(), Site: o.site, Bytes: o.bytes, LastUse: o.born + o.usedAfter.words(), IsReused: o.is(reused),
	}
}

// eachOwned leaves out what the program has said that it means to keep.
func (t *Table) eachOwned(yield func(observe.Object) bool) {
	for o := range t.objects.owned {
		if _, isIntended := t.extras.peek(o).details[record.KeyIntended]; !isIntended && !yield(o.forKeeping()) {
			return
		}
	}
}

func (t *Table) now() observe.Now {
	created, launches := t.timeline.Progress()
	return observe.Now{Position: t.position, Created: created, Launches: launches}
}

// Keeping returns what was kept until shutdown, or else what is kept now.
func (t *Table) Keeping() snapshot.Keeping {
	return t.keeping.Snapshot(t.now(), t.eachOwned, &t.scopes)
}

// Live returns the number of owned objects, and the bytes of all that are alive.
func (t *Table) Live() timeline.Level { return t.timeline.Live() }

// ScriptFiles returns the files of the Python and Java frames so far.
func (t *Table) ScriptFiles() map[string]bool {
	files := map[string]bool{}
	for _, script := range t.scripts {
		files[script.File] = true
	}
	return files
}

// SetHolders makes later snapshots name the holders of objects. They may be nil.
func (t *Table) SetHolders(holders *snapshot.Holders) { t.holders = holders }
