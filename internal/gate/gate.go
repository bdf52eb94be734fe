// Package gate decides which findings fail a run, gives the run its verdict, and says why in a sentence.
package gate

import (
	"slices"
	"strings"

	"cltrace/report"
)

// Policy is what a run must meet to pass.
type Policy struct {
	FailOn []string // of "leak", "error", "growth", "lost" and "live"; nil means the first two
	// A budget that is given is enforced, whatever FailOn says.
	MaxLeakedObjects, MaxLeakedBytes, MaxPeakBytes *uint64
	// MinLaunches is how many kernels must have run for the run to be called clean.
	MinLaunches uint64
}

// SetLiveAside keeps live objects from the baseline, the budgets and the gate, unless FailOn names them.
func (p *Policy) SetLiveAside(r *report.Report) {
	for _, f := range r.Leaks {
		f.SetAside = f.Live && !p.failsOn(report.RuleLive)
	}
}

// MarkFailing sets each finding's Fails. A finding that would fail, but whose missing symbols may have kept it from
// matching the baseline or a suppression, leaves the run with no verdict instead.
func (p *Policy) MarkFailing(r *report.Report) {
	isOverBudget := len(p.leakOverruns(r)) > 0
	for _, f := range r.Judged() {
		counts := p.failsOn(f.Class) || p.failsAsLost(f) || f.IsLive()
		if f.Class == report.ClassLeak && p.hasLeakBudget() {
			counts = isOverBudget
		}
		f.Fails = counts && !f.IsTolerated() && !f.IsSetAside()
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
