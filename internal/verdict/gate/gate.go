// Package gate decides whether a report passes. It hides what suppressions
// match, compares the rest with a baseline, applies budgets and says why in a
// sentence. It also reads the files that these come from, and refuses a wrong
// one, so that a mistake in them never passes for a clean run.
package gate

import (
	"slices"
	"strings"

	"cltrace/internal/finding"
	"cltrace/internal/verdict/baseline"
	"cltrace/report"
)

// Policy is what a run must meet to pass.
type Policy struct {
	FailOn []string // of "leak", "error", "growth" and "lost"; nil means the first two
	Rules  []Rule
	// At most one of these is set: a JSON report, or the file of --gen-baseline.
	Baseline      *report.Report
	SmallBaseline *baseline.Baseline
	// SameWork says that the run does all that the baseline's did, whatever its command line. Tests' names still count.
	SameWork bool
	// A budget that is given is enforced, whatever FailOn says.
	MaxLeakedObjects, MaxLeakedBytes, MaxPeakBytes *uint64
	// MinLaunches is how many kernels must have run for the run to be called clean.
	MinLaunches uint64
}

// findings lists what can fail the gate, in the order in which a reason names it: leaks, errors, growth.
func findings(r *report.Report) []finding.View {
	all, errors := finding.Views(r), len(r.Errors)
	return slices.Concat(all[errors:errors+len(r.Leaks)], all[:errors], all[errors+len(r.Leaks):])
}

// errorType is empty for a leak and for growth.
func errorType(f finding.View) string {
	if f.Error == nil {
		return ""
	}
	return f.Error.Type
}

func tolerated(f finding.View) bool { return f.Baseline == report.Same || f.Baseline == report.Shrunk }

// Judge applies the policy to a report: it removes what the rules hide, and sets
// each finding's Fails, the Verdict and the Reason.
func (p *Policy) Judge(r *report.Report) {
	p.requireLaunches(r)
	// The comparison comes first, because a finding that a rule hides is not fixed.
	var earlier allowances
	known := p.known()
	if known != nil {
		earlier = p.compare(known, r)
	}
	suppress(p.Rules, r)

	all := findings(r)
	unnamed := setAsideUnnamed(known, r, all)
	var leakOverruns []string
	if p.hasLeakBudget() {
		leakOverruns = p.leakOverruns(r, earlier)
	}
	var failing []finding.View
	for _, f := range all {
		counts := p.failsOn(f.Class) || p.failsAsLost(f)
		if f.Class == finding.ClassLeak && p.hasLeakBudget() {
			counts = len(leakOverruns) > 0
		}
		f.Fails = counts && !tolerated(f)
		if why := unnamed[f.Finding]; f.Fails && why != "" {
			f.Fails = false
			addDoubt(r, why)
		}
		if f.Fails {
			failing = append(failing, f)
		}
	}
	if !slices.ContainsFunc(failing, func(f finding.View) bool { return f.Leak != nil }) {
		leakOverruns = nil // only leaks that cannot be judged are over the budget
	}
	if known != nil || len(p.Rules) > 0 {
		r.Causes = finding.Causes(r)
	}
	if known != nil && !p.comparesStacks(r) {
		labelCauses(r, earlier)
	}

	causes := slices.Concat(leakOverruns, p.unscannedCauses(r, failing), p.peakOverruns(r))
	if len(failing) > 0 {
		causes = slices.Insert(causes, 0, tally(r, asListed(r, failing), true))
	}
	switch {
	case len(causes) > 0:
		r.Verdict, r.Reason = report.Findings, "The gate failed: "+strings.Join(causes, "; ")+"."
	case unsure(r):
		r.Verdict, r.Reason = report.Unknown, noVerdict(r.Doubts)
	default:
		r.Verdict, r.Reason = report.Clean, p.passed(r, all, earlier)
	}
}

func (p *Policy) failsOn(class string) bool {
	if p.FailOn == nil {
		return class != finding.ClassGrowth
	}
	return slices.Contains(p.FailOn, class)
}
