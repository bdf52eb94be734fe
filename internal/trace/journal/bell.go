package journal

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/record"
)

// Bell is a futex that a run's processes share. One that wants its follower raises the doorbell in its own header,
// and then rings this. So a single thread can wait for all of them.
type Bell struct {
	word    *uint64
	mapping []byte
}

// OpenBell returns the bell of the run in a folder. If that cannot be had, it returns one that no other process rings.
func OpenBell(run string) *Bell {
	private := &Bell{word: new(uint64)}
	file, err := os.OpenFile(filepath.Join(run, record.BellFile), os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return private
	}
	defer file.Close()
	if _, err := file.Write(make([]byte, wordBytes)); err != nil { // a page with no block could be a SIGBUS
		return private
	}
	mapping, err := unix.Mmap(int(file.Fd()), 0, wordBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return private
	}
	return &Bell{(*uint64)(unsafe.Pointer(&mapping[0])), mapping}
}

// Close lets go of the bell.
func (b *Bell) Close() { _ = unix.Munmap(b.mapping) } // a private one has no mapping

// Rung returns the value to give Wait. Read it before looking at the doorbells.
func (b *Bell) Rung() uint32 { return uint32(atomic.LoadUint64(b.word)) }

// Wait returns once the bell has rung again. A new process zeroes the word, which could hide a ring, so there is a limit.
func (b *Bell) Wait(rung uint32) { wait(b.word, rung, time.Minute) }

// Ring ends a Wait.
func (b *Bell) Ring() {
	atomic.AddUint64(b.word, 1)
	wake(b.word)
}

// Nudge makes the follower of the trace in a folder look at it soon, although its process is idle.
func (b *Bell) Nudge(folder string) error {
	defer b.Ring()
	return setField(folder, unsafe.Offsetof(record.Header{}.Doorbell), uint64(time.Now().UnixNano()))
}

// Beat shows the program that its follower lives, however long an answer takes, and moves on the clock of its calls.
// Unlike the other methods, any goroutine may call it.
func (f *Follower) Beat(now time.Time) {
	atomic.AddUint64(&f.Shared.Heartbeat, 1)
	atomic.StoreUint64(&f.Shared.WatchedAt, uint64(max(0, now.Sub(f.claimedAt).Milliseconds())))
}
