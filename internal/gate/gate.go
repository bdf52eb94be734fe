// Package gate decides which findings fail a run, gives the run its verdict, and says why in a sentence.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

// Policy is what a run must meet to pass.
type Policy struct {
	FailOn []string // of "leak", "error", "growth", "lost" and "live"; nil means the first two
	// A budget that is given is enforced, whatever FailOn says.
	MaxLeakedObjects, MaxLeakedBytes, MaxPeakBytes *uint64
	// MinLaunches is how many kernels must have run for the run to be called clean.
	MinLaunches uint64
	// ComparesLive has live objects listed in full and compared with the baseline, even if they cannot fail.
	ComparesLive bool
}

// RequireLaunches adds a doubt if fewer kernels ran than the policy asks for, over all processes.
// A run that never did its work on the device shows nothing about the code that would have.
func (p *Policy) RequireLaunches(r *report.Report) {
	var launches report.Amount
	for _, process := range r.Processes {
		launches.Add(process.Launches, 0)
	}
	if launches.Count < p.MinLaunches {
		r.AddDoubt(fmt.Sprintf("%s ran and --min-launches is %s, so the program may have fallen back to the CPU",
			plain.Count(launches.Count, "kernel"), plain.Number(p.MinLaunches)))
	}
}

// SetLiveAside keeps live objects from the baseline, and has them listed in brief, unless the policy asks for them.
func (p *Policy) SetLiveAside(r *report.Report) {
	for _, f := range r.Leaks {
		f.SetAside = !p.judges(f) && !p.ComparesLive
	}
}

// excuse is why a finding does not fail the gate.
type excuse int

const (
	noExcuse excuse = iota
	notJudged
	inBaseline
	withinBudget // if the leaks that have this excuse fit the budgets together
	keptNotLost
	onlyAWarning
)

// failOnLost is the word of --fail-on for the leaks that a scan did not show to be kept.
const failOnLost = "lost"

func (p *Policy) excuseOf(f *report.Finding) excuse {
	isLeak := f.Class == report.ClassLeak
	switch {
	case !p.judges(f):
		return notJudged
	case f.IsTolerated():
		return inBaseline
	case isLeak && p.hasLeakBudget():
		return withinBudget
	case p.failsOn(f.Class), f.IsLive():
		return noExcuse
	case !isLeak || !p.failsOn(failOnLost):
		return onlyAWarning
	case f.IsKept():
		return keptNotLost
	}
	return noExcuse
}

// MarkFailing sets each finding's Fails. A finding that would fail, but whose missing symbols may have kept it from
// matching the baseline or a suppression, leaves the run with no verdict instead.
func (p *Policy) MarkFailing(r *report.Report) {
	isOverBudget := len(p.leakOverruns(r)) > 0
	for _, f := range r.Judged() {
		excuse := p.excuseOf(f)
		f.Fails = excuse == noExcuse || excuse == withinBudget && isOverBudget
		if f.Fails && f.Undecided != "" {
			f.Fails = false
			r.AddDoubt(f.Undecided)
		}
	}
}

// GiveVerdict sets the Verdict and the Reason of a report whose findings have been marked and grouped.
func (p *Policy) GiveVerdict(r *report.Report) {
	var reasons []string
	if failing := listedWith(r, func(f *report.Finding) bool { return f.Fails }); len(failing) > 0 {
		reasons = append(reasons, tally(failing, true))
	}
	// A budget is named only if a leak fails. Leaks with missing symbols may exceed it and yet fail nothing.
	if slices.ContainsFunc(r.Judged(), func(f *report.Finding) bool { return f.Fails && f.Leak != nil }) {
		reasons = append(reasons, p.leakOverruns(r)...)
	}
	reasons = slices.Concat(reasons, p.unscannedReasons(r), p.peakOverruns(r))
	switch {
	case len(reasons) > 0:
		r.Verdict, r.Reason = report.Findings, "The gate failed: "+strings.Join(reasons, "; ")+"."
	case r.IsUnsure():
		r.Verdict, r.Reason = report.Unknown, noVerdict(r.Doubts)
	default:
		r.Verdict, r.Reason = report.Clean, p.passed(r)
	}
}

func (p *Policy) failsOn(class string) bool {
	if p.FailOn == nil {
		return class == report.ClassLeak || class == report.ClassError
	}
	return slices.Contains(p.FailOn, class)
}

// judges is false for live objects, unless FailOn names them.
func (p *Policy) judges(f *report.Finding) bool { return !f.IsLive() || p.failsOn(report.RuleLive) }
