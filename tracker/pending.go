package tracker

// This file tells the model of pending commands what each command has, and what the program learns.

import (
	"encoding/binary"
	"slices"
	"strings"

	"cltrace/internal/table/pending"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// bearing is what a call means for pending commands. Most calls have none.
type bearing uint8

const (
	plainCommand bearing = iota + 1
	marker
	barrier
	oldBarrier // clEnqueueBarrier, which has no record as a command
	// opaque is a command that runs the program's code, has other commands inside, or that another API can see or hold
	// back.
	opaque
	reorders // a queue
	setsCallback
)

var bearings = func() (byCall [len(calls.Table)]bearing) {
	named := map[string]bearing{
		"clEnqueueMarker": marker, "clEnqueueMarkerWithWaitList": marker, "clEnqueueBarrier": oldBarrier,
		"clEnqueueBarrierWithWaitList": barrier, "clEnqueueWaitForEvents": barrier, "clSetCommandQueueProperty": reorders,
		"clCreateEventFromGLsyncKHR": opaque, "clCreateEventFromEGLSyncKHR": opaque,
	}
	opaqueWords := strings.Fields(`Native CommandBuffer Recording Acquire Release Semaphore Signal HostPipe
		GlobalVariable MemcpyRect`)
	for id, call := range calls.Table {
		switch {
		case named[call.Name] != 0:
			byCall[id] = named[call.Name]
		case call.Operation == calls.OpCallback:
			byCall[id] = setsCallback
		case !strings.HasPrefix(call.Name, "clEnqueue"):
		case slices.ContainsFunc(opaqueWords, func(word string) bool { return strings.Contains(call.Name, word) }):
			byCall[id] = opaque
		default:
			byCall[id] = plainCommand
		}
	}
	return byCall
}()

func (t *Table) applyToPending(r record.Record) bool {
	switch r.Type() {
	case record.TypeLearned:
		t.learn(r.AsLearned())
	case record.TypeHostMemory:
		t.applyHostMemory(r.AsHostMemory())
	case record.TypeFreed:
		return t.applyFreed(r.AsFreed())
	case record.TypeStayed:
		t.pending.HostStayed(r.AsStayed().Block, r.AsStayed().Bytes)
	case record.TypeReturned:
		return t.applyReturned(r.AsReturned())
	case record.TypeDigest:
		return t.applyDigest(r.AsDigest())
	case record.TypeFreesUnseen:
		callSite, valid := callSiteOf(r.AsFreesUnseen().Site)
		if !valid {
			return false
		}
		t.unwatched = callSite
	}
	return true
}

// beforeCall is given the handles of a call that has a bearing, before the driver has seen it. What a command lets the
// program know is assumed from here, since another thread may know it before the call has returned.
func (t *Table) beforeCall(callSite snapshot.CallSite, handles []uint64) {
	switch bearings[callSite.Call()] {
	case oldBarrier:
		t.enqueue(&pending.Command{Queue: handles[0], Order: pending.Barrier})
	case opaque:
		t.pending.AssumeKnown()
	case reorders:
		t.pending.GoBlind()
	case setsCallback:
		if _, o := t.existing(handles[0]); o != nil && o.kind.Family() == calls.Buffer {
			usedFrom := o.born
			if t.observed.lastCommand < o.born {
				usedFrom = pending.Unused
			}
			t.pending.WatchCallback(t.asWatched(o), usedFrom)
		}
	case plainCommand:
		if t.pending.HasDangling() || t.pending.HasSignals() || t.blocks.Len() > 0 {
			t.beforeCommand(callSite, handles)
		}
	}
}

func (t *Table) beforeCommand(callSite snapshot.CallSite, handles []uint64) {
	used := t.command.Objects[:0]
	for i, parameter := range calls.Handles[callSite.Call()] {
		_, o := t.search(handles[i])
		if parameter.Launched && (t.pending.HasSignals() || t.canSignalThroughArguments(o)) {
			t.pending.AssumeKnown()
		}
		if !unmapsRead(callSite, o) {
			used = t.appendMemory(used, o)
		}
	}
	for _, handle := range used {
		t.countIf(t.pending.Use(handle, callSite))
	}
	t.command.Objects = used
}

// applyEnqueued takes in a command. Those of older traces lack what they depend on, and so are never pending.
func (t *Table) applyEnqueued(position uint64, e record.Enqueued, tail []uint64) bool {
	itemWords := len(tail) - int(e.Traits>>record.TagShift)
	if itemWords < 0 || itemWords%2 != 0 ||
		!t.applyCommand(position, record.Command{Queue: e.Queue, Site: e.Site, Event: e.Event, Kernel: e.Kernel,
			When: e.When}) {
		return false
	}
	callSite, _ := callSiteOf(e.Site)
	if t.waiters.isInUse && itemWords < len(tail) {
		t.addWaiter(waiter{queue: e.Queue, event: t.identify(e.Event)}, tail[itemWords:])
	}
	blocks := e.Traits&(1<<record.TraitBlocking) != 0
	if blocks {
		t.sync(e.Queue)
	} else if calls.Table[callSite.Call()].Operation == calls.OpMap {
		t.pending.MappingsChange()
	}
	if itemWords == 0 && t.pending.IsIdle() && !t.pending.HasObjects() && t.blocks.Len() == 0 {
		return true
	}

	c := &t.command
	*c = pending.Command{
		Command: snapshot.Command{CallSite: callSite, HasEvent: e.Event != 0},
		Queue:   e.Queue, Event: e.Event, Blocking: blocks,
		Waits: tail[itemWords:], Objects: c.Objects[:0], Transfers: c.Transfers[:0],
	}
	_, c.Thread = record.SplitWhen(e.When)
	for items := tail[:itemWords]; len(items) > 0; items = items[2:] {
		t.addItem(c, items[0], record.Item(uint8(items[1])), items[1]>>record.BytesShift)
	}
	if e.Kernel != 0 {
		_, kernel := t.search(e.Kernel)
		c.Objects = t.appendMemory(c.Objects, kernel)
	}
	if itemWords > 0 {
		switch calls.Table[callSite.Call()].Operation {
		case calls.OpMap:
			t.noteAccess(tail[0], e.Traits&(1<<record.TraitMapsToWrite) != 0)
		case calls.OpUnmap:
			_, o := t.search(tail[0])
			c.UnmapsRead = unmapsRead(callSite, o)
		}
	}
	switch bearing := bearings[callSite.Call()]; {
	case bearing == marker:
		c.Order = pending.Marker
	case bearing == barrier:
		c.Order = pending.Barrier
	case bearing == opaque, e.Kernel != 0 && t.pending.HasSignals():
		c.Blocking = true
	}
	t.enqueue(c)
	return true
}

func (t *Table) enqueue(c *pending.Command) {
	if t.unknowns.underWay > 0 {
		return // that call may be a wait
	}
	c.Position = t.position
	if _, queue := t.existing(c.Queue); queue != nil && queue.kind == calls.Queue {
		c.QueueSite, c.Unordered = queue.site+1, isUnordered(t.extras.peek(queue).details[record.KeyProperties])
	}
	t.pending.Enqueue(c)
}

// isUnordered reads a queue's properties, which are pairs of words.
func isUnordered(properties string) bool {
	const queueProperties, outOfOrder = 0x1093, 1
	for ; len(properties) >= 16; properties = properties[16:] {
		if binary.LittleEndian.Uint64([]byte(properties[:8])) == queueProperties {
			return properties[8]&outOfOrder != 0
		}
	}
	return false
}

// waited takes in the return of clFinish or clWaitForEvents.
func (t *Table) waited(handle uint64) {
	if t.pending.IsIdle() {
		return
	}
	_, o := t.search(handle)
	if o == nil || o.kind != calls.Event {
		t.pending.Finished(handle)
	}
	if o == nil || o.kind != calls.Queue {
		t.pending.Completed(handle)
	}
}

// learn takes in an event's status, or the start of a callback. A handle that has been forgotten may be of any kind.
func (t *Table) learn(l record.Learned) {
	const complete, running = 0, 1
	t.pending.CallbackBegan(l.Handle)
	switch _, o := t.search(l.Handle); {
	case o != nil && o.kind == calls.Event:
		if status := int32(l.Status); status <= complete {
			t.pending.Completed(l.Handle)
		} else if status == running {
			t.pending.Started(l.Handle)
		}
	case o != nil && o.kind.Family() == calls.Buffer:
		t.pending.Destroyed(l.Handle)
	case o != nil && o.isA(calls.Program): // a build's callback
	default: // that of an SVM free, or of a context's or a program's end
		t.pending.AssumeKnown()
	}
}

// loseCallback is told of an object with a callback that we will not see run. The object may be nil.
func (t *Table) loseCallback(o *object) {
	switch {
	case o == nil || o.kind.Family() == calls.SVM || o.kind == calls.Program:
	case o.kind == calls.Event:
		t.pending.Completed(o.handle)
	default:
		t.pending.GoBlind()
	}
}

// noteCreation is told of each new object that is not a memory object.
func (t *Table) noteCreation(o *object) {
	const atomics = 1 << 11 // CL_MEM_SVM_ATOMICS
	switch {
	case o.is(unset):
		t.pending.UserEventMade(o.handle)
	case o.kind == calls.Queue:
		t.pending.Finished(o.handle) // the driver is done with the queue that had its address
	case o.kind == calls.SVM && o.detail&atomics != 0:
		t.extras.of(o)
		t.pending.AddSignal(o.handle)
	}
}
