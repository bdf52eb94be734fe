package analyze

import (
	"cmp"

	"cltrace/internal/base/tally"
	"cltrace/report"
)

// ownedGroup is what listSites needs of one of a snapshot's Leaks.
type ownedGroup struct {
	site *site
	name string
	report.Amount
}

// dropLeakGroups lets go of the largest part of each snapshot, which the findings have now taken in.
func (a *Analysis) dropLeakGroups() {
	for _, p := range a.processes {
		for _, g := range p.Leaks {
			if !g.Intended {
				amount := report.Amount{Count: g.Count, Bytes: g.Bytes}
				p.owned = append(p.owned, ownedGroup{a.sites[p.SiteIDs[g.Site]], cmp.Or(g.Name, g.Kernel), amount})
			}
		}
		p.Leaks, p.LeakUses, p.EndedThreads, p.Held = nil, nil, nil, nil
	}
}

// listSites is report.Report.Sites.
func (a *Analysis) listSites() (sites []report.Site) {
	listed := listedCauses(a.Report)
	for _, p := range a.processes {
		owned := map[*site][]ownedGroup{}
		for _, g := range p.owned {
			owned[g.site] = append(owned[g.site], g)
		}
		for numbers := range p.EachSite() {
			s := a.site(p, numbers[0])
			row := report.Site{
				Kind: s.kind.String(), Call: s.ID.String(), Process: p.index, Stack: s.Frames, Growing: s.growsIn(p),
			}
			for _, number := range numbers {
				row.Made.Add(p.Sites[number].Made, p.Sites[number].MadeBytes)
			}
			if owned[s] != nil {
				row.Leak = s.leaks[p.standing]
				if position, found := listed.of(p, s); found {
					row.Cause, row.Growing = a.Report.Listed[position], row.Growing || row.Leak.Rising
				}
			}
			sites = appendByName(sites, row, owned[s])
		}
	}
	return sites
}

// appendByName divides a site's row by the names of its live objects. The tracker counts
// what was made by site alone, so released objects go under the site's only name, or none.
func appendByName(sites []report.Site, row report.Site, owned []ownedGroup) []report.Site {
	byName := tally.Groups(owned, func(g ownedGroup) string { return g.name })
	for _, groups := range byName {
		named := row
		named.Name, named.Live = groups[0].name, report.Amount{}
		for _, g := range groups {
			named.Live.Add(g.Count, g.Bytes)
		}
		if named.Name == "" || len(byName) == 1 {
			row = named
			continue
		}
		named.Made = named.Live
		row.Made = report.Amount{Count: row.Made.Count - named.Made.Count, Bytes: row.Made.Bytes - named.Made.Bytes}
		sites = append(sites, named)
	}
	if row.Made.Count > 0 {
		sites = append(sites, row)
	}
	return sites
}
