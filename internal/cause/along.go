package cause

import (
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// mistake is equal for the findings that follow from one mistake, though they differ in type or kind.
type mistake struct {
	line    uint32
	created string
}

// mistakeOf says whether a finding can stand for its mistake, and whether it can be left to another that does.
func (g *grouping) mistakeOf(f *report.Finding) (_ mistake, canLead, canFollow bool) {
	switch {
	case f.Error != nil && f.LastRelease != nil:
		// A release that runs twice for one object spoils every call in between.
		first := frames.Lead(f.LastRelease.Stack)
		return mistake{g.numbers.Of(first), g.numbers.Key(f.Created.Stack)},
			f.Type == report.OverRelease && frames.SameLine(first, frames.Lead(f.Stack)),
			f.Type == report.UseAfterRelease || f.Type == report.RetainAfterRelease
	case f.Leak != nil && !f.Live && isManaged(f.Blame.Place()) && frames.MakingPackage(f.Stack, f.Call) != nil:
		// One object of a library owns many handles, and one call disposes of them all.
		return mistake{line: g.numbers.Of(f.Blame.Place())}, true, true
	}
	return mistake{}, false, false
}

func isManaged(f *report.Frame) bool { return f.Language == "java" || f.Language == "dotnet" }

// gatherAlong takes out the causes whose findings all follow from others, and makes them the Along of those.
// A cause that passes the gate never takes in a finding that fails it.
func (g *grouping) gatherAlong(causes []*report.Cause) []*report.Cause {
	leaders := map[mistake]*report.Cause{}
	for _, c := range causes {
		for _, f := range c.Members {
			if m, canLead, _ := g.mistakeOf(f); canLead && (leaders[m] == nil || c.Fails && !leaders[m].Fails) {
				leaders[m] = c
			}
		}
	}
	return slices.DeleteFunc(causes, func(c *report.Cause) bool {
		var theirs []*report.Cause
		for _, f := range c.Members {
			m, _, canFollow := g.mistakeOf(f)
			if leader := leaders[m]; !canFollow || leader == nil || leader == c || c.Fails && !leader.Fails {
				return false
			}
			theirs = append(theirs, leaders[m])
		}
		for i, leader := range theirs {
			leader.Along = append(leader.Along, c.Members[i])
		}
		return true
	})
}
