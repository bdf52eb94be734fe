package bare

import (
	"maps"
	"slices"

	"cltrace/internal/options"
	"cltrace/internal/stale"
	"cltrace/internal/trace/store"
)

// mostInterim is how many traces a run may have for its shared files to be rewritten at each process's end. Beyond
// that they wait for the run's end, since rewriting takes ever longer. They have no clean verdict until then anyway.
const mostInterim = 16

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
	if len(others)+len(e.own) == 0 && (len(doubts) == 0 || e.hasFailed()) {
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
