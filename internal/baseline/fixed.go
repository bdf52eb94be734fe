package baseline

import (
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// gone lists the findings of the causes that no claim belongs to, if their code is known to have run.
func (c *comparison) gone(b *Baseline, r *report.Report, matches ...map[*cause][]*claim) []*report.Finding {
	isFound := map[*cause]bool{}
	for _, members := range matches {
		for found := range members {
			isFound[found] = true
			for _, part := range found.parts {
				isFound[part] = true
			}
		}
	}
	missing := slices.DeleteFunc(slices.Clone(b.causes), func(known *cause) bool { return isFound[known] })
	var wasReached map[*cause]bool
	if len(missing) > 0 && r.Sites != nil {
		wasReached = reached(missing, r.Sites())
	}

	var views []*report.Finding
	for _, known := range missing {
		named, absent := 0, 0
		for _, e := range known.entries {
			for test := range e.tests {
				named++
				if !c.ran[test] {
					absent++
				}
			}
		}
		didRun := wasReached[known] || c.isSameRun || b.tests > 0 && len(c.ran) >= b.tests
		if named > 0 && b.tests > 0 {
			didRun = absent == 0
		}
		if didRun {
			views = append(views, known.views()...)
		}
	}
	return views
}

// reached finds the causes at which objects were made.
func reached(causes []*cause, sites []report.Site) map[*cause]bool {
	t, found := newTree(causes), map[*cause]bool{}
	// With one cause in the same functions, another text is more likely the fix than another line.
	edited := func(at *node) *cause {
		if len(at.causes) == 1 {
			return at.causes[0]
		}
		return nil
	}
	for _, site := range sites {
		for _, rule := range []string{report.ClassLeak, report.ClassGrowth} {
			if c := (class{rule, site.Kind}); t[c] != nil {
				found[t.find(c, stepsOf(site.Stack), edited)] = true
			}
		}
	}
	return found
}

// views returns the cause's findings. The small file keeps none, so then one stands for them all.
func (c *cause) views() []*report.Finding {
	if c.findings != nil {
		return c.findings
	}
	var total amount
	for _, e := range c.entries {
		total = total.plus(e.total)
	}
	f := &report.Finding{
		Class: c.rule, Kind: c.kind, Fingerprint: frames.Hash([]string{c.key()}, nil), Amount: report.Amount(total),
	}
	f.Summary = f.Words(f.Noun())
	if c.rule != report.ClassLeak && c.rule != report.ClassGrowth {
		f.Class, f.Error, f.Summary = report.ClassError, &report.Error{Type: c.rule}, c.rule+" of "+f.Summary
	}
	if len(c.frames) > 0 {
		place := c.frames[len(c.frames)-1]
		f.Stack = report.Stack{{Function: place.name, File: c.file, Source: place.source}}
		f.Summary += " in " + place.name
	}
	return []*report.Finding{f}
}

// Has reports whether the baseline has any finding of the same class and kind.
func (b *Baseline) Has(v *report.Finding) bool {
	wanted := classOf(v)
	return slices.ContainsFunc(b.causes, func(c *cause) bool { return c.class == wanted })
}
