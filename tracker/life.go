package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

var createUserEvent = calls.Named("clCreateUserEvent")

// applyCreate has a shortcut, createAgain, which must do the same.
func (t *Table) applyCreate(position uint64, c record.Create) bool {
	callSite, valid := callSiteOf(c.Site)
	if !valid {
		return false
	}
	call := &calls.Table[callSite.Call()]
	if call.Kind == calls.None || call.Kind == calls.Mapping {
		return false
	}
	// Intel's GPU runtime hands out the same sub-devices from each clCreateSubDevices, with one more reference.
	var inherited flags
	if record.Creation(c.Flags>>record.TagShift) == record.CreationShared || call.Kind == calls.Device {
		if _, o := t.existing(c.Handle); o != nil && o.kind == call.Kind {
			if o.references > 0 {
				t.retain(c.Handle, callSite)
				return true
			}
			inherited = keptByDriver // what held it before may hold it still
		}
	}
	r, o := t.claim(position, c.Handle)
	o.flags |= inherited
	t.start(o, c.Site, call.Kind, c.Bytes, c.When)
	parent, p := t.existing(c.Parent)
	switch family := call.Kind.Family(); {
	case family == calls.Buffer:
		o.detail = uint32(c.Flags)
	case family == calls.SVM:
		o.detail = uint32(c.Flags)
		t.listBlock(r, o)
	case family == calls.Context:
		t.findKeeper(o.site)
	case call.Operation == calls.OpClone && p != nil:
		t.copyArguments(o, p)
		parent, p = p.parent, t.objects.at(p.parent)
	case callSite.Call() == createUserEvent:
		o.flags |= unset
	}
	if o.kind.Family() != calls.Buffer {
		t.noteCreation(o)
	}
	if p.adopt(o) {
		o.parent = parent
		if p.kind == calls.Context {
			t.markUsed(p, callSite, position) // the shim leaves out the use record where it can
		}
		t.noteReuse(p)
	}
	return true
}

// start makes a blank record an owned object. The site has been checked.
func (t *Table) start(o *object, site uint64, kind calls.Kind, bytes, when uint64) {
	callSite, _ := callSiteOf(site)
	_, _, o.route = record.SplitSite(site)
	o.kind, o.bytes, o.when, o.references = kind, bytes, when, 1
	var known bool
	if o.site, known = t.latestSite(callSite, kind); !known {
		o.site = t.site(callSite, kind)
	}
	made := &t.sites[o.site]
	made.Made++
	made.MadeBytes += o.bytes
	t.tick(o.when)
	t.countCreation(o)
}

// claim returns a blank record for a handle that the driver has just given out.
// Whatever had that address is gone, whatever we believed.
func (t *Table) claim(position, handle uint64) (ref, *object) {
	r, o := t.find(handle)
	if o != nil && !o.is(gone) {
		t.replace(r, o)
		r, o = t.find(handle)
	}
	var earlier snapshot.Life
	if o != nil {
		if !o.is(unowned) && o.released != 0 {
			earlier = o.life()
		}
		if o.isListedBlock() {
			t.blocks.Delete(handle)
		}
		if o.isReferredTo() {
			t.index.remove(handle, r)
			o.flags |= displaced
			o = nil
		}
	}
	if o == nil {
		r = t.objects.add()
		o = t.objects.at(r)
		o.handle = handle
		t.index.insert(r, o)
	}
	// Field by field: a literal would be built on the stack and copied, which stalls.
	kept := o.flags & queued
	*o = object{}
	o.handle, o.born, o.earlier, o.flags = handle, position, earlier, inUse|kept
	return r, o
}

// replace ends an object that we believed to be owned or held.
func (t *Table) replace(r ref, o *object) {
	if o.references > 0 {
		t.replaced++
		t.sites[o.site].Released++
		t.timeline.Change(o.site, o.heldWeight()-1, 0)
		o.references = 0
	}
	t.destroy(r, o, -o.heldWeight())
}

// markUnowned keeps a dead record from being mistaken for the new object at its address.
func (t *Table) markUnowned(position, handle uint64) {
	if _, o := t.find(handle); o != nil && o.references > 0 {
		return // a live object was returned again, which tells us nothing
	}
	r, o := t.claim(position, handle)
	o.flags |= unowned | gone
	t.rememberDead(r, o)
}

