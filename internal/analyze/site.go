package analyze

import (
	"cltrace/internal/analyze/stacks"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// site is the tracker's sites that have the same lines, in whichever process.
type site struct {
	stacks.Call
	kind       calls.Kind
	hasFinding bool
	// grewUntilCutShort says that it kept growing while a process that was then cut short went on working.
	grewUntilCutShort bool
	tidyFrames        int  // see Finding.TidyFrames
	recursionAt       *int // see Finding.RecursionAt

	// These are nil until the site has a finding of that sort.
	leaks  [standings]*report.Finding
	growth *report.Finding
	held   *report.Held
}

// site returns the site that a process's tracker knows by a number.
func (a *Analysis) site(p *traced, number uint32) *site {
	id, call := p.SiteIDs[number], p.Creation(number)
	if a.sites[id] == nil {
		a.sites[id] = &site{Call: call, kind: id.Kind}
	}
	return a.sites[id]
}

func newFinding(class string, kind calls.Kind, at stacks.Call) *report.Finding {
	return &report.Finding{Class: class, Kind: kind.String(), Call: at.ID.String(), Stack: at.Frames, StackCut: at.Cut}
}

// part is some of a site's objects, as cause.Parts takes them.
func (s *site) part(amount report.Amount) *report.Finding {
	f := newFinding("", s.kind, s.Call)
	f.Amount, f.TidyFrames = amount, s.tidyFrames
	return f
}
