package main

import (
	"os"
	"slices"

	"cltrace/cmd/cltrace/internal/debuginfod"
	"cltrace/internal/analyze"
	"cltrace/internal/conclude"
	"cltrace/internal/follow"
	"cltrace/internal/options"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/store"
	"cltrace/report"
)

// liveTraces keeps the traces of running processes open, so that each report reads only what is new.
type liveTraces struct {
	discover func() []string
	open     []*follow.Trace
	ended    []*follow.Trace // those of open whose processes have ended, the latest last
	resolver *symbols.Resolver
	steps    conclude.Steps
}

// newLiveTraces watches the processes that the arguments name, or else all that run.
func newLiveTraces(o *options.Options, arguments []string) (*liveTraces, error) {
	l := &liveTraces{
		discover: store.Running, steps: conclude.Steps{Listing: o.Listing},
		resolver: symbols.New(o.DebugDirs).WithDownloads(debuginfod.New().Download),
	}
	l.steps.Listing.Folder, _ = os.Getwd() // without it, paths are shown in full
	if len(arguments) > 0 {
		found, err := store.Find(arguments, o.TraceDir)
		l.discover = func() (traces []string) {
			traces, found.Traces = found.Traces, nil // only once, or a forgotten trace would be opened again
			return traces
		}
		return l, err
	}
	if o.TraceDir != "" {
		l.discover = func() []string { return store.RunningBelow(o.TraceDir) }
	}
	return l, nil
}

// openNew opens the traces that have turned up. It returns why one of them could not be.
func (l *liveTraces) openNew() (failure error) {
	isOpen := map[string]bool{}
	for _, t := range l.open {
		isOpen[t.Folder] = true
	}
	for _, folder := range l.discover() {
		if isOpen[folder] {
			continue
		}
		if t, err := follow.Open(folder); err != nil {
			failure = err
		} else {
			l.open = append(l.open, t)
		}
	}
	return failure
}

// forgetEnded closes the traces of the processes that have ended, except for the latest few.
func (l *liveTraces) forgetEnded(kept int) {
	for _, t := range l.open {
		if !slices.Contains(l.ended, t) && !t.Alive() {
			l.ended = append(l.ended, t)
		}
	}
	for len(l.ended) > kept {
		oldest := l.ended[0]
		oldest.Close()
		l.open = slices.DeleteFunc(l.open, func(t *follow.Trace) bool { return t == oldest })
		l.ended = slices.Delete(l.ended, 0, 1)
	}
}

func (l *liveTraces) report() *report.Report {
	var processes []*snapshot.Process
	for _, t := range l.open {
		// The trace of a process that has ended is soon removed, and then has nothing to add.
		if process := t.Read(); process.Running || process.Incomplete == "" {
			processes = append(processes, process)
		}
	}
	return l.steps.Run(analyze.Snapshots(processes, l.resolver))
}
