package text

import (
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/base/tally"
	"cltrace/report"
)

// headline sums up the run in its first line.
func (t *writer) headline() string {
	r := t.report
	var parts []string
	classes := report.CountClasses(t.entries)
	add := func(class, noun, after string) {
		if classes[class] > 0 {
			parts = append(parts, plain.Count(classes[class], noun)+after)
		}
	}
	add(report.ClassLeak, "leak", "")
	add(report.RuleLive, "site", " with live objects")
	add(report.ClassError, "error", "")
	add(report.ClassGrowth, "growing site", "")
	switch {
	case len(parts) > 0:
	case len(r.Doubts) > 0:
		parts = append(parts, "nothing confirmed")
	case len(r.Suppressed) > 0:
		parts = append(parts, "nothing but suppressed findings")
	default:
		parts = append(parts, "no leaks")
	}
	text := strings.Join(parts, ", ") + " in " + t.subject()
	if leaks := slices.DeleteFunc(report.Shown(r.Leaks), (*report.Finding).IsSetAside); len(leaks) > 0 {
		text += ": " + t.totals(leaks)
	}
	if r.Sequel != "" {
		text += "; " + r.Sequel
	}
	return text
}

// totals is "3 buffers, 1 kernel, keeping 1.5 KiB alive". What several leaks hold counts once.
func (t *writer) totals(leaks []*report.Finding) string {
	var kinds tally.Of[string]
	sum := report.Finding{Leak: &report.Leak{}}
	claimed := map[*report.Held]uint64{}
	for _, leak := range leaks {
		for _, hold := range leak.Holds {
			claimed[hold.Of] += hold.Bytes
		}
		kinds.Add(leak.Noun(), leak.Count)
		sum.Bytes += leak.Bytes
		sum.HostBytes += leak.HostBytes
		sum.ImportedBytes += leak.ImportedBytes
	}
	for _, held := range t.report.Held {
		sum.Bytes += min(held.Bytes, claimed[held])
	}
	var parts []string
	for _, kind := range kinds.LargestFirst() {
		parts = append(parts, plain.Count(kinds.Count(kind), kind))
	}
	if sum.Bytes > 0 {
		parts = append(parts, "keeping "+sum.Sizes()+" alive")
	}
	return strings.Join(parts, ", ")
}
