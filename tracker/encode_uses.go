package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/wire"
)

// encodeUses writes the part of a checkpoint that is about the uses of handles. Version 1 has none.
func (t *Table) encodeUses(w *wire.Writer) {
	t.signatures.encode(w)
	w.Uints(t.unknowns.underWay, uint64(t.unknowns.returned), uint64(len(t.inCallback)))
	for handle, count := range t.inCallback {
		w.Uints(handle, count)
	}
	w.Uint(uint64(len(t.releasedUses)))
	for key, count := range t.releasedUses {
		w.Uints(uint64(key.group), uint64(key.callSite), count)
	}
	for r := ref(1); r < t.objects.size; r++ {
		o := t.objects.at(r)
		if !o.is(inUse) {
			continue
		}
		w.Uints(uint64(o.used), uint64(o.unknownCalls))
		if o.extra != 0 {
			w.Uint(uint64(t.extras.peek(o).late))
		}
		if o.isA(calls.Kernel) {
			list := t.arguments.all[o.arguments]
			w.Uints(uint64(list.signature), uint64(len(list.bound)))
			for _, b := range list.bound {
				w.Uints(uint64(b.object), uint64(b.set))
			}
			t.arguments.suspects.encode(w, o.arguments)
		}
	}
}

// readUses comes after relink, which gives objects their kinds.
func (d decoder) readUses() {
	d.signatures.decode(d.Reader)
	d.unknowns.underWay, d.unknowns.returned = d.Uint(), d.Uint32()
	for range d.Len() {
		handle := d.Uint()
		d.inCallback[handle] = d.Uint()
	}
	for range d.Len() {
		key := useKey{group: uint32(d.Below(uint64(len(d.sites)))), callSite: d.callSite()}
		d.releasedUses[key] = d.Uint()
	}
	for r := ref(1); r < d.objects.size && d.Err() == nil; r++ {
		o := d.objects.at(r)
		if !o.is(inUse) {
			continue
		}
		o.used, o.unknownCalls = d.callSite(), d.Uint32()
		if o.extra != 0 {
			d.extras.of(o).late = d.callSite()
		}
		if o.isA(calls.Kernel) {
			d.readArguments(o)
			d.readSuspects(o)
		}
	}
}

func (d decoder) readArguments(kernel *object) {
	list := arguments{signature: uint32(d.Below(uint64(len(d.signatures.text)))), bound: make([]binding, d.Len())}
	for i := range list.bound {
		b := binding{ref(d.Below(uint64(d.objects.size))), d.callSite()}
		if b.object != 0 && !canBeArgument(d.objects.at(b.object).kind) {
			d.Fail("a kernel's argument is no object")
		}
		list.bound[i] = b
		d.pin(b.object)
	}
	if list.signature != 0 || len(list.bound) > 0 {
		*d.arguments.of(kernel) = list
	}
}

func encodeArgument(w *wire.Writer, a snapshot.Argument) {
	w.Uints(uint64(a.Position), bit(a.Inside), uint64(a.Index), uint64(a.Set))
	w.String(a.Kernel)
	w.String(a.Name)
	w.Uint(bit(a.Repeated))
}

func (d decoder) argument() snapshot.Argument {
	return snapshot.Argument{
		Position: uint8(d.Below(1 << 8)), Inside: d.Below(2) == 1, Index: d.Uint32(), Set: d.callSite(),
		Kernel: d.String(), Name: d.String(), Repeated: d.Version > 2 && d.Bit(),
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (n *names) encode(w *wire.Writer) {
	w.Uint(uint64(len(n.text) - 1))
	for _, name := range n.text[1:] {
		w.String(name)
	}
}

func (n *names) decode(in *wire.Reader) {
	for range in.Len() {
		if want := len(n.text); n.id(in.String()) != uint32(want) {
			in.Fail("a name is repeated")
		}
	}
}
