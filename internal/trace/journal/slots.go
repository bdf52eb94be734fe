package journal

import (
	"errors"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/record"
)

func (r *Reader) readSlots() []record.Slot {
	if r.Damage != nil || r.Header.Sealed != 0 {
		return nil
	}
	if r.slots == nil {
		r.slots = new([record.SlotCount]record.Slot)
	}
	if _, err := r.file.ReadAt(bytesOf(r.slots), record.SlotsAt*wordBytes); err != nil {
		r.Refresh()
		if r.Header.Sealed == 0 {
			r.Damage = errors.New("its journal is cut short")
		}
		return nil
	}
	return r.slots[:]
}

// Activities returns the calls that the program's threads are in.
func (r *Reader) Activities() []record.Activity { return r.activitiesOf(r.readSlots()) }

func (r *Reader) activitiesOf(slots []record.Slot) (all []record.Activity) {
	for i := range slots {
		if activity, isInCall := slots[i].Activity(r.Header.WatchedAt); isInCall {
			all = append(all, activity)
		}
	}
	return all
}

// TimeCalls stamps the calls that have begun since it last looked. It looks ten times a second at most.
// It returns false if it has found no thread in a call.
func (f *Follower) TimeCalls() bool {
	const interval = 90 * time.Millisecond
	if time.Since(f.lookedAt) < interval {
		return true
	}
	f.lookedAt = time.Now()
	millis := uint64(f.lookedAt.Sub(f.claimedAt).Milliseconds())
	atomic.StoreUint64(&f.Shared.WatchedAt, millis)
	slots := f.readSlots()
	for i := range slots {
		if slots[i].NeedsStamp() {
			f.stamp(i, slots[i].Calling, slots[i].Stamp(millis))
		}
	}
	return len(f.activitiesOf(slots)) > 0
}

// stamp maps a single page, because a process that maps more of a journal is taken for its writer.
func (f *Follower) stamp(slot int, site, stamp uint64) {
	size := os.Getpagesize()
	at := record.SlotsAt*wordBytes + slot*int(unsafe.Sizeof(record.Slot{}))
	page, err := unix.Mmap(int(f.file.Fd()), int64(at-at%size), size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return // the call then seems to have just begun
	}
	atomic.CompareAndSwapUint64(&(*record.Slot)(unsafe.Pointer(&page[at%size])).Calling, site, stamp)
	_ = unix.Munmap(page) // it cannot fail for a mapping of ours
}
