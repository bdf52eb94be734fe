package bare

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/follow"
	"cltrace/internal/follow/daemon"
	"cltrace/internal/formats"
	"cltrace/internal/options"
	"cltrace/internal/output"
	"cltrace/internal/proc"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/store"
	"cltrace/report"
)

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

func (e *ending) isGone() bool { return !e.goneSince.IsZero() }

func (e *ending) hasFailed() bool { return e.flags&record.ReportHasFailed != 0 }

// awaitOthers gives the first process's descendants the time that `cltrace run` gives them. Only a gate waits
// for those that still run: without one, the last of them writes the outputs.
func (e *ending) awaitOthers() {
	if !e.isFirst {
		return
	}
	found, _ := store.Below(e.run)
	awaited := slices.DeleteFunc(found.Traces, func(trace string) bool { return trace == e.trace })
	for start := time.Now(); len(awaited) > 0 && time.Since(start) < follow.Grace; {
		if store.IsWritten(awaited[0]) && (isGate() || !store.IsAlive(awaited[0])) {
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

// write makes up to two reports: on the whole run, and on the process itself. Files that the run shares take the
// first, and names with %p the second. Streams, and the text that is printed, take only one of them.
func (e *ending) write(r reporter, o *options.Options) (result outcome, err error) {
	to := sortOutputs(o.Outputs)
	if e.isGone() {
		defer to.dropUnread()()
		if len(o.Outputs) == 0 {
			return outcome{status: record.StatusUnknown}, nil
		}
	}
	whole, err := e.judgeRun(r, o, to)
	if err != nil {
		return result, err
	}
	if e.isGone() {
		to.dropChanged(e.goneSince)
	}
	// The first process tells of the whole run if that is news: if a process could not speak for itself, or to
	// explain why a run that was about to pass fails.
	changesStatus := isGate() && whole.status != 0 && !e.hasFailed()
	tellsAll := e.isFirst && whole.Report != nil && (whole.isOwn || !whole.isTold || changesStatus)
	prints := !e.isGone() && o.Outputs[formats.Text] == ""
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
	isSettled := whole.isOver && (tellsAll || whole.isTold) && !e.isGone() && whole.Verdict != report.Unknown
	if isSettled && o.TraceDir == "" && (len(to.shared) == 0 || !e.leavesDescendants()) {
		result.spent = whole.traces
	}
	return result, err
}

// forOnePart drops what is asked only of a run as a whole: one of its processes may just list the devices.
func forOnePart(o options.Options) options.Options {
	o.AllowNoOpenCL, o.MinLaunches = true, 0
	return o
}

// leavesDescendants reports whether a process may yet join the run, whose report must then still have the rest.
func (e *ending) leavesDescendants() bool {
	ours, _ := unix.Getsid(0) // we may be a descendant ourselves
	return e.localPID != 0 && slices.ContainsFunc(proc.Descendants(e.localPID, nil), func(p proc.Process) bool {
		session, err := unix.Getsid(p.PID)
		return err == nil && session != ours
	})
}
