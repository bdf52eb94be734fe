// Package advice puts a judged report into words: what each cause is, what else is known of it, and what to do.
package advice

import (
	"cmp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// Word gives the findings, the causes and the notes their words, and the report its hints.
func Word(r *report.Report) {
	for _, f := range report.Shown(r.All()) {
		f.Summary, f.Fix = summary(f), fix(r, f)
	}
	for _, c := range causesOf(r) {
		c.Summary, c.Fix, c.Remarks = c.Members[0].Summary, c.Members[0].Fix, remarks(c)
		if len(c.Members) > 1 {
			c.Summary, c.Fix = summary(c.Finding), fix(r, c.Finding)
		}
	}
	for i, n := range r.Notes {
		if n.Facts != nil {
			r.Notes[i].Message = n.Facts.Words(frames.Lead(n.Stack).Brief())
		}
	}
	wordEndings(r)
	r.Hints = hints(r)
}

func fix(r *report.Report, f *report.Finding) string {
	switch f.Class {
	case report.ClassError:
		return errorFix(f)
	case report.ClassGrowth:
		return cmp.Or(holderFix(f), growthFix(f))
	}
	return leakFix(r, f)
}

// causesOf lists each cause that any format shows.
func causesOf(r *report.Report) []*report.Cause {
	all := slices.Concat(r.Causes, r.ListedUnconfirmed, r.ListedFixed)
	if r.Listing.ByStack {
		all = append(all, r.Listed...)
	}
	return all
}
