package pending

import (
	"slices"
	"sort"

	"cltrace/internal/table/snapshot"
)

// A source has changed if two writes from it found different bytes there, and the first is still pending. That proves a
// fault only while the source is steady: the program alone writes there, and can't be holding the first write back.

// source is what is known of the bytes at the start of a write.
type source struct {
	next       *command // the write whose digest is yet to come, if the source was steady at its enqueue
	write      *command // an earlier one
	bytes, sum uint64   // its digest
}

// unsteady has the reasons for which a source may change in a right program.
type unsteady struct {
	everything bool
	mappings   bool   // a command may write to one
	gates      uint64 // user events that have not been set
	// What commands have been able to write to, in order and apart. It is never forgotten, because a command that we
	// only assume to be complete may write yet.
	ranges []addresses
}

type addresses struct{ start, end uint64 }

const maxRanges = 1024

func addressesOf(start, bytes uint64) addresses {
	return addresses{start, start + min(max(bytes, 1), ^start)}
}

// overlapping returns the part of the ranges that overlaps another.
func (u *unsteady) overlapping(a addresses) (first, end int) {
	first = sort.Search(len(u.ranges), func(i int) bool { return u.ranges[i].end > a.start })
	for end = first; end < len(u.ranges) && u.ranges[end].start < a.end; {
		end++
	}
	return first, end
}

func (u *unsteady) add(start, bytes uint64) {
	a := addressesOf(start, bytes)
	first, end := u.overlapping(a)
	if first < end {
		a = addresses{min(a.start, u.ranges[first].start), max(a.end, u.ranges[end-1].end)}
	}
	u.ranges = slices.Replace(u.ranges, first, end, a)
	if len(u.ranges) == maxRanges { // neighbours are joined, with the gap between them
		for i := range maxRanges / 2 {
			u.ranges[i] = addresses{u.ranges[2*i].start, u.ranges[2*i+1].end}
		}
		u.ranges = u.ranges[:maxRanges/2]
	}
}

func (u *unsteady) has(mem *memory, bytes uint64) bool {
	first, end := u.overlapping(addressesOf(mem.start, bytes))
	return u.everything || u.mappings && mem.isDrivers || u.gates > 0 || first < end
}

// MappingsChange says that a command may write to a mapping that the program already has, as a map does that doesn't
// block.
func (m *Model) MappingsChange() { m.unsteady.mappings = true }

// UserEventMade says that the program can now hold commands back.
func (m *Model) UserEventMade(event uint64) {
	m.unsteady.gates++
	delete(m.events, event) // a command's event had its address
}

// UserEventSet says that one such event no longer does.
func (m *Model) UserEventSet() { m.unsteady.gates -= min(m.unsteady.gates, 1) }

func (m *Model) noteTransfer(mem *memory, c *command, transfer Transfer) {
	mem.source.next = nil
	if transfer.IsTarget {
		m.unsteady.add(transfer.Start, transfer.Bytes)
	} else if !m.unsteady.has(mem, transfer.Bytes) {
		mem.source.next = c
	}
}

// Digest gives a hash of the source of the write that a thread has just made from a call site.
func (m *Model) Digest(start, bytes, sum uint64, thread int, at snapshot.CallSite) (_ snapshot.Misuse, isWrong bool) {
	mem := m.transfers[start]
	if mem == nil || m.unsteady.has(mem, bytes) {
		return snapshot.Misuse{}, false
	}
	old := mem.source
	if mem.thread == thread && old.next != nil {
		mem.source = source{write: old.next, bytes: bytes, sum: sum}
	}
	first := old.write
	if first.isComplete() || old.bytes != bytes || old.sum == sum {
		return snapshot.Misuse{}, false
	}
	return snapshot.Misuse{
		Fault: snapshot.ChangedWhilePending, At: first.CallSite, Command: first.Command, Again: at,
	}, true
}
