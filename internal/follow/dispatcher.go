package follow

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cltrace/internal/proc"
	"cltrace/internal/trace/journal"
)

const (
	busyTick, idleTick = 50 * time.Millisecond, 200 * time.Millisecond
	// Ticks slow down to a quarter of the time that a process has been idle, for the sake of services that each have a
	// follower process. A run with many processes needs the idle tick all the same, to give each its turn.
	longestTick, idleTimeOverTick = 5 * time.Second, 4
	// A process counts as busy for this long after its last record, which is time enough to notice a call that hangs.
	busyFor = 250 * time.Millisecond
	// trimAfter is how long a process must be idle for its ring's blocks to be given back.
	trimAfter = 2 * time.Second
)

// dispatcher waits on behalf of all the followers of a run, and wakes those that have something to do. Waiting on a
// futex takes a thread, and threads count against the same limit as the program's processes.
type dispatcher struct {
	folder string

	mutex     sync.Mutex
	followers []*Follower
	bell      *journal.Bell // nil unless the dispatcher is running
	turn      int           // of the idle followers, one is woken at each tick: nothing else tells of an exec
}

// activity is what the dispatcher last saw of a process. Only the dispatcher uses it.
type activity struct {
	head, doorbell uint64
	at             time.Time // when either last changed
	isAtRest       bool      // the follower has been told that the process has been idle for long
}

// workers bounds the followers that are at work, since each that waits for the disk takes a thread too.
var workers = make(chan struct{}, runtime.GOMAXPROCS(0))

func asWorker(work func()) {
	workers <- struct{}{}
	defer func() { <-workers }()
	work()
}

func (d *dispatcher) add(f *Follower) {
	f.activity.at = time.Now()
	f.sample()
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.followers = append(d.followers, f)
	if d.bell == nil {
		d.bell = journal.OpenBell(d.folder)
		rang := make(chan struct{}, 1)
		go d.listen(d.bell, rang)
		go d.keepTime(d.bell, rang)
	}
	d.bell.Ring()
}

func (d *dispatcher) remove(f *Follower) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.followers = slices.DeleteFunc(d.followers, func(other *Follower) bool { return other == f })
	if len(d.followers) == 0 {
		d.bell.Ring()
		d.bell = nil // the folder may be removed and made again, with another bell
	}
}

// listen answers the bell. It leaves the ticks to a timer, because Go's runtime polls for 10 ms after each wait on a
// futex begins.
func (d *dispatcher) listen(bell *journal.Bell, rang chan<- struct{}) {
	defer close(rang)
	for {
		rung := bell.Rung()
		if d.look(bell, false) == 0 {
			bell.Close()
			return
		}
		notify(rang)
		runtime.Gosched() // a follower that has just been woken need not wait for another thread
		bell.Wait(rung)
	}
}

// keepTime makes the ticks. The bell cuts a long one short, since some process is then busy.
func (d *dispatcher) keepTime(bell *journal.Bell, rang <-chan struct{}) {
	for tick := busyTick; tick != 0; tick = d.look(bell, true) {
		if tick == busyTick {
			time.Sleep(tick)
			continue
		}
		select {
		case <-rang:
		case <-time.After(tick):
		}
	}
}

// look wakes the followers that have been rung, and at a tick also those of busy processes. It makes no system call
// for any other. It returns how long the next tick should be, or 0 if the bell is no longer in use.
func (d *dispatcher) look(bell *journal.Bell, isTick bool) time.Duration {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.bell != bell {
		return 0
	}
	now, tick, isBusy := time.Now(), longestTick/time.Duration(len(d.followers)), false
	if isTick {
		d.turn = (d.turn + 1) % len(d.followers)
	}
	for i, f := range d.followers {
		a, header := &f.activity, f.journal.Shared
		if doorbell := atomic.LoadUint64(&header.Doorbell); doorbell != a.doorbell {
			a.doorbell, a.at, a.isAtRest = doorbell, now, false
			f.wake()
		}
		if isTick {
			f.tick(now, i == d.turn)
		}
		isBusy = isBusy || now.Sub(a.at) < busyFor
		tick = min(tick, now.Sub(a.at)/idleTimeOverTick)
		if f.needsClock() {
			tick = min(tick, idleTick)
		}
	}
	if isBusy {
		return busyTick
	}
	return max(idleTick, tick)
}

// needsClock reports whether an idle process has a call to be timed, waits for an answer, or is about to be gone.
func (f *Follower) needsClock() bool {
	header := f.journal.Shared
	return f.isInCall.Load() || f.hasEnded.Load() ||
		atomic.LoadUint64(&header.Asked) != atomic.LoadUint64(&header.Answered)
}

func (f *Follower) tick(now time.Time, hasTurn bool) {
	a := &f.activity
	f.journal.Beat(now)
	if head := atomic.LoadUint64(&f.journal.Shared.Head); head != a.head {
		a.head, a.at, a.isAtRest = head, now, false
	}
	switch idle := now.Sub(a.at); {
	case idle < busyFor:
		f.mayTrim.Store(false)
		f.sample()
		notify(f.deviceDue)
	case idle >= trimAfter && !a.isAtRest:
		a.isAtRest = true
		f.mayTrim.Store(true)
	case hasTurn || f.hasEnded.Load(): // a driver can keep the trace of an ended process for a while
		f.sample()
	default:
		return
	}
	f.wake()
}

// sample reads the process's memory, which the program then records without a system call of its own.
func (f *Follower) sample() {
	resident, _ := proc.Of(f.LocalPID).PrivateMemory()
	atomic.StoreUint64(&f.journal.Shared.Resident, resident)
	atomic.StoreUint64(&f.journal.Shared.Device, f.deviceBytes.Load())
}

func (f *Follower) wake() { notify(f.woken) }

// notify leaves a token in a channel that holds one.
func notify(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}
