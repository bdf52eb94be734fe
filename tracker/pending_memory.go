package tracker

// This file tells the model of pending commands whose memory an address is, and when memory dies.

import (
	"maps"

	"cltrace/internal/table/pending"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

var (
	blockingFree = calls.Named("clMemBlockingFreeINTEL")
	unifiedFree  = calls.Named("clSVMFreeWithPropertiesKHR") // its flags may make it block
	deviceAlloc  = calls.Named("clDeviceMemAllocINTEL")
)

// asWatched gives an object an extra, by which its end and its uses come to the model.
func (t *Table) asWatched(o *object) pending.Object {
	t.extras.of(o)
	return pending.Object{Handle: o.handle, Site: o.site}
}

// appendMemory appends the handles through which a command may have watched memory, when it is given an object: a
// block, a memory object and those under it, or the same for each of a kernel's arguments. The object may be nil.
func (t *Table) appendMemory(handles []uint64, o *object) []uint64 {
	switch {
	case o == nil || !o.exists():
	case o.kind == calls.Kernel:
		for _, b := range t.arguments.all[o.arguments].bound {
			if argument := t.objects.at(b.object); argument.kind != calls.Kernel {
				handles = t.appendMemory(handles, argument)
			}
		}
	case o.isA(calls.SVM):
		t.pending.Watch(t.asWatched(o))
		return append(handles, o.handle)
	default:
		for ; o != nil && o.isA(calls.Buffer); o = t.parentOf(o) {
			if o.extra != 0 {
				handles = append(handles, o.handle)
			}
		}
	}
	return handles
}

// canSignalThroughArguments reports whether a kernel is given a block that the host may read while it runs.
func (t *Table) canSignalThroughArguments(kernel *object) bool {
	if kernel == nil {
		return false
	}
	for _, b := range t.arguments.all[kernel.arguments].bound {
		if o := t.objects.at(b.object); o.isA(calls.SVM) {
			call := t.sites[o.site].Call()
			if o.kind == calls.USM && call != deviceAlloc || o.detail&fineGrainBuffer != 0 || call == unifiedSVMAlloc {
				return true
			}
		}
	}
	return false
}

func (t *Table) addItem(c *pending.Command, value uint64, sort record.Item, bytes uint64) {
	if sort == record.ItemObject {
		_, o := t.search(value)
		c.Objects = t.appendMemory(c.Objects, o)
		return
	}
	switch block := t.livingBlockAt(value); {
	case block != nil:
		c.Objects = t.appendMemory(c.Objects, block)
	case sort == record.ItemPointer: // system SVM
		t.pending.AssumeKnown()
	default:
		c.Transfers = append(c.Transfers, pending.Transfer{
			Start: value, Bytes: bytes, IsDrivers: t.isInMapping(value),
			IsTarget: sort == record.ItemTarget || sort == record.ItemLocalTarget,
			IsLocal:  sort == record.ItemLocalSource || sort == record.ItemLocalTarget,
		})
	}
}

// livingBlockAt also finds a block whose free has been enqueued, and may not have happened.
func (t *Table) livingBlockAt(address uint64) *object {
	_, block := t.blockFrom(address)
	if block == nil || !block.covers(address) || block.is(gone) && !block.is(keptByDriver) {
		return nil
	}
	return block
}

// isInMapping reports whether an address may be in an open mapping of a memory object. A mapping's size is not
// recorded, so it is taken to be that of the whole object, and for an image's padding several times that. An object
// over the host's memory may lie inside another's mapping, so the search goes on past a number of those.
func (t *Table) isInMapping(address uint64) (isInside bool) {
	left := 32
	t.mappings.byPointer.Descend(address, func(pointer uint64, objects []uint64) bool {
		for _, handle := range objects {
			_, o := t.search(handle)
			for o != nil && o.bytes == 0 {
				o = t.parentOf(o)
			}
			offset := address - pointer
			isInside = o == nil || offset < o.bytes || o.kind == calls.Image && offset/4 < o.bytes
			if left--; isInside || o.detail&useHostPtr == 0 || left == 0 {
				return false
			}
		}
		return true
	})
	return isInside
}

// noteAccess is told of a map, before its mapping is open.
func (t *Table) noteAccess(handle uint64, toWrite bool) {
	switch _, o := t.existing(handle); {
	case o == nil:
	case !toWrite:
		o.flags &^= mappedToWrite
	case t.mappings.objects[handle] == 0:
		o.flags |= mappedToWrite
	}
}

// unmapsRead reports whether a call may be the unmap of an object's mapping to read. The object may be nil.
func unmapsRead(callSite snapshot.CallSite, o *object) bool {
	return calls.Table[callSite.Call()].Operation == calls.OpUnmap && o != nil && o.isA(calls.Buffer) &&
		!o.is(mappedToWrite)
}

// applyHostMemory takes in the memory under a new CL_MEM_USE_HOST_PTR object, unless that is a mapping.
func (t *Table) applyHostMemory(h record.HostMemory) {
	_, o := t.existing(h.Handle)
	switch isInBlock := t.livingBlockAt(h.Pointer) != nil; {
	case o == nil:
	case !isInBlock && t.isInMapping(h.Pointer):
		t.pending.MappingsChange()
	default:
		watched := t.asWatched(o)
		watched.Host, watched.Bytes, watched.IsInBlock = h.Pointer, o.bytes, isInBlock
		t.pending.Watch(watched)
	}
}

// judgeBlockFree is told of the call that frees an SVM or USM block. One that is enqueued takes its turn.
func (t *Table) judgeBlockFree(block *object, callSite snapshot.CallSite) {
	switch call := callSite.Call(); {
	case call == blockingFree || call == unifiedFree:
		t.pending.Destroyed(block.handle)
	case calls.Table[call].Operation == calls.OpFree:
		for _, misuse := range t.pending.BlockFreed(block.handle, block.bytes, callSite) {
			t.countError(misuse)
		}
	}
	t.pending.BlockHandedOver(block.handle, block.bytes)
}

func (t *Table) countIf(misuse snapshot.Misuse, isWrong bool) {
	if isWrong {
		t.countError(misuse)
	}
}

func (t *Table) applyFreed(f record.Freed) bool {
	callSite, valid := callSiteOf(f.Site)
	if valid {
		for _, misuse := range t.pending.HostFreed(f.Block, f.Bytes, callSite) {
			t.countError(misuse)
		}
	}
	return valid
}

func (t *Table) applyDigest(d record.Digest) bool {
	callSite, valid := callSiteOf(d.Site)
	if !valid {
		return false
	}
	_, thread := record.SplitWhen(d.Thread)
	if misuse, isWrong := t.pending.Digest(d.Start, d.Bytes, d.Sum, thread, callSite); isWrong {
		t.errors[misuse]++
		t.offences[callSite] = misuse.At
	}
	return true
}

func (t *Table) applyReturned(r record.Returned) bool {
	enqueued, valid := callSiteOf(r.Enqueued)
	callSite, alsoValid := callSiteOf(r.Site)
	if !valid || !alsoValid {
		return false
	}
	if misuse, isWrong := t.pending.Returned(r.Start, enqueued); isWrong {
		t.countReturn(misuse)
		t.offences[callSite] = misuse.At
	}
	return true
}

func (t *Table) endLocalsOf(end record.ThreadEnd) {
	_, thread := record.SplitWhen(end.Thread)
	for _, misuse := range t.pending.ThreadEnded(thread) {
		t.countReturn(misuse)
	}
}

// countReturn drops the changes of the same source. A function that is called again and again has one fault, not two.
func (t *Table) countReturn(misuse snapshot.Misuse) {
	t.errors[misuse]++
	maps.DeleteFunc(t.errors, func(other snapshot.Misuse, _ uint64) bool {
		return other.Fault == snapshot.ChangedWhilePending && other.At == misuse.At
	})
}
