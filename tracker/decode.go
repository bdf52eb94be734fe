package tracker

import (
	"cmp"
	"slices"

	model "cltrace/internal/table/pending"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

// decoder checks every index as it reads, so that a damaged checkpoint fails here and not later.
type decoder struct {
	*wire.Reader
	*Table
}

// Decode replaces the table with one that Encode wrote. If that fails, the table is empty.
func (t *Table) Decode(in *wire.Reader) {
	*t = *New()
	t.TraceVersion = in.Version
	d := decoder{in, t}
	d.readDefinitions()
	t.names.decode(in)
	for n := in.Len(); n > 0 && in.Err() == nil; n-- {
		s := snapshot.Site{
			CallSite: d.callSite(), Kind: calls.Kind(in.Below(uint64(calls.KindLimit))), Made: in.Uint(),
			MadeBytes: in.Uint(), Released: in.Uint(),
		}
		t.siteIDs[siteKey{s.CallSite, s.Kind}] = uint32(len(t.sites))
		t.sites = append(t.sites, s)
	}
	d.readObjects()
	d.readFindings()
	t.timeline.Decode(in)
	if in.Err() == nil {
		d.relink()
	}
	if in.Err() == nil && in.Version > 1 {
		d.readUses()
		d.readInherited()
		t.scopes.Decode(d.forObservers())
		d.readObservations()
	}
	if in.Err() == nil && in.Version > 2 {
		d.readEnding()
		d.readWaiters()
		d.readRecorded()
		t.pending.Decode(in, len(t.sites))
		t.unwatched = d.callSite()
	}
	if in.Err() == nil && in.Version > 2 {
		d.readKeeping()
	}
	if in.Err() == nil {
		d.readFates()
	}
	if in.Err() != nil {
		*t = *New()
	}
}

func (d decoder) callSite() snapshot.CallSite {
	callSite := snapshot.CallSite(d.Uint32())
	if !callSite.Call().Valid() {
		d.Fail("it names a call that this release does not know")
		return 0
	}
	return callSite
}

func (d decoder) life() snapshot.Life {
	return snapshot.Life{Site: uint32(d.Below(uint64(len(d.sites)) + 1)), Released: d.callSite()}
}

func (d decoder) readDefinitions() {
	for range d.Len() {
		id := d.Uint32()
		d.modules[id] = snapshot.Module{Size: d.Uint(), Modified: d.Uint(), Path: d.String(), BuildID: d.String()}
	}
	for range d.Len() {
		id := d.Uint32()
		d.scripts[id] = snapshot.Script{Language: d.Uint(), Line: d.Uint(), Function: d.String(), File: d.String()}
	}
	for range d.Len() {
		id := uint32(d.Below(record.MaxID))
		stack := snapshot.Stack{End: record.End(d.Uint()), Frames: make([]uint64, d.Len())}
		for i := range stack.Frames {
			stack.Frames[i] = d.Uint()
		}
		d.stacks.Set(id, stack)
	}
}

func (d decoder) readObjects() {
	count := uint64(d.Len())
	last := &object{}
	for n := count; n > 0 && d.Err() == nil; n-- {
		o := d.objects.at(d.objects.add())
		o.flags = flags(d.Below(1 << 16))
		if o.flags == 0 {
			continue
		}
		o.handle, o.born, o.when = d.Uint()^last.handle, d.Uint()^last.born, d.Uint()^last.when
		o.bytes, o.references, o.site = d.Uint(), d.Uint(), d.Uint32()
		o.parent, o.detail, o.released, o.earlier = ref(d.Below(count+1)), d.Uint32(), d.callSite(), d.life()
		o.route = uint16(d.Below(1 << 16))
		if d.Below(2) == 1 {
			d.readExtra(d.extras.of(o), count)
		}
		last = o
	}
	for range d.Len() {
		d.dead = append(d.dead, ref(d.Below(count+1)))
	}
}

func (d decoder) readExtra(x *extra, objects uint64) {
	x.pile = pile{count: d.Uint(), votes: d.Uint(), leader: d.callSite()}
	x.mapped = mapped{object: d.Uint(), queue: d.Uint(), inside: d.Below(2) == 1}
	x.history.latest = d.callSite()
	for n := d.Len(); n > 0 && d.Err() == nil; n-- {
		x.history.append(snapshot.Step{CallSite: d.callSite(), Count: d.Uint(), Reach: d.Uint32()})
	}
	for range d.Len() {
		x.parents = append(x.parents, ref(d.Below(objects+1)))
	}
	for range d.Len() {
		if x.details == nil {
			x.details = map[record.Key]string{}
		}
		key := record.Key(d.Uint())
		x.details[key] = d.String()
	}
}

func (d decoder) misuse() snapshot.Misuse {
	fault := snapshot.Fault(d.Below(uint64(snapshot.FaultLimit)))
	misuse := snapshot.Misuse{Fault: fault, At: d.callSite(), Life: d.life(), Earlier: d.life()}
	if fault == snapshot.UseAfterRelease {
		misuse.Argument = d.argument()
	}
	if fault.HasCommand() {
		misuse.Command, misuse.Again = model.DecodeCommand(d.Reader, len(d.sites)), d.callSite()
	} else if misuse.Life.Site == 0 {
		d.Fail("an error has no object")
	}
	return misuse
}

func (d decoder) readFindings() {
	for range d.Len() {
		misuse := d.misuse()
		d.errors[misuse] = d.Uint()
	}
	for range d.Len() {
		p := snapshot.PileUp{Queue: uint32(d.Below(uint64(len(d.sites)))), At: d.callSite(), Count: d.Uint()}
		d.pileUps[p.Queue] = p
	}
	for range d.Len() {
		d.unknowns.addName(d.String())
	}
	d.replaced = d.Uint()
	for kind := range d.Below(uint64(calls.KindLimit) + 1) {
		d.unseen[kind] = d.Uint()
	}
}

// relink rebuilds what is derived: kinds, counts of children, the index, the blocks and the open mappings.
func (d decoder) relink() {
	d.index = newIndex(int(d.objects.size))
	inQueue := make([]bool, d.objects.size)
	for _, r := range d.dead {
		if inQueue[r] || !d.objects.at(r).is(queued) {
			d.Fail("its queue of dead objects is wrong")
		}
		inQueue[r] = true
	}
	var open []ref
	for r := ref(1); r < d.objects.size && d.Err() == nil; r++ {
		o := d.objects.at(r)
		switch {
		case o.flags == 0:
			d.objects.free = append(d.objects.free, r)
		case !d.relinkObject(o) || o.is(queued) != inQueue[r]:
			d.Fail("an object contradicts itself")
		case o.kind == calls.Mapping:
			open = append(open, r)
		case !o.is(displaced):
			if other, _ := d.find(o.handle); other != 0 {
				d.Fail("two objects have one handle")
			}
			d.index.insert(r, o)
			if o.isListedBlock() {
				d.blocks.Set(o.handle, r)
			}
		}
	}
	slices.SortFunc(open, func(a, b ref) int { return cmp.Compare(d.objects.at(a).born, d.objects.at(b).born) })
	for _, r := range open {
		d.mappings.add(r, d.objects.at(r).handle, d.extras.peek(d.objects.at(r)).mapped)
	}
}

func (d decoder) relinkObject(o *object) (sound bool) {
	if !o.is(inUse) || o.is(gone) && o.references > 0 || o.is(displaced|unowned) && !o.is(gone) ||
		o.is(revived) && o.references == 0 {
		return false
	}
	if o.is(unowned) {
		return o.flags&(pending|stranded) == 0
	}
	if int(o.site) >= len(d.sites) {
		return false
	}
	o.kind = d.sites[o.site].Kind
	if o.hasKernelName() && int(o.detail) >= len(d.names.text) || o.is(pending) && o.kind != calls.Event ||
		o.kind == calls.Mapping && (o.flags != inUse || o.references != 1) {
		return false
	}
	if o.is(gone) {
		return o.extra == 0
	}
	for _, parent := range d.extras.peek(o).parents {
		if !d.relinkParent(parent, o) {
			return false
		}
	}
	return o.parent == 0 || d.relinkParent(o.parent, o)
}

func (d decoder) relinkParent(parent ref, child *object) bool {
	p := d.objects.at(parent)
	p.children++
	isMapping := int(p.site) < len(d.sites) && d.sites[p.site].Kind == calls.Mapping
	return p.is(inUse) && !p.is(unowned) && !isMapping && p.born < child.born
}
