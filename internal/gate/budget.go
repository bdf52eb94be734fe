package gate

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

func (p *Policy) hasLeakBudget() bool { return p.MaxLeakedObjects != nil || p.MaxLeakedBytes != nil }

// leakOverruns words each leak budget that the report exceeds.
func (p *Policy) leakOverruns(r *report.Report) []string {
	total, what := p.leakedSince(r), "leaked"
	if slices.ContainsFunc(r.Leaks, func(f *report.Finding) bool { return f.Baseline != "" }) {
		what = "leaked beyond the baseline"
	}
	var overruns []string
	if limit := p.MaxLeakedObjects; limit != nil && total.Count > *limit {
		overruns = append(overruns,
			fmt.Sprintf("%s %s, over the budget of %s", plain.Count(total.Count, "object"), what, plain.Number(*limit)))
	}
	if limit := p.MaxLeakedBytes; limit != nil && total.Bytes > *limit {
		size, budget := distinctSizes(total.Bytes, *limit)
		overruns = append(overruns, fmt.Sprintf("%s %s, over the budget of %s", size, what, budget))
	}
	return overruns
}

// leakUsage words how much of each leak budget is used.
func (p *Policy) leakUsage(r *report.Report) string {
	total := p.leakedSince(r)
	var parts []string
	if limit := p.MaxLeakedObjects; limit != nil {
		parts = append(parts, plain.Number(total.Count)+" of "+plain.Count(*limit, "object"))
	}
	if limit := p.MaxLeakedBytes; limit != nil {
		parts = append(parts, plain.Bytes(total.Bytes)+" of "+plain.Bytes(*limit))
	}
	return strings.Join(parts, ", ")
}

// leakedSince totals what the leaks have beyond the baseline, with the released objects that they newly keep alive.
func (p *Policy) leakedSince(r *report.Report) (total report.Amount) {
	newlyHeld := map[*report.Held]report.Amount{}
	for _, leak := range report.Shown(r.Leaks) {
		if p.excuseOf(leak) != withinBudget {
			continue
		}
		total.Add(excess(leak.Count, leak.Allowed.Count), excess(leak.Bytes, leak.Allowed.Bytes))
		heldBefore := leak.Allowed.HeldBytes
		for _, hold := range leak.Holds {
			part := newlyHeld[hold.Of]
			part.Add(0, excess(hold.Bytes, heldBefore))
			newlyHeld[hold.Of], heldBefore = part, excess(heldBefore, hold.Bytes)
		}
	}
	// Two leaks may keep the same 64 bytes alive. That is 64 bytes, and not 128.
	for held, part := range newlyHeld {
		total.Add(0, min(part.Bytes, held.Bytes))
	}
	return total
}

// peakOverruns words the highest peak, if it is over the budget.
func (p *Policy) peakOverruns(r *report.Report) []string {
	highest, over := r.HighestPeak(), 0
	for _, process := range r.Processes {
		if p.MaxPeakBytes != nil && process.Peak.Bytes > *p.MaxPeakBytes {
			over++
		}
	}
	if over == 0 {
		return nil
	}
	size, budget := distinctSizes(highest.Peak.Bytes, *p.MaxPeakBytes)
	text := fmt.Sprintf("a peak of %s in pid %d, over the budget of %s", size, highest.PID, budget)
	if over > 1 {
		text += fmt.Sprintf(" (and %s)", plain.Count(over-1, "more process"))
	}
	return []string{text}
}

// distinctSizes words two sizes, exactly where rounding would make them look equal.
func distinctSizes(a, b uint64) (string, string) {
	if plain.Bytes(a) == plain.Bytes(b) {
		return plain.Count(a, "byte"), plain.Count(b, "byte")
	}
	return plain.Bytes(a), plain.Bytes(b)
}

func excess(a, b uint64) uint64 { return a - min(a, b) }
