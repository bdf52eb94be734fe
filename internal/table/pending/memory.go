package pending

import (
	"cmp"
	"slices"

	"cltrace/internal/table/snapshot"
)

// Transfer is host memory that a command reads or writes.
type Transfer struct {
	Start, Bytes uint64
	IsTarget     bool // the command writes to it
	IsLocal      bool // it is in a frame of the command's thread
	IsDrivers    bool // it is in a mapping, so only the driver can free it
}

// memory is what commands can have: the host memory of transfers that start at one address, or that of an object.
type memory struct {
	start uint64     // in the host's memory; 0 for an object that has none there
	users []*command // The last is pending, and stands for those before it in an in-order queue

	isDrivers bool // it is in a mapping, or in an SVM or USM block

	// Of transfers. The thread and the flags are those of the latest.
	isTransfer, isLocal bool
	thread              int
	source              source

	// Of an object
	handle     uint64
	life       snapshot.Life
	isReleased bool
	freed      snapshot.CallSite // where its host memory was, or 0
}

// list makes a memory findable.
func (m *Model) list(mem *memory) *memory {
	if mem.start != 0 {
		others, _ := m.byAddress.Get(mem.start)
		m.byAddress.Set(mem.start, append(others, mem))
	}
	if mem.isTransfer {
		m.transfers[mem.start] = mem
	} else if mem.handle != 0 {
		m.objects[mem.handle] = mem
	}
	return mem
}

func (m *Model) unlistAddress(mem *memory) {
	all, _ := m.byAddress.Delete(mem.start)
	if all = slices.DeleteFunc(all, func(other *memory) bool { return other == mem }); len(all) > 0 {
		m.byAddress.Set(mem.start, all)
	}
}

func (m *Model) unlist(mem *memory) {
	m.unlistAddress(mem)
	if m.transfers[mem.start] == mem {
		delete(m.transfers, mem.start)
	}
	if m.objects[mem.handle] == mem {
		delete(m.objects, mem.handle)
	}
}

func (m *Model) giveMemory(c *command, given *Command) {
	for _, handle := range given.Objects {
		m.giveObject(c, handle, !given.UnmapsRead)
	}
	for _, transfer := range given.Transfers {
		mem := m.transfers[transfer.Start]
		if mem == nil {
			mem = m.list(&memory{start: transfer.Start, isTransfer: true})
		}
		mem.thread, mem.isLocal, mem.isDrivers = given.Thread, transfer.IsLocal, transfer.IsDrivers
		m.addUser(mem, c)
		m.noteTransfer(mem, c, transfer)
	}
}

func (m *Model) addUser(mem *memory, c *command) {
	switch last := mem.lastUser(); {
	case last == c:
		return
	case last == nil:
		m.busy++
	case c.afterAll && last.queue == c.queue:
		mem.users = mem.users[:len(mem.users)-1]
	case len(mem.users) == cap(mem.users):
		mem.users = slices.DeleteFunc(mem.users, (*command).isComplete)
		mem.users = slices.Grow(mem.users, len(mem.users))
	}
	mem.users, c.has = append(mem.users, c), append(c.has, mem)
}

// lastUser returns the latest pending command that has a memory, or nil.
func (mem *memory) lastUser() *command {
	if len(mem.users) == 0 {
		return nil
	}
	return mem.users[len(mem.users)-1]
}

// settle is called when one of a memory's users is complete.
func (m *Model) settle(mem *memory) {
	if len(mem.users) == 0 {
		return
	}
	for len(mem.users) > 1 && mem.lastUser().isComplete() {
		mem.users = mem.users[:len(mem.users)-1]
	}
	if mem.lastUser().isComplete() {
		m.dropUsers(mem)
	}
}

func (m *Model) dropUsers(mem *memory) {
	if len(mem.users) > 0 {
		m.busy--
		mem.users = mem.users[:0]
	}
	if mem.isTransfer || mem.isReleased {
		m.unlist(mem)
	}
}

