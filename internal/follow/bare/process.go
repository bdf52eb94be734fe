package bare

import (
	"bytes"
	"maps"
	"time"

	"cltrace/internal/follow"
	"cltrace/internal/follow/daemon"
	"cltrace/internal/follow/queries"
	"cltrace/internal/output"
	"cltrace/internal/proc"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/store"
)

// process is one process of the run.
type process struct {
	run        *run
	reported   *outcome
	covered    daemon.Processes // by its report
	isWanted   bool             // its parent may need its trace
	isDisposed bool
}

// mostWanted is how many traces of finished children are kept for one parent. A daemon is among the last.
const mostWanted = 8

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
		p.reportAfterDeath(f)
	}
	_ = f.Seal() // an unsealed trace is only larger
	r.abandoned.Add(1)
	r.update(1)
}

// report sends what is to be printed back to the process, whose descriptors only it has.
func (p *process) report(f *follow.Follower, onTerminal uint64) journal.Answer {
	f.Finish()
	p.run.reporting.Lock()
	defer p.run.reporting.Unlock()
	if earlier, isCovered := p.run.covered[f.Folder]; isCovered {
		p.reported = &earlier
		return journal.Answer{Result: int64(earlier.status)}
	}
	var out, err bytes.Buffer
	r := reporter{
		streams: output.Streams{Out: &out, Err: &err}, onTerminal: onTerminal != 0, trace: f.Folder, pid: f.LocalPID,
	}
	own := f.Process(0)
	own.EndedWell = !own.Exited // without its exit handlers, a process asks only from _exit(0)
	p.reported = new(r.report(p.cover(f, own), f.PID()))
	p.markCovered(f.Folder, *p.reported)
	return journal.Answer{Result: int64(p.reported.status), Split: out.Len(), Data: append(out.Bytes(), err.Bytes()...)}
}

// cover returns the processes that a report on this one is about. It needs the reporting lock.
func (p *process) cover(f *follow.Follower, own *snapshot.Process) []*snapshot.Process {
	var parent string
	p.covered, parent = daemon.WithRelatives(f.Folder, own)
	p.isWanted = parent != "" && f.Table.ChangedInherited()
	if p.isWanted {
		wanted := append(p.run.wanted[parent], f.Folder)
		if len(wanted) > mostWanted {
			store.Discard(wanted[0])
			wanted = wanted[1:]
		}
		p.run.wanted[parent] = wanted
	}
	return p.covered.InOrder()
}

// markCovered spares the relatives in a report one of their own. It needs the reporting lock.
func (p *process) markCovered(own string, result outcome) {
	for folder := range p.covered {
		if folder != own {
			p.run.covered[folder] = result
		}
	}
}

// dispose tidies up while the process still waits, so that nothing changes after it has ended.
func (p *process) dispose(f *follow.Follower, notPrinted uint64) journal.Answer {
	if p.isDisposed {
		return follow.CannotTell
	}
	if p.reported == nil || p.reported.keepsTrace || p.isWanted || notPrinted != 0 && !p.reported.wroteFile {
		_ = f.Seal() // an unsealed trace is only larger
	} else {
		p.discard(f.Folder)
	}
	p.isDisposed = true
	p.run.update(1)
	f.Stop()
	return journal.Answer{}
}

func (p *process) discard(own string) {
	p.run.reporting.Lock()
	defer p.run.reporting.Unlock()
	for _, child := range p.run.wanted[own] {
		store.Discard(child)
	}
	delete(p.run.wanted, own)
	for folder := range p.covered {
		store.Discard(folder)
	}
}

// reportAfterDeath comes a moment late, so the process's parent, or the program that it has become
// by exec, may have reported first. Their reports are the later ones.
func (p *process) reportAfterDeath(f *follow.Follower) {
	last, hasSuccessor := f.Read(), proc.Of(f.LocalPID).IsRunning()
	p.run.reporting.Lock()
	defer p.run.reporting.Unlock()
	if _, isCovered := p.run.covered[f.Folder]; isCovered {
		return
	}
	processes, since := p.cover(f, last), time.Now()
	if len(processes) == 1 && (last.Forked || hasSuccessor) {
		since = f.SeenAlive
	}
	result := reportAfterDeath(processes, last.PID, since)
	// A daemon in its last exit handler is about to ask for a report, and only that one is printed.
	maps.DeleteFunc(p.covered, func(_ string, relative *snapshot.Process) bool { return relative.Exited })
	p.markCovered(f.Folder, result)
}
