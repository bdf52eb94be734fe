package baseline

import (
	"cltrace/internal/cause"
	"cltrace/internal/frames"
	"cltrace/internal/suppress"
	"cltrace/report"
)

// fixed lists the findings of the entries whose code ran and left nothing.
func (c *comparison) fixed() (gone []*report.Finding) {
	if c.r.IsUnsure() {
		return nil
	}
	var old []*report.Finding
	for _, e := range c.entries {
		if !c.isFound(e) && (c.ranAllOf(e) || c.isSeenTidy(e)) {
			old = append(old, e.asFindings()...)
		}
	}
	// A report that was read from JSON lacks the findings that its suppressions hid.
	for i, isHidden := range suppress.WouldHide(suppress.Used(c.r), old) {
		if !isHidden {
			frames.Locate(old[i].Stack, c.r.Listing.Folder)
			gone = append(gone, old[i].AsFixed())
		}
	}
	cause.Place(gone)
	return gone
}

// isSeenTidy reports whether, in a run with no tests to go by, an entry's code made objects and released them all.
// That says nothing of growth, which a shorter run may not show.
func (c *comparison) isSeenTidy(e *entry) bool {
	return !c.namesTests && e.rule == report.ClassLeak && (c.activity().lineRuns[e] || c.activity().functionRuns[e])
}

// asFindings returns the entry's findings. The YAML file keeps none, so then one stands for them all.
func (e *entry) asFindings() []*report.Finding {
	if e.findings != nil {
		return e.findings
	}
	f := &report.Finding{
		Class: e.rule, Kind: e.kind, Fingerprint: frames.Hash([]string{e.key()}, nil), Amount: report.Amount(e.total()),
	}
	f.Summary = f.Words(f.Noun())
	if e.limit != counted {
		f.Summary = "every " + f.Noun()
	}
	if e.rule != report.ClassLeak && e.rule != report.ClassGrowth {
		f.Class, f.Error, f.Summary = report.ClassError, &report.Error{Type: e.rule}, e.rule+" of "+f.Summary
	}
	if e.holder != "" {
		f.Summary += " held by " + e.holder
	}
	if e.place.name != "" {
		f.Stack = report.Stack{{Function: e.place.name, File: e.file, Source: e.place.source}}
		f.Summary += " in " + e.place.name
	}
	return []*report.Finding{f}
}
