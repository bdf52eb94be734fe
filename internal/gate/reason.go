package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

func noVerdict(doubts []string) string {
	if len(doubts) == 0 {
		return "No verdict: the run was not fully traced."
	}
	reason := "No verdict: " + strings.TrimSuffix(doubts[0], ".")
	if more := len(doubts) - 1; more > 0 {
		reason += fmt.Sprintf(" (and %s)", plain.Count(more, "more reason"))
	}
	return reason + "."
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

// passed says why the findings of a passing run do not fail it.
func (p *Policy) passed(r *report.Report) string {
	if len(r.Causes) == 0 && r.MadeNothing() {
		return "The gate passed: no OpenCL object was made, so there was nothing to check." // --allow-no-opencl
	}
	excused := func(by excuse) []*report.Cause {
		return listedWith(r, func(f *report.Finding) bool { return p.excuseOf(f) == by })
	}
	known, budgeted := excused(inBaseline), excused(withinBudget)
	kept, warnings := excused(keptNotLost), excused(onlyAWarning)
	hidden := 0
	for _, s := range r.Suppressed {
		hidden += s.Findings
	}
	var leftOut []string
	for _, c := range warnings {
		leftOut = append(leftOut, c.Class)
	}

	var excuses []string
	say := func(count int, subject, ofOne, ofMany string) {
		if count == 1 {
			excuses = append(excuses, subject+" is "+ofOne)
		} else if count > 1 {
			excuses = append(excuses, subject+" are "+ofMany)
		}
	}
	within := "within the budget (" + p.leakUsage(r) + ")"
	// The hint says to add the word, because `--fail-on growth` by itself would let leaks and errors pass.
	hint := " (add " + strings.Join(slices.Compact(leftOut), ",") + " to --fail-on to make "
	say(len(known), tally(known, false), "already in the baseline", "already in the baseline")
	say(len(budgeted), tally(budgeted, false), within, within)
	say(len(kept), tally(kept, false), "kept, not lost", "kept, not lost")
	say(hidden, plain.Count(hidden, "finding"), "suppressed", "suppressed")
	say(len(warnings), tally(warnings, true), "a warning"+hint+"it fail)", "warnings"+hint+"them fail)")
	if len(excuses) == 0 {
		excuses = []string{"no leaks and no errors"}
	}
	if live := excused(notJudged); len(live) > 0 {
		excuses = append(excuses, unjudged(live))
	}
	if p.MaxPeakBytes != nil {
		peak, budget := plain.Bytes(r.HighestPeak().Peak.Bytes), plain.Bytes(*p.MaxPeakBytes)
		excuses = append(excuses, "the peak of "+peak+" is within the budget of "+budget)
	}
	return "The gate passed: " + strings.Join(excuses, "; ") + "."
}

// unjudged says what a run that passes has left out.
func unjudged(live []*report.Cause) string {
	var objects uint64
	processes := map[int]bool{}
	for _, c := range live {
		objects += c.Count
		for _, share := range c.Shares {
			processes[share.Process] = true
		}
	}
	return fmt.Sprintf("not judged: %s live in %s cut short (add live to --fail-on to judge them)",
		plain.Count(objects, "object"), plain.Count(len(processes), "process"))
}

// tally words how many causes there are of each class: "2 leaks and 1 error". With sayChange it tells how they compare
// with the baseline: "1 new leak and 1 grown leak".
func tally(causes []*report.Cause, sayChange bool) string {
	var nouns []string
	counts := map[string]int{}
	for _, c := range causes {
		noun := nounFor(c)
		if sayChange && c.Baseline != "" {
			noun = c.Baseline + " " + noun
		}
		counts[noun]++
		if counts[noun] == 1 {
			nouns = append(nouns, noun)
		}
	}
	for i, noun := range nouns {
		nouns[i] = plain.Count(counts[noun], noun)
	}
	if last := len(nouns) - 1; last > 0 {
		return strings.Join(nouns[:last], ", ") + " and " + nouns[last]
	}
	return strings.Join(nouns, "")
}

// listedWith picks the listed causes that have a finding which passes a test, and puts them in the order leaks, errors,
// growth. A leak that also grows is one cause in the list and two here, since --fail-on may name either alone.
func listedWith(r *report.Report, is func(*report.Finding) bool) (picked []*report.Cause) {
	for _, c := range r.Listed {
		if slices.ContainsFunc(c.Members, is) {
			picked = append(picked, c)
		}
		if c.Grows != nil && slices.ContainsFunc(c.Grows.Members, is) {
			picked = append(picked, c.Grows)
		}
	}
	rank := func(c *report.Cause) int { return slices.Index(classOrder, c.Class) }
	slices.SortStableFunc(picked, func(a, b *report.Cause) int { return rank(a) - rank(b) })
	return picked
}

var classOrder = []string{report.ClassLeak, report.ClassError, report.ClassGrowth}

// nounFor does not call a leak what a process that was cut short might yet have released.
func nounFor(c *report.Cause) string {
	switch c.Rule() {
	case report.ClassGrowth:
		return "growing site"
	case report.RuleLive:
		return "live site"
	}
	return c.Class
}