// existing returns the object with a handle, if it is owned or held.
func (t *Table) existing(handle uint64) (ref, *object) {
	last := &t.index.lastParent
	if last.object == nil || last.object.handle != handle || !last.object.exists() {
		last.ref, last.object = t.search(handle)
		if last.object == nil || !last.object.exists() {
			return 0, nil
		}
	}
	return last.ref, last.object
}

// exists reports whether the record is of an object that is owned or held, and has a handle.
func (o *object) exists() bool { return o.flags&(inUse|gone) == inUse && o.kind != calls.Mapping }

// adopt lets a child keep a parent alive. A parent is always the older, which rules
// out cycles, and also a slot that has been reused since the child noted it.
func (p *object) adopt(child *object) bool {
	if p == nil || !p.exists() || p.born >= child.born {
		return false
	}
	p.children++
	return true
}

func (t *Table) hold(h record.Hold) {
	parent, p := t.existing(h.Parent)
	if _, o := t.existing(h.Handle); o != nil && p.adopt(o) {
		x := t.extras.of(o)
		x.parents = append(x.parents, parent)
	}
}

// letGo is the program's last release.
func (t *Table) letGo(r ref, o *object) {
	o.references = 0
	t.sites[o.site].Released++
	t.countLastUse(o)
	t.countRelease(o)
	if o.children > 0 {
		t.timeline.Change(o.site, o.heldWeight()-1, 0)
	} else {
		t.destroy(r, o, -1)
	}
}

// destroy makes an object gone, and then each parent that only it kept alive.
func (t *Table) destroy(r ref, o *object, liveChange int64) {
	o.flags = o.flags&^revived | gone
	t.timeline.Change(o.site, liveChange, -int64(o.bytes))
	if o.is(watched) {
		o.flags &^= watched
		t.observed.queued.Add(o.handle, o.site, o.bytes)
	}
	if o.parent != 0 && t.objects.at(o.parent).loseChild() {
		t.abandon(o.parent)
	}
	if o.extra != 0 {
		for _, parent := range t.extras.peek(o).parents {
			if t.objects.at(parent).loseChild() {
				t.abandon(parent)
			}
		}
		if o.kind != calls.Mapping {
			t.pending.Released(o.handle)
		}
		t.extras.drop(o)
	}
	if o.arguments != 0 {
		t.dropArguments(o)
	}
	if o.kind == calls.Mapping {
		t.objects.remove(r)
	} else {
		t.rememberDead(r, o)
	}
}

// loseChild reports whether that was the last thing to keep a parent alive.
func (p *object) loseChild() bool {
	p.children--
	return p.children == 0 && p.references == 0
}

// abandon ends a parent that nothing keeps alive.
func (t *Table) abandon(parent ref) {
	if p := t.objects.at(parent); p.is(gone) {
		t.rememberDead(parent, p) // it could not be forgotten while it had children
	} else {
		t.destroy(parent, p, -p.heldWeight())
	}
}

// revive gives the program a reference to an object that it had let go.
func (t *Table) revive(o *object) {
	o.references = 1
	t.sites[o.site].Released--
	t.unstrand(o)
	if !o.is(gone) {
		t.timeline.Change(o.site, 1-o.heldWeight(), 0)
		return
	}
	o.flags &^= gone
	t.timeline.Change(o.site, 1, int64(o.bytes))
	if !t.objects.at(o.parent).adopt(o) {
		t.markKeptByDriver(t.parentOf(o))
		o.parent = 0
	}
}

// describe keeps a detail until the object is gone.
func (t *Table) describe(handle uint64, key record.Key, value string) {
	_, o := t.existing(handle)
	if o == nil {
		return
	}
	if key == record.KeyKernel && o.kind == calls.Kernel {
		o.detail = t.names.id(record.Trim(value))
		return
	}
	if key == record.KeyParameters && o.kind == calls.Kernel {
		t.arguments.of(o).signature = t.signatures.id(value)
		return
	}
	x := t.extras.of(o)
	if x.details == nil {
		x.details = map[record.Key]string{}
	}
	switch key {
	case record.KeySource:
		value = x.details[key] + value
	case record.KeyBuildResult:
		delete(x.details, record.KeyKernelNames)
	}
	x.details[key] = value
}
