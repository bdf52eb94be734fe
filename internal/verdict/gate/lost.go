package gate

import (
	"cmp"
	"slices"

	"cltrace/internal/finding"
	"cltrace/report"
)

// failOnLost is the word of --fail-on for the leaks that a scan did not show to be kept.
const failOnLost = "lost"

func isKept(f finding.View) bool { return f.Leak != nil && f.Leak.Lost != nil && *f.Leak.Lost == 0 }

func (p *Policy) failsAsLost(f finding.View) bool {
	return p.failsOn(failOnLost) && f.Leak != nil && !isKept(f)
}

// unscannedCauses explains the leaks that fail only because nobody knows whether they are lost.
func (p *Policy) unscannedCauses(r *report.Report, failing []finding.View) []string {
	if p.failsOn(finding.ClassLeak) || p.hasLeakBudget() {
		return nil
	}
	unscanned := slices.DeleteFunc(slices.Clone(failing), func(f finding.View) bool {
		return f.Leak == nil || f.Leak.Lost != nil
	})
	if len(unscanned) == 0 {
		return nil
	}
	why := cmp.Or(unscanned[0].Leak.Unscanned, "the run was not given --scan")
	subject := tally(r, asListed(r, unscanned), false)
	return []string{"the scan could not judge " + subject + ", which counts as lost (" + why + ")"}
}
