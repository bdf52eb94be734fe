package analyze

import (
	"cmp"

	"cltrace/internal/base/tally"
	"cltrace/report"
)

// listSites is report.Report.Sites.
func (a *Analysis) listSites() (sites []report.Site) {
	listed := listedCauses(a.Report)
	for _, p := range a.processes {
		sites = a.appendSites(sites, p, listed)
	}
	return sites
}

// appendSites lists a process's sites by the names of their live objects. The tracker counts
// what was made by site alone, so released objects go under the site's only name, or none.
func (a *Analysis) appendSites(sites []report.Site, p *traced, listed causeList) []report.Site {
	live, bytes := map[*site]*tally.Of[string]{}, map[*site]map[string]uint64{}
	for _, group := range p.Leaks {
		if s, name := a.site(p, group.Site), cmp.Or(group.Name, group.Kernel); !group.Intended {
			if live[s] == nil {
				live[s], bytes[s] = &tally.Of[string]{}, map[string]uint64{}
			}
			live[s].Add(name, group.Count)
			bytes[s][name] += group.Bytes
		}
	}
	for numbers := range p.EachSite() {
		s := a.site(p, numbers[0])
		row := report.Site{
			Kind: s.kind.String(), Call: s.ID.String(), Process: p.index, Stack: s.Frames, Growing: s.growsIn(p),
		}
		for _, id := range numbers {
			row.Made.Add(p.Sites[id].Made, p.Sites[id].MadeBytes)
		}
		if live[s] != nil {
			row.Leak = s.leaks[p.standing]
			if position, found := listed.of(p, s); found {
				row.Cause = a.Report.Listed[position]
				row.Growing = row.Growing || row.Leak.Rising
			}
			for _, name := range live[s].Keys() {
				amount := report.Amount{Count: live[s].Count(name), Bytes: bytes[s][name]}
				if name == "" || len(live[s].Keys()) == 1 {
					row.Name, row.Live = name, amount
					continue
				}
				named := row
				named.Name, named.Live, named.Made = name, amount, amount
				row.Made = report.Amount{Count: row.Made.Count - amount.Count, Bytes: row.Made.Bytes - amount.Bytes}
				sites = append(sites, named)
			}
		}
		if row.Made.Count > 0 {
			sites = append(sites, row)
		}
	}
	return sites
}
