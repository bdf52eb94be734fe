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
		go d.run(d.bell)
	}
	d.bell.Ring()
}

func (d *dispatcher) remove(f *Follower) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.followers = slices.DeleteFunc(d.followers, func(other *Follower) bool { return other == f })
	if len(d.followers) == 0 {
		d.bell = nil // the folder may be removed and made again, with another bell
	}
}

func (d *dispatcher) run(bell *journal.Bell) {
	defer bell.Close()
	for lastTick := time.Now(); ; {
		rung, now := bell.Rung(), time.Now()
		isTick := now.Sub(lastTick) >= busyTick
		if isTick {
			lastTick = now
		}
		d.mutex.Lock()
		if d.bell != bell {
			d.mutex.Unlock()
			return
		}
		tick := d.look(now, isTick)
		d.mutex.Unlock()
		if tick == busyTick {
			runtime.Gosched() // a follower that has just been woken need not wait for another thread
		}
		bell.Wait(rung, time.Until(lastTick.Add(tick)))
	}
}

// look wakes the followers that have been rung, and at a tick also those of busy processes. It makes no system call
// for any other, and returns how long the next tick should be.
func (d *dispatcher) look(now time.Time, isTick bool) time.Duration {
	tick := idleTick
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
		if now.Sub(a.at) < busyFor {
			tick = busyTick
		}
	}
	return tick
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
