package gate

import (
	"cmp"
	"slices"

	"cltrace/report"
)

// failOnLost is the word of --fail-on for the leaks that a scan did not show to be kept.
const failOnLost = "lost"

func (p *Policy) failsAsLost(f *report.Finding) bool {
	return p.failsOn(failOnLost) && f.Leak != nil && !f.IsKept()
}

// unscannedReasons explains the leaks that fail only because nobody knows whether they are lost.
func (p *Policy) unscannedReasons(r *report.Report) []string {
	isUnscanned := func(f *report.Finding) bool { return f.Fails && f.Leak != nil && f.Lost == nil }
	first := slices.IndexFunc(r.Leaks, func(f *report.Finding) bool { return !f.Hidden && isUnscanned(f) })
	if first < 0 || p.failsOn(report.ClassLeak) || p.hasLeakBudget() {
		return nil
	}
	why := cmp.Or(r.Leaks[first].Unscanned, "the run was not given --scan")
	subject := tally(listedWith(r, isUnscanned), false)
	return []string{"the scan could not judge " + subject + ", which counts as lost (" + why + ")"}
}
