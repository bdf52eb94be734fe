// Package advice puts a judged report into words: what each cause is, what else is known of it, and what to do.
package advice

import (
	"slices"
	"strings"
	"unique"

	"cltrace/internal/frames"
	"cltrace/report"
)

// Word gives the findings, the causes and the notes their words, and the report its hints.
func Word(r *report.Report) {
	unusedLines := linesOfUnusedEvents(r)
	word := func(f *report.Finding, members, along []*report.Finding) (situation string) {
		situation, fix := advise(&subject{Finding: f, report: r, members: members, along: along, unusedLines: unusedLines})
		// The findings of a large report have few different words between them, so those are stored once.
		f.Summary, f.Fix = unique.Make(summary(f)+alongSummary(f, along)).Value(), unique.Make(fix).Value()
		return situation
	}
	for _, f := range report.Shown(r.All()) {
		word(f, []*report.Finding{f}, nil)
	}
	causes := slices.Concat(r.Causes, r.ListedUnconfirmed)
	if r.Listing.ByStack {
		causes = append(causes, r.Listed...)
	}
	for _, c := range causes {
		c.Situation, c.Remarks = word(c.Finding, c.Members, c.Along), remarks(c)
	}
	for _, c := range r.ListedFixed {
		if len(c.Members) > 1 { // one alone keeps the words that the baseline has
			word(c.Finding, c.Members, nil)
		}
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
