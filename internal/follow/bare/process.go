package bare

import (
	"cmp"
	"slices"
	"time"

	"cltrace/internal/follow"
	"cltrace/internal/follow/daemon"
	"cltrace/internal/follow/queries"
	"cltrace/internal/proc"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
)

// process is one process of the run.
type process struct {
	run        *run
	reported   *outcome
	isDisposed bool
}

func (r *run) follow(f *follow.Follower) {
	defer f.Close()
	o, _ := readOptions(f.LocalPID) // the report tells of a bad one
	p, handlers := &process{run: r}, queries.Handlers(o, startFolder())
	handlers[record.RequestReport], handlers[record.RequestDispose] = p.report, p.dispose
	f.Run(handlers)
	if p.isDisposed {
		return
	}
	if p.reported == nil {
		r.reportAfterDeath(f)
	}
	_ = f.Seal() // an unsealed trace is only larger
	r.update(1)
}

func (r *run) endingOf(f *follow.Follower) *ending {
	return &ending{run: r.folder, trace: f.Folder, pid: f.PID(), isFirst: !f.IsDescendant()}
}

// report sends what is to be printed back to the process, whose descriptors only it has.
func (p *process) report(f *follow.Follower, flags uint64) journal.Answer {
	f.Finish()
	e := p.run.endingOf(f)
	e.localPID, e.flags = f.LocalPID, flags
	e.awaitOthers()
	own := f.Process(0)
	own.EndedWell = !own.Exited // without its exit handlers, a process asks only from _exit(0)
	result := p.run.report(e, own)
	p.reported = &result
	return journal.Answer{
		Result: int64(result.status), Split: len(result.out), Data: slices.Concat(result.out, result.err),
	}
}

// dispose tidies up while the process still waits, so that nothing changes after it has ended.
func (p *process) dispose(f *follow.Follower, notPrinted uint64) journal.Answer {
	if p.isDisposed {
		return follow.CannotTell
	}
	if p.reported == nil || len(p.reported.spent) == 0 || notPrinted != 0 {
		_ = f.Seal() // an unsealed trace is only larger
	}
	if p.reported != nil {
		p.reported.tidy(p.run.folder, p.reported.printAt(f.LeftText()) || notPrinted == 0)
	}
	p.isDisposed = true
	p.run.update(1)
	f.Stop()
	return journal.Answer{}
}

// reportAfterDeath comes a moment late, so the process's parent, or the program that it has become
// by exec, may have reported first.
func (r *run) reportAfterDeath(f *follow.Follower) {
	last, e := f.Read(), r.endingOf(f)
	e.goneSince = f.SeenAlive
	if e.isFirst && proc.Of(f.LocalPID).Stat().HasMemory {
		e.isFirst = false // the run goes on in the program that it has become
		r.expectMore()
	}
	r.report(e, last)
}

// report makes one report at a time, since processes may share an output.
func (r *run) report(e *ending, own *snapshot.Process) outcome {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	r.hasEnded.Store(r.hasEnded.Load() || e.isFirst)
	if e.isGone() && r.wroteAt.After(e.goneSince) {
		e.goneSince = r.wroteAt
	}
	earlier, isCovered := r.covered[e.trace]
	if !isCovered {
		e.own = daemon.WithRelatives(e.trace, own)
	}
	result := e.report()
	r.wroteAt = time.Now()
	result.status = cmp.Or(result.status, earlier)
	for trace, relative := range e.own {
		// A daemon in its last exit handler is about to ask for a report, and only that one is printed.
		if trace != e.trace && (!e.isGone() || !relative.Exited) {
			r.covered[trace] = result.status
		}
	}
	return result
}
