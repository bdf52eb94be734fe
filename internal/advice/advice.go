// Package advice puts a judged report into words: what each cause is, what else is known of it, and what to do.
package advice

import (
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/report"
)

// Word gives the findings, the causes and the notes their words, and the report its hints.
func Word(r *report.Report) {
	unusedLines := linesOfUnusedEvents(r)
	word := func(f *report.Finding, members, along []*report.Finding) {
		f.Summary = summary(f) + alongSummary(f, along)
		advise(&subject{Finding: f, report: r, members: members, along: along, unusedLines: unusedLines})
	}
	for _, f := range report.Shown(r.All()) {
		word(f, []*report.Finding{f}, nil)
	}
	for _, c := range causesOf(r) {
		if first := c.Members[0]; len(c.Members)+len(c.Along) > 1 {
			word(c.Finding, c.Members, c.Along)
		} else {
			c.Summary, c.Situation, c.Fix = first.Summary, first.Situation, first.Fix
		}
		c.Remarks = remarks(c)
	}
	for i := range r.Notes {
		wordNote(&r.Notes[i])
	}
	wordEndings(r)
	r.Hints = hints(r)
}

func wordNote(n *report.Note) {
	lead := frames.Lead(n.Stack)
	if n.Word != nil {
		n.Message = n.Word(lead.Where())
	}
	if n.Lead = nil; len(n.Stack) > 0 && !strings.Contains(n.Message, lead.Where()) {
		n.Lead = lead
	}
}

// causesOf lists each cause that any format shows.
func causesOf(r *report.Report) []*report.Cause {
	all := slices.Concat(r.Causes, r.ListedUnconfirmed, r.ListedFixed)
	if r.Listing.ByStack {
		all = append(all, r.Listed...)
	}
	return all
}
