package journal

import (
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/record"
)

// An idle process needs none of its ring but the piece that its threads may write without asking, which ends at the
// header's Granted. The follower gives the rest back to the file system. A thread that raises Granted then finds
// Trimmed set, and waits for the blocks, since writing to a hole on a full disk would be a SIGBUS. Each side sets its
// word before it reads the other's. shim/internal/journal/room.c is the program's side.

// Trim gives back the blocks of a ring that has grown.
func (f *Follower) Trim() {
	ring, tail := f.Header.RingWords, atomic.LoadUint64(&f.Shared.Tail)
	if ring < record.SmallestTrimmedRing || f.Damage != nil || atomic.LoadUint64(&f.Shared.Trimmed) != 0 ||
		f.reserve() != nil { // where blocks cannot be reserved, they could not be got back safely
		return
	}
	if f.position > tail {
		// A large table is not written again for a few records.
		f.store(tail, f.position-f.checkpointAt >= f.checkpointWords/checkpointRatio)
	}
	if f.Trouble != nil || atomic.LoadUint64(&f.Shared.Tail) < f.position {
		return
	}
	// A write to any part of a large page in the kernel's cache takes blocks for all of it. The kernel splits one at
	// the edge of a hole if it has been written out, and makes no more if it does not read ahead.
	fd := int(f.file.Fd())
	_ = unix.Fadvise(fd, 0, 0, unix.FADV_RANDOM)
	f.eachPiece(f.position, atomic.LoadUint64(&f.Shared.Granted), func(offset, size int64) {
		_ = unix.SyncFileRange(fd, offset, size, unix.SYNC_FILE_RANGE_WRITE_AND_WAIT)
	})

	atomic.StoreUint64(&f.Shared.Trimmed, record.Trimming)
	defer atomic.StoreUint64(&f.Shared.Trimmed, record.TrimDone)
	f.keptUntil = atomic.LoadUint64(&f.Shared.Granted)
	f.eachPiece(max(f.keptUntil, f.position), f.position+ring, func(offset, size int64) {
		_ = unix.Fallocate(fd, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size) // or the blocks stay
	})
	f.eachPiece(f.position, f.keptUntil, func(offset, size int64) {
		f.touch(offset)
		f.touch(offset + size - 1)
	})
}

// eachPiece visits the one or two parts of the file that hold some positions.
func (f *Follower) eachPiece(from, to uint64, visit func(offset, size int64)) {
	for ring := f.Header.RingWords; from < to; {
		at := from & (ring - 1)
		words := min(to-from, ring-at)
		visit(int64(record.RingAt+at)*wordBytes, int64(words)*wordBytes)
		from += words
	}
}

// touch takes the blocks that a write to a page would take, while those just freed are there to be had.
func (f *Follower) touch(offset int64) {
	size := os.Getpagesize()
	page, err := unix.Mmap(int(f.file.Fd()), offset-offset%int64(size), size, unix.PROT_WRITE, unix.MAP_SHARED)
	if err == nil {
		_ = unix.Madvise(page, unix.MADV_RANDOM)
		_ = unix.Madvise(page, unix.MADV_POPULATE_WRITE) // kernels that lack this have no large pages for files
		_ = unix.Munmap(page)
	}
}

// refill gets the blocks back once a thread is waiting for them. If it cannot, that thread tries for itself.
func (f *Follower) refill() {
	if atomic.LoadUint64(&f.Shared.Trimmed) != 0 && atomic.LoadUint64(&f.Shared.Granted) > f.keptUntil &&
		f.reserve() == nil {
		atomic.StoreUint64(&f.Shared.Trimmed, 0)
		_ = unix.Fadvise(int(f.file.Fd()), 0, 0, unix.FADV_NORMAL)
	}
}

func (f *Follower) reserve() error {
	return unix.Fallocate(int(f.file.Fd()), 0, 0, int64(record.RingAt+f.Header.RingWords)*wordBytes)
}
