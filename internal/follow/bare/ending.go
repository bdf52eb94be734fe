package bare

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/follow"
	"cltrace/internal/follow/daemon"
	"cltrace/internal/formats"
	"cltrace/internal/options"
	"cltrace/internal/output"
	"cltrace/internal/proc"
	"cltrace/internal/stale"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/store"
	"cltrace/report"
)

// mostInterim is how many traces a run may have for its shared files to be rewritten at each process's end. Beyond
// that they wait for the run's end, since rewriting takes ever longer. They have no clean verdict until then anyway.
const mostInterim = 16

// ending is one process's end, and decides which reports that calls for.
type ending struct {
	run      string
	trace    string           // its own, or ""
	own      daemon.Processes // it and the relatives that it answers for; none if it never called OpenCL
	pid      int
	localPID int // in /proc here; 0 if its descriptors and terminal cannot be reached
	flags    uint64
	isFirst  bool // the run's first process, so that the run ends with it
	// goneSince is set for a process that never asked for its report. Nothing can be printed for it, and a shared
	// file that has changed since then is left alone.
	goneSince time.Time
}

// awaitOthers gives the first process's descendants the time that `cltrace run` gives them. Only a gate waits
// for those that still run: without one, the last of them writes the outputs.
func (e *ending) awaitOthers() {
	if !e.isFirst {
		return
	}
	o, _ := readOptions(0) // the report tells of a bad one
	found, _ := store.Below(e.run)
	awaited := slices.DeleteFunc(found.Traces, func(trace string) bool { return trace == e.trace })
	for start := time.Now(); len(awaited) > 0 && time.Since(start) < follow.Grace; {
		if store.IsWritten(awaited[0]) && (o.ExitCode != nil || !store.IsAlive(awaited[0])) {
			time.Sleep(2 * time.Millisecond)
		} else {
			awaited = awaited[1:]
		}
	}
}

func (e *ending) report() outcome {
	defer store.Lock(e.run)()
	var out, errOut bytes.Buffer
	r := reporter{
		streams: output.Streams{Out: &out, Err: &errOut}, onTerminal: e.flags&record.ReportOnTerminal != 0, pid: e.pid,
		kept: e.trace,
	}
	if e.isFirst {
		store.MarkFinished(e.run)
	}
	var result outcome
	o, err := readOptions(e.localPID)
	if err == nil {
		result, err = e.write(r, o)
	}
	if err != nil {
		result = outcome{status: r.fail(err)}
	}
	result.out, result.err = out.Bytes(), errOut.Bytes()
	result.isRedirected = e.flags&record.ReportRedirected != 0
	return result
}

func (e *ending) write(r reporter, o *options.Options) (result outcome, err error) {
	to, isGone := sortOutputs(o.Outputs), !e.goneSince.IsZero()
	if isGone {
		defer to.dropUnread()()
		if len(o.Outputs) == 0 {
			return outcome{status: record.StatusUnknown}, nil
		}
	}
	whole, err := e.judgeRun(r, o, to)
	if err != nil {
		return result, err
	}
	if isGone {
		to.dropChanged(e.goneSince)
	}
	// The first process tells of the whole run if that is news: if a process could not speak for itself, or to
	// explain why a run that was about to pass fails.
	changesStatus := o.ExitCode != nil && whole.status != 0 && e.flags&record.ReportHasFailed == 0
	tellsAll := e.isFirst && whole.Report != nil && (whole.isOwn || !whole.isTold || changesStatus)
	prints := !isGone && o.Outputs[formats.Text] == ""
	forOwn, forWhole := joined(to.perProcess, to.streams), to.shared
	if tellsAll {
		forOwn, forWhole = to.perProcess, joined(to.shared, to.streams)
	}
	if whole.Report != nil {
		err = r.write(whole.judgement, forWhole, prints && tellsAll)
	}
	if len(e.own) > 0 && (!tellsAll || len(forOwn) > 0) {
		own := whole.judgement
		if !whole.isOwn {
			if own, err = r.judge(forOnePart(*o), e.own.InOrder(), nil); err != nil {
				return result, err
			}
		}
		result.status = own.status
		err = errors.Join(err, r.write(own, forOwn, prints && !tellsAll))
	}
	if e.isFirst {
		result.status = whole.status
	}
	result.wroteFile = len(to.perProcess)+len(to.shared) > 0
	if whole.isOver && (tellsAll || whole.isTold) && !isGone && o.TraceDir == "" && whole.Verdict != report.Unknown &&
		!(len(to.shared) > 0 && e.leavesDescendants()) {
		result.spent = whole.traces
	}
	return result, err
}

// forOnePart drops what is asked only of a run as a whole: one of its processes may just list the devices.
func forOnePart(o options.Options) options.Options {
	o.AllowNoOpenCL, o.MinLaunches = true, 0
	return o
}

// wholeRun is the report on all of a run so far. Its Report is nil if there is no call for one.
type wholeRun struct {
	judgement
	traces []string
	isOver bool // nothing in it is running, or is expected to
	isOwn  bool // there is no more in it than in the ending process's own report
	isTold bool // each of the other processes has had its own report
}

func (e *ending) judgeRun(r reporter, o *options.Options, to outputs) (w wholeRun, err error) {
	found, _ := store.Below(e.run) // it is missing if the process could not be traced

	others := slices.DeleteFunc(slices.Clone(found.Traces), func(trace string) bool { return e.own[trace] != nil })
	doubts := found.Doubts(false)
	w.traces, w.isOver = found.Traces, !store.IsUnfinished(e.run) && !slices.ContainsFunc(others, store.IsAlive)
	if !e.isFirst && !w.isOver && (len(to.shared) == 0 || len(found.Traces) > mostInterim) {
		return w, nil
	}
	// Only an inner run has used OpenCL, and the status shows its failure already. Its outputs say the most.
	if len(others)+len(e.own) == 0 && (len(doubts) == 0 || e.flags&record.ReportHasFailed != 0) {
		return w, nil
	}
	if !w.isOver {
		maps.DeleteFunc(to.shared, func(format, _ string) bool { return !stale.IsReport(format) })
	}
	all, failures := e.own.With(others)
	w.isOwn, w.isTold = len(others)+len(doubts) == 0, true
	for _, trace := range others {
		w.isTold = w.isTold && all[trace] != nil && (all[trace].Exited || all[trace].Running)
	}
	for _, failure := range failures {
		doubts = append(doubts, failure.Error())
	}
	r.kept = e.run
	w.judgement, err = r.judge(*o, all.InOrder(), doubts)
	return w, err
}

// leavesDescendants reports whether a process may yet join the run, whose report must then still have the rest.
func (e *ending) leavesDescendants() bool {
	ours, _ := unix.Getsid(0) // we may be a descendant ourselves
	return e.localPID != 0 && slices.ContainsFunc(proc.Descendants(e.localPID, nil), func(p proc.Process) bool {
		session, err := unix.Getsid(p.PID)
		return err == nil && session != ours
	})
}
