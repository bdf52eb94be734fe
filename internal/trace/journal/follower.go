package journal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/record"
)

// checkpointRatio keeps the time spent on checkpoints linear: one is written only when
// the records since the last are this many times its size. Until then they are spilled.
const checkpointRatio = 3

// Follower is the one Reader of a trace that also frees the ring for its writers.
type Follower struct {
	*Reader
	// Trouble is the latest failure to store. The ring is freed all the same, because the sink
	// has everything; other readers find a gap and say that the trace is incomplete.
	Trouble error
	// Shared is the header as the program has it mapped. Use it through sync/atomic.
	Shared *record.Header

	mapping                       []byte
	checkpointAt, checkpointWords uint64
	keptUntil                     uint64    // the header's Granted at the last Trim
	answer                        []byte    // the data of the latest answer
	claimedAt, lookedAt           time.Time // see TimeCalls
}

// ErrNotOurs is a trace that another follower has claimed, of another version, or whose process is out of sight.
var ErrNotOurs = errors.New("the trace cannot be followed from here")

// Follow opens a trace and claims it.
func Follow(folder string, sink Sink) (*Follower, error) {
	r, err := open(folder, sink, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	// A checkpoint is read as the header's version says, and we can write only our own.
	if r.Header.Follower != 0 || r.Header.Version != record.Version || !r.mayBeFollowed() {
		r.Close()
		return nil, ErrNotOurs
	}
	mapping, err := unix.Mmap(int(r.file.Fd()), 0, record.CommandAt*wordBytes,
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("cannot map %s: %w", folder, err)
	}
	f := &Follower{
		Reader: r, mapping: mapping, Shared: (*record.Header)(unsafe.Pointer(&mapping[0])), claimedAt: time.Now(),
	}
	if !atomic.CompareAndSwapUint64(&f.Shared.Follower, 0, uint64(os.Getpid())) {
		f.unmap()
		return nil, ErrNotOurs
	}
	wake(&f.Shared.Follower)
	return f, nil
}

// Close lets go of the trace, and tells its process to wait for no answer.
func (f *Follower) Close() {
	atomic.StoreUint64(&f.Shared.Follower, record.FollowerGone)
	f.unmap()
}

func (f *Follower) unmap() {
	_ = unix.Munmap(f.mapping) // it cannot fail for a mapping of ours
	f.Reader.Close()
}

// Drain reads what has been written so far. It doesn't chase the writers, because
// reading the lines that they are writing would slow them.
func (f *Follower) Drain() { f.CatchUp(0) }

// CatchUp is Reader.CatchUp, freeing the ring as it goes.
func (f *Follower) CatchUp(patience time.Duration) bool {
	f.refill()
	return f.catchUp(patience, func() bool {
		f.refill()
		moved := f.advance()
		if moved {
			atomic.StoreUint64(&f.Shared.Followed, f.position)
			f.free()
		}
		return moved
	})
}

func (f *Follower) free() {
	if f.Header.RingWords == record.FirstRingWords && f.Header.RingLimit != 0 {
		if f.position >= record.FirstRingWords/2 {
			f.grow()
		}
		return
	}
	tail, half := atomic.LoadUint64(&f.Shared.Tail), f.Header.RingWords/2
	since := f.position - f.checkpointAt
	ringIsFilling := f.position >= tail+half
	if since >= max(half, checkpointRatio*f.checkpointWords) && (ringIsFilling || f.position <= tail) {
		f.store(tail, true)
	} else if ringIsFilling {
		f.store(tail, false)
	}
}

// store frees the ring from its tail to what has been read, by writing a checkpoint or else a spill.
func (f *Follower) store(tail uint64, asCheckpoint bool) {
	if asCheckpoint {
		words, err := f.writeCheckpoint()
		f.checkpointAt, f.checkpointWords, f.Trouble = f.position, max(words, f.checkpointWords), err
	} else if err := f.writeSpill(tail, f.position); err != nil {
		f.Trouble = err
	} else if !atomic.CompareAndSwapUint64(&f.Shared.Tail, tail, f.position) {
		// The program gave up waiting and freed some itself, so the copy may be torn.
		os.Remove(filepath.Join(f.folder, fmt.Sprintf(spillName, tail, f.position, "follower")))
		return
	}
	for tail < f.position && !atomic.CompareAndSwapUint64(&f.Shared.Tail, tail, f.position) {
		tail = atomic.LoadUint64(&f.Shared.Tail)
	}
}

// Seal shrinks a finished trace to its header and one checkpoint. Its process must have ended, or have let go of the
// ring.
func (f *Follower) Seal() error {
	if f.Damage != nil || f.Header.Sealed != 0 {
		return f.Damage
	}
	if _, err := f.writeCheckpoint(); err != nil {
		return err
	}
	atomic.StoreUint64(&f.Shared.Tail, f.position)
	atomic.StoreUint64(&f.Shared.Head, f.position)
	atomic.StoreUint64(&f.Shared.Sealed, 1)
	return f.file.Truncate(record.SlotsAt * wordBytes)
}

// NoteSignal records, in the trace in a folder, the signal that ended its process.
func NoteSignal(folder string, signal uint64) error {
	return setField(folder, unsafe.Offsetof(record.Header{}.Signal), signal)
}

func setField(folder string, offset uintptr, value uint64) error {
	file, _, err := openRegular(filepath.Join(folder, record.JournalFile), os.O_WRONLY)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(bytesOf(&value), int64(offset))
	return errors.Join(err, file.Close())
}