// fault is the error of a memory that dies now, if a pending command has it.
func (mem *memory) fault(what snapshot.Fault, at snapshot.CallSite) (_ snapshot.Misuse, isWrong bool) {
	c := mem.lastUser()
	if c == nil {
		return snapshot.Misuse{}, false
	}
	return snapshot.Misuse{Fault: what, At: at, Life: mem.life, Command: c.Command}, true
}

// latestID is that of the last user, or 0.
func (mem *memory) latestID() uint64 {
	if c := mem.lastUser(); c != nil {
		return c.id
	}
	return 0
}

// within returns the memories that start in a block.
func (m *Model) within(start, bytes uint64) (inside []*memory) {
	m.byAddress.Ascend(start, func(address uint64, all []*memory) bool {
		if address-start >= bytes {
			return false
		}
		inside = append(inside, all...)
		return true
	})
	return inside
}

// HostFreed says that a block of the host's memory is being freed.
func (m *Model) HostFreed(start, bytes uint64, at snapshot.CallSite) []snapshot.Misuse {
	return m.free(slices.DeleteFunc(m.within(start, bytes), (*memory).isInBlock), at)
}

// HostStayed takes back the free of a block that a realloc has left in place. A pending command was only lucky. But the
// program can see that the block has not moved, and rightly keep an idle object.
//
// To be told of a move would not do, since another thread may have the address by then.
func (m *Model) HostStayed(start, bytes uint64) {
	for _, mem := range m.within(start, bytes) {
		if mem.freed != 0 && !mem.isReleased {
			m.dangling--
		}
		mem.freed = 0
	}
}

// isInBlock reports whether it is that of an object over SVM or USM, whose end only OpenCL's calls show.
func (mem *memory) isInBlock() bool { return mem.isDrivers && !mem.isTransfer }

// free ends the memories of one block. The errors are at most one for the transfers, and one for the objects. Each
// names the latest command, since a wait for that covers those before it in an in-order queue.
//
// An object keeps its users, because its destructor callback proves their end. For HostStayed it also keeps its
// address, until that is freed again.
func (m *Model) free(inside []*memory, at snapshot.CallSite) (errors []snapshot.Misuse) {
	slices.SortStableFunc(inside, func(a, b *memory) int { return cmp.Compare(b.latestID(), a.latestID()) })
	isTold := map[bool]bool{}
	for _, mem := range inside {
		if mem.freed != 0 {
			m.unlistAddress(mem)
			mem.start = 0
			continue
		}
		misuse, isWrong := mem.fault(snapshot.FreedWhilePending, at)
		if isWrong && !(mem.isTransfer && mem.isDrivers) && !isTold[mem.isTransfer] {
			errors, isTold[mem.isTransfer] = append(errors, misuse), true
		}
		if mem.isTransfer {
			m.dropUsers(mem)
		} else if mem.freed = at; !mem.isReleased {
			m.dangling++
		}
	}
	return errors
}

// Returned says that the frame is gone whose local a command from a call site was given.
func (m *Model) Returned(start uint64, enqueued snapshot.CallSite) (_ snapshot.Misuse, isWrong bool) {
	mem := m.transfers[start]
	if mem == nil || !mem.isLocal || mem.lastUser().CallSite != enqueued {
		return snapshot.Misuse{}, false
	}
	defer m.dropUsers(mem)
	return mem.fault(snapshot.ReturnedWhilePending, enqueued)
}

// ThreadEnded says that all the frames of a thread are gone.
func (m *Model) ThreadEnded(thread int) (errors []snapshot.Misuse) {
	for start, mem := range m.transfers {
		if mem.thread != thread {
			continue
		}
		if misuse, isWrong := m.Returned(start, mem.lastUser().CallSite); isWrong {
			errors = append(errors, misuse)
		}
	}
	return errors
}
