package tracker

import (
	"maps"
	"slices"

	model "cltrace/internal/table/pending"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/wire"
)

// Encode writes the whole table as a checkpoint. Its order is part of the trace format.
func (t *Table) Encode(w *wire.Writer) {
	t.encodeDefinitions(w)
	t.names.encode(w)
	w.Uint(uint64(len(t.sites)))
	for _, s := range t.sites {
		w.Uints(uint64(s.CallSite), uint64(s.Kind), s.Made, s.MadeBytes, s.Released)
	}
	t.encodeObjects(w)
	t.encodeFindings(w)
	t.timeline.Encode(w)
	t.encodeUses(w)
	t.inherited.encode(w)
	t.scopes.Encode(w, encodeMisuse)
	t.observed.encode(w)
	t.encodeEnding(w)
	t.waiters.encode(w)
	t.encodeRecorded(w)
	t.pending.Encode(w)
	w.Uint(uint64(t.unwatched))
	t.encodeKeeping(w)
	t.encodeFates(w)
}

func (t *Table) encodeDefinitions(w *wire.Writer) {
	w.Uint(uint64(len(t.modules)))
	for id, m := range t.modules {
		w.Uints(uint64(id), m.Size, m.Modified)
		w.String(m.Path)
		w.String(m.BuildID)
	}
	w.Uint(uint64(len(t.scripts)))
	for id, s := range t.scripts {
		w.Uints(uint64(id), s.Language, s.Line)
		w.String(s.Function)
		w.String(s.File)
	}
	w.Uint(uint64(t.stacks.Len()))
	for id, s := range t.stacks.All() {
		w.Uints(uint64(id), uint64(s.End), uint64(len(s.Frames)))
		w.Uints(s.Frames...)
	}
}

// Objects keep their indexes in the slab, so that refs need no translation. Neighbours
// are alike, so the large fields are written as differences.
func (t *Table) encodeObjects(w *wire.Writer) {
	w.Uint(uint64(t.objects.size - 1))
	last := &object{}
	for r := ref(1); r < t.objects.size; r++ {
		o := t.objects.at(r)
		if !o.is(inUse) {
			w.Uint(0)
			continue
		}
		w.Uints(uint64(o.flags), o.handle^last.handle, o.born^last.born, o.when^last.when, o.bytes, o.references,
			uint64(o.site), uint64(o.parent), uint64(o.detail), uint64(o.released), uint64(o.earlier.Site),
			uint64(o.earlier.Released), uint64(o.route), uint64(min(o.extra, 1)))
		if o.extra != 0 {
			encodeExtra(w, t.extras.peek(o))
		}
		last = o
	}
	w.Uint(uint64(len(t.dead)))
	for _, r := range t.dead {
		w.Uint(uint64(r))
	}
}

func encodeExtra(w *wire.Writer, x *extra) {
	w.Uints(x.pile.count, x.pile.votes, uint64(x.pile.leader), x.mapped.object, x.mapped.queue, bit(x.mapped.inside),
		uint64(x.history.latest), uint64(len(x.history.steps)))
	for _, step := range x.history.steps {
		w.Uints(uint64(step.CallSite), step.Count, uint64(step.Reach))
	}
	w.Uint(uint64(len(x.parents)))
	for _, parent := range x.parents {
		w.Uint(uint64(parent))
	}
	w.Uint(uint64(len(x.details)))
	for key, value := range x.details {
		w.Uint(uint64(key))
		w.String(value)
	}
}

func encodeMisuse(w *wire.Writer, misuse snapshot.Misuse) {
	w.Uints(misuseWords(misuse)...)
	if misuse.Fault == snapshot.UseAfterRelease {
		encodeArgument(w, misuse.Argument)
	}
	if misuse.Fault.HasCommand() {
		model.EncodeCommand(w, misuse.Command)
		w.Uint(uint64(misuse.Again))
	}
}

func (t *Table) encodeFindings(w *wire.Writer) {
	w.Uint(uint64(len(t.errors)))
	for misuse, count := range t.errors {
		encodeMisuse(w, misuse)
		w.Uint(count)
	}
	w.Uint(uint64(len(t.pileUps)))
	for _, p := range t.pileUps {
		w.Uints(uint64(p.Queue), uint64(p.At), p.Count)
	}
	w.Uint(uint64(len(t.unknowns.names)))
	for _, name := range slices.Sorted(maps.Keys(t.unknowns.names)) {
		w.String(name)
	}
	w.Uints(t.replaced, uint64(len(t.unseen)))
	w.Uints(t.unseen[:]...)
}
