// Package gate decides whether a report passes. It hides what suppressions
// match, compares the rest with a baseline, applies budgets and says why in a
// sentence. It also reads the files that these come from, and refuses a wrong
// one, so that a mistake in them never passes for a clean run.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/plain"
	"cltrace/report"
)

// The classes of finding.
const (
	classLeak   = "leak"
	classError  = "error"
	classGrowth = "growth"
)

// Policy is what a run must meet to pass.
type Policy struct {
	FailOn   []string // of "leak", "error" and "growth"; nil means the first two
	Rules    []Rule
	Baseline *report.Report
	// A budget that is given is enforced, whatever FailOn says.
	MaxLeakedObjects, MaxLeakedBytes, MaxPeakBytes *uint64
}

// finding is a view of a leak, an error or growth in a report.
type finding struct {
	*report.Finding
	report.Amount
	class     string
	errorType string       // for an error
	leak      *report.Leak // for a leak
}

func leakFinding(l *report.Leak) finding {
	return finding{Finding: &l.Finding, Amount: l.Amount, class: classLeak, leak: l}
}

func errorFinding(e *report.Error) finding {
	return finding{Finding: &e.Finding, Amount: report.Amount{Count: e.Count}, class: classError, errorType: e.Type}
}

func growthFinding(g *report.Growth) finding {
	return finding{Finding: &g.Finding, Amount: g.Amount, class: classGrowth}
}

// findings lists what can fail the gate.
func findings(r *report.Report) []finding {
	var all []finding
	for i := range r.Leaks {
		all = append(all, leakFinding(&r.Leaks[i]))
	}
	for i := range r.Errors {
		all = append(all, errorFinding(&r.Errors[i]))
	}
	for i := range r.Growth {
		all = append(all, growthFinding(&r.Growth[i]))
	}
	return all
}

func (f finding) tolerated() bool { return f.Baseline == report.Same || f.Baseline == report.Shrunk }

// Judge applies the policy to a report that has not been judged: it removes
// what the rules hide, and sets each finding's Fails, the Verdict and the Reason.
func (p *Policy) Judge(r *report.Report) {
	// The comparison comes first, because a finding that a rule hides is not fixed.
	var earlier map[string]finding
	if p.Baseline != nil {
		earlier = compare(p.Baseline, r)
	}
	suppress(p.Rules, r)

	all := findings(r)
	var leakOverruns []string
	if p.hasLeakBudget() {
		leakOverruns = p.leakOverruns(r, earlier)
	}
	var failing []finding
	for _, f := range all {
		counts := p.failsOn(f.class)
		if f.class == classLeak && p.hasLeakBudget() {
			counts = len(leakOverruns) > 0
		}
		if f.Fails = counts && !f.tolerated(); f.Fails {
			failing = append(failing, f)
		}
	}

	causes := slices.Concat(tally(failing, true), leakOverruns, p.peakOverruns(r))
	switch {
	case len(causes) > 0:
		r.Verdict, r.Reason = report.Findings, "The gate failed: "+strings.Join(causes, "; ")+"."
	case len(r.Doubts) > 0:
		r.Verdict, r.Reason = report.Unknown, "No verdict: "+strings.TrimSuffix(r.Doubts[0], ".")
		if more := len(r.Doubts) - 1; more > 0 {
			r.Reason += fmt.Sprintf(" (and %s)", plain.Count(more, "more reason"))
		}
		r.Reason += "."
	default:
		r.Verdict, r.Reason = report.Clean, "The gate passed: "+strings.Join(p.excuses(r, all), "; ")+"."
	}
}

func (p *Policy) failsOn(class string) bool {
	if p.FailOn == nil {
		return class != classGrowth
	}
	return slices.Contains(p.FailOn, class)
}

// excuses says why the findings of a passing run do not fail it.
func (p *Policy) excuses(r *report.Report, all []finding) []string {
	var known, budgeted, ignored []finding
	for _, f := range all {
		switch {
		case f.tolerated():
			known = append(known, f)
		case f.class == classLeak && p.hasLeakBudget():
			budgeted = append(budgeted, f)
		default:
			ignored = append(ignored, f)
		}
	}
	var excuses []string
	excuse := func(group []finding, why string) {
		if len(group) > 0 {
			excuses = append(excuses, strings.Join(tally(group, false), " and ")+" "+why)
		}
	}
	excuse(known, "already in the baseline")
	excuse(budgeted, "within the budget")
	excuse(ignored, "left out by --fail-on")
	if len(r.Suppressed) > 0 {
		hidden := 0
		for _, s := range r.Suppressed {
			hidden += s.Findings
		}
		excuses = append(excuses, plain.Count(hidden, "finding")+" suppressed")
	}
	if len(excuses) == 0 {
		excuses = []string{"no leaks and no errors"}
	}
	if p.MaxPeakBytes != nil {
		excuses = append(excuses, "the peak is within the budget")
	}
	return excuses
}

// tally words how many findings there are of each class: "2 leaks", or with changes "1 new leak".
func tally(group []finding, changes bool) []string {
	var nouns []string
	counts := map[string]int{}
	for _, f := range group {
		noun := f.class
		if noun == classGrowth {
			noun = "growing site"
		}
		if changes && f.Baseline != "" {
			noun = f.Baseline + " " + noun
		}
		if counts[noun]++; counts[noun] == 1 {
			nouns = append(nouns, noun)
		}
	}
	for i, noun := range nouns {
		nouns[i] = plain.Count(counts[noun], noun)
	}
	return nouns
}
