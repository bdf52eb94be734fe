package pending

import (
	"math"
	"slices"

	"cltrace/internal/table/snapshot"
)

// Few objects are watched: SVM and USM blocks, memory objects over the host's memory, and those that have a destructor
// callback. The record of one stays after its release, for as long as a pending command has it.

// Object is one to watch.
type Object struct {
	Handle      uint64
	Site        uint32
	Host, Bytes uint64 // the memory under it, or 0
	IsInBlock   bool   // that memory is SVM or USM
}

// watched returns the record of a living object, or nil.
func (m *Model) watched(handle uint64) *memory {
	if mem := m.objects[handle]; mem != nil && !mem.isReleased {
		return mem
	}
	return nil
}

func (m *Model) isWatched(handle uint64) bool { return m.watched(handle) != nil }

// matters reports whether the commands that use an object must be noted.
func (m *Model) matters(handle uint64) bool {
	return m.isWatched(handle) || m.isWatched(callbackOf(handle))
}

// Watch makes the model note which commands use an object. It does nothing for one that is watched already.
func (m *Model) Watch(o Object) {
	if m.isWatched(o.Handle) {
		return
	}
	if old := m.objects[o.Handle]; old != nil {
		old.handle = 0
	}
	m.list(&memory{start: o.Host, isDrivers: o.IsInBlock, handle: o.Handle, life: snapshot.Life{Site: o.Site + 1}})
	if o.Host != 0 {
		m.unsteady.add(o.Host, o.Bytes) // kernels write there
	}
}

// callbackOf is the key of a further record, for an object's destructor callback. That proves the end of all commands
// that used the object, and not only of those that had its memory.
func callbackOf(handle uint64) uint64 { return ^handle }

// WatchCallback says that an object has been given a destructor callback. Any command from a position on may have used
// it already.
func (m *Model) WatchCallback(o Object, usedFrom uint64) {
	if m.isWatched(callbackOf(o.Handle)) {
		return
	}
	m.CallbackBegan(o.Handle) // that of an earlier object at the address, which could now pass for this one's
	o.Handle = callbackOf(o.Handle)
	m.Watch(o)
	if usedFrom == Unused {
		return
	}
	mem := m.objects[o.Handle]
	users := m.since(usedFrom)
	// A command that seemed to prove nothing has not been kept. It waits for what its queue had by then.
	for _, q := range m.queues {
		if before := q.countBefore(usedFrom); before > 0 && !q.commands[before-1].Unordered {
			users = append(users, q.commands[before-1])
		} else if q.barrier != nil && q.barrier.id < usedFrom {
			users = append(users, q.barrier)
		}
	}
	users = slices.DeleteFunc(users, (*command).isComplete)
	slices.SortFunc(users, byID)
	for _, c := range users {
		m.addUser(mem, c)
	}
}

// Unused is the position for an object that no command can have used.
const Unused = math.MaxUint64

// HasObjects reports whether any is watched.
func (m *Model) HasObjects() bool { return len(m.objects) > 0 }

// Released says that an object is gone for the program.
func (m *Model) Released(handle uint64) {
	delete(m.signals, handle)
	m.release(m.watched(handle))
	m.release(m.watched(callbackOf(handle)))
}

func (m *Model) release(mem *memory) {
	if mem == nil {
		return
	}
	mem.isReleased = true
	if mem.freed != 0 {
		m.dangling--
	}
	if mem.lastUser() == nil {
		m.unlist(mem)
	}
}

// Destroyed says that the program knows the end of all the commands that have an object's memory.
func (m *Model) Destroyed(handle uint64) {
	if mem := m.objects[handle]; mem != nil {
		m.complete(mem.users...)
	}
}

// CallbackBegan says that a callback has been given a handle, which may be any object's by now. NVIDIA's driver can
// give an address to a new object before it has called the old one's destructor callback.
func (m *Model) CallbackBegan(handle uint64) { m.Destroyed(callbackOf(handle)) }

// BlockFreed says that an SVM or USM block is being freed, by a call that does not wait. Memory objects may lie in it.
func (m *Model) BlockFreed(handle, bytes uint64, at snapshot.CallSite) []snapshot.Misuse {
	errors := m.free(m.objectsIn(handle, bytes), at)
	if mem := m.watched(handle); mem != nil {
		if misuse, isWrong := mem.fault(snapshot.FreedWhilePending, at); isWrong {
			errors = append(errors, misuse)
		}
	}
	return errors
}

// BlockHandedOver says that the driver is to free a block when that is safe. Its address may then go to another.
func (m *Model) BlockHandedOver(handle, bytes uint64) {
	for _, mem := range m.objectsIn(handle, bytes) {
		m.unlistAddress(mem)
		mem.start = 0
	}
}

func (m *Model) objectsIn(block, bytes uint64) []*memory {
	return slices.DeleteFunc(m.within(block, bytes), func(mem *memory) bool { return !mem.isInBlock() })
}

// giveObject notes that a command uses an object, which need not be watched.
func (m *Model) giveObject(c *command, handle uint64, needsMemory bool) {
	if mem := m.watched(handle); mem != nil && needsMemory {
		m.addUser(mem, c)
	}
	if mem := m.watched(callbackOf(handle)); mem != nil {
		m.addUser(mem, c)
	}
}

// HasDangling reports whether the host memory of any living object has been freed.
func (m *Model) HasDangling() bool { return m.dangling > 0 }

// Use says that a command from a call site is about to be given an object.
func (m *Model) Use(handle uint64, at snapshot.CallSite) (_ snapshot.Misuse, isWrong bool) {
	mem := m.watched(handle)
	if mem == nil || mem.freed == 0 {
		return snapshot.Misuse{}, false
	}
	life := snapshot.Life{Site: mem.life.Site, Released: mem.freed}
	return snapshot.Misuse{Fault: snapshot.UseAfterFree, At: at, Life: life}, true
}
