package follow

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"cltrace/internal/scan"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
	"cltrace/tracker"
)

// Handler answers one type of request from a traced process, which waits meanwhile.
type Handler func(f *Follower, argument uint64) journal.Answer

// Handlers has the requests that a follower answers.
type Handlers map[record.Request]Handler

// CannotTell is the answer of a follower that does not know.
var CannotTell = journal.Answer{Result: -1}

// Follower keeps a running program's journal drained, and answers its requests.
// `cltrace run` and the library run the same one.
type Follower struct {
	Trace
	// LocalPID is the process's pid in /proc here, or 0 if it is not to be seen there.
	LocalPID int
	// SeenAlive is when the process was last known to be running.
	SeenAlive time.Time

	journal     *journal.Follower
	memory      *scan.Process // nil unless its memory is to be searched
	stopping    atomic.Bool
	lifetime    context.Context // done once Close has begun
	endLifetime context.CancelFunc
	helpers     sync.WaitGroup // the goroutines that use the journal

	dispatcher                  *dispatcher
	activity                    activity
	woken, deviceDue            chan struct{}
	mayTrim, hasEnded, isInCall atomic.Bool

	ended       <-chan struct{} // see watchEnd
	deviceBytes atomic.Uint64
	rounds      rounds
	watch       holderWatch
}

// claim becomes the follower of the trace in a folder. It fails with journal.ErrNotOurs if it must not.
func claim(folder string, d *dispatcher) (*Follower, error) {
	table := tracker.New()
	j, err := journal.Follow(folder, table)
	if err != nil {
		return nil, err
	}
	f := &Follower{
		Trace: Trace{Folder: folder, Table: table, reader: j.Reader}, LocalPID: int(j.Header.PID),
		SeenAlive: time.Unix(0, int64(j.Header.Started)), journal: j,
		dispatcher: d, woken: make(chan struct{}, 1), deviceDue: make(chan struct{}, 1),
	}
	f.lifetime, f.endLifetime = context.WithCancel(context.Background())
	if !j.SharesPIDs() {
		f.LocalPID = j.LocalPID()
	}
	d.add(f)
	go f.sampleDevice()
	f.ended = f.watchEnd()
	return f, nil
}

// Run follows until the process has ended or Stop is called.
func (f *Follower) Run(handlers Handlers) {
	for {
		now := time.Now()
		asWorker(func() { f.guard(f.journal.Drain) })
		f.journal.Serve(func(request record.Request, argument uint64) journal.Answer {
			answer := CannotTell
			if handler := handlers[request]; handler != nil {
				if err := f.guard(func() { answer = handler(f, argument) }); err != nil {
					answer.Data = fmt.Appendf(nil, "cltrace: no verdict: %v\n", err)
				}
			}
			return answer
		})
		isStopping := f.stopping.Load() // read first, so that an end which caused the stop is seen below
		if !f.Alive() {
			f.awaitEnd()
			return
		}
		if isStopping {
			return
		}
		asWorker(f.keepWatch)
		f.SeenAlive = now
		f.sleep()
	}
}

// trimming makes followers take turns at what waits for the disk, and is in no hurry.
var trimming = make(chan struct{}, 1)

// sleep waits to be woken, and meanwhile trims the ring of a process that has been idle for long.
func (f *Follower) sleep() {
	if !f.mayTrim.Load() {
		<-f.woken
		return
	}
	select {
	case <-f.woken:
	case trimming <- struct{}{}:
		f.mayTrim.Store(false)
		f.guard(f.journal.Trim)
		<-trimming
	}
}

// keepWatch does what is due for a process that is running.
func (f *Follower) keepWatch() {
	f.isInCall.Store(f.journal.TimeCalls())
	f.measureIfClimbing()
	f.watchHolders()
}

// guard turns a fault of ours into an incomplete trace, so that other processes keep their follower.
func (f *Follower) guard(work func()) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("internal error: %v", failure)
			f.journal.Damage, f.Table = err, tracker.New()
		}
	}()
	work()
	return nil
}

// CatchUp brings Table up to date, and reports whether it has every call made so far.
func (f *Follower) CatchUp() bool { return f.journal.CatchUp(patience) && f.journal.Header.Lost == 0 }

// Finish reads to its end the trace of a process that lives, but has stopped recording.
func (f *Follower) Finish() {
	f.journal.CatchUp(patience / 20)
	f.finish()
}

// Stop makes Run return. Any goroutine may call it before Close.
func (f *Follower) Stop() {
	f.stopping.Store(true)
	f.wake()
}

// LeftText returns the text that the process has left with its request.
func (f *Follower) LeftText() string { return f.journal.LeftText() }

// MarkAsCommand says that the process is the one that `cltrace run` started.
func (f *Follower) MarkAsCommand() { atomic.StoreUint64(&f.journal.Shared.Descendant, 0) }

// Trouble returns the latest failure to store a checkpoint or a spill.
func (f *Follower) Trouble() error { return f.journal.Trouble }

// Seal shrinks a finished trace.
func (f *Follower) Seal() (err error) {
	asWorker(func() { err = f.journal.Seal() })
	return err
}

// Close lets go of the trace. Call it once Run has returned.
func (f *Follower) Close() {
	f.dispatcher.remove(f)
	f.endLifetime()
	f.helpers.Wait()
	f.journal.Close()
	if f.memory != nil {
		f.memory.Close()
	}
}
