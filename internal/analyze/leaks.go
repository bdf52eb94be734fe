package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"cltrace/internal/analyze/describe"
	"cltrace/internal/analyze/stacks"
	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// standing is what the end of a process says of the objects that it still owned. A site has a leak for each.
type standing uint8

const (
	ranToItsEnd standing = iota
	cutShort
	lostFromSight // so the objects are unconfirmed
	standings
)

func standingOf(p *stacks.Process) standing {
	switch {
	case p.Incomplete != "" || p.Outlived && !p.Running:
		return lostFromSight
	case p.CutShort():
		return cutShort
	}
	return ranToItsEnd
}

// leak is a finding, and what the steps up to FindSiblings need to know of it.
type leak struct {
	*report.Finding
	site *site
	// Siblings are looked for in the first process that has the leak.
	process     *traced
	madeThere   uint64 // by the site
	lastTouched uint64 // the position of the last thing done there to any of the objects
}

// leakGroup is one of a snapshot's Leaks.
type leakGroup struct {
	*snapshot.Leak
	process *traced
	index   uint32
}

func (g leakGroup) uses() []snapshot.LastUse { return usesOf(g.process.LeakUses, g.index) }

// findLeaks gathers the groups that make up each leak.
func (a *Analysis) findLeaks() [][]leakGroup {
	var all []leakGroup
	for _, p := range a.processes {
		for i := range p.Leaks {
			if group := &p.Leaks[i]; group.Intended {
				a.addIntended(group)
			} else {
				a.site(p, group.Site).hasFinding = true
				all = append(all, leakGroup{group, p, uint32(i)})
			}
		}
	}
	type key struct {
		stacks.SiteID
		standing
	}
	return tally.Groups(all, func(g leakGroup) key { return key{g.process.SiteIDs[g.Site], g.process.standing} })
}

// addIntended counts objects that the program marked through cltrace.h as hidden by a rule of their own.
func (a *Analysis) addIntended(group *snapshot.Leak) {
	r, rule := a.Report, "cltrace_intend_leak"
	if group.Reason != "" {
		rule += ": " + group.Reason
	}
	at := slices.IndexFunc(r.Suppressed, func(s report.Suppression) bool { return s.Rule == rule })
	if at < 0 {
		at, r.Suppressed = len(r.Suppressed), append(r.Suppressed, report.Suppression{Rule: rule})
	}
	r.Suppressed[at].Findings++
	r.Suppressed[at].Add(group.Count, group.Bytes)
}

func (a *Analysis) addLeaks(found [][]leakGroup) {
	var all []*report.Finding
	for _, groups := range found {
		l := a.newLeak(groups)
		l.site.leaks[l.process.standing] = l.Finding
		a.leaks, all = append(a.leaks, l), append(all, l.Finding)
	}
	a.addSiteTotals()
	a.addHeld()
	fingerprint(all, nil)
	slices.SortStableFunc(all, compareLeaks)
	for _, f := range all {
		if f.Unconfirmed {
			a.Report.Unconfirmed = append(a.Report.Unconfirmed, f)
		} else {
			a.Report.Leaks = append(a.Report.Leaks, f)
		}
	}
	a.Report.NumberHeld()
	for _, f := range all {
		slices.SortFunc(f.Holds, func(a, b report.Hold) int { return a.Held - b.Held })
	}
}

func (a *Analysis) newLeak(groups []leakGroup) *leak {
	first := groups[0].process
	s := a.sites[first.SiteIDs[groups[0].Site]]
	l := &leak{
		Finding: newFinding(report.ClassLeak, s.kind, s.Call), site: s,
		process: first, madeThere: first.Sites[groups[0].Site].Made,
	}
	l.Leak = &report.Leak{Unconfirmed: first.standing == lostFromSight, Early: first.standing != lostFromSight}
	l.TidyFrames, l.RecursionAt = s.tidyFrames, s.recursionAt

	var kernels, names tally.Of[string]
	var uses, late useTally
	var scopes scopeTally
	for _, g := range groups {
		addShare(l.Finding, g.process, g.Count, g.Bytes)
		l.References += g.References
		switch g.Storage {
		case snapshot.Host:
			l.HostBytes += g.Bytes
		case snapshot.Imported:
			l.ImportedBytes += g.Bytes
		default:
			l.Frees += g.Bytes
		}
		kernels.Add(g.Kernel, g.Count)
		names.Add(g.Name, g.Count)
		uses.add(g.process, g.uses())
		if g.Late != 0 {
			late.Add(g.process.Call(g.Late), g.Count)
		}
		scopes.add(g.process, g.Scopes, report.Amount{Count: g.Count, Bytes: g.Bytes})
		a.addObjects(l, g)
		a.addLeakHolders(l.Finding, g)
	}
	l.Kernels, l.Names = nameCounts(kernels), nameCounts(names)
	l.LastUse, l.LateRelease = uses.commonest(), late.commonest()
	l.Scopes, l.Tests = scopes.lists()
	l.OnePerThread = l.isOnePerThread(groups)
	l.addFate(groups)
	a.addHistory(l, groups)
	a.addScan(l, groups)
	return l
}

// objectsKept is how many objects of a leak are described.
const objectsKept = 5

func (a *Analysis) addObjects(l *leak, g leakGroup) {
	for _, o := range g.Oldest {
		age := seconds(max(g.process.Millis, o.Millis) - o.Millis)
		at := slices.IndexFunc(l.Objects, func(other report.Object) bool { return other.AgeSeconds < age })
		if at < 0 {
			at = len(l.Objects)
		}
		if at == objectsKept {
			return
		}
		// Objects in a row are usually alike, and a map takes more room than the rest of a leak's object.
		details := describe.Object(o, l.site.kind, l.site.ID, g.Kernel)
		if a.lastDetails == nil || !maps.Equal(details, a.lastDetails) {
			a.lastDetails = details
		}
		l.Objects = slices.Insert(l.Objects, at, report.Object{
			Handle: fmt.Sprintf("%#x", o.Handle), PID: g.process.PID, Thread: o.Thread, AgeSeconds: age,
			References: o.References, Bytes: o.Bytes, Name: g.Name, Details: a.lastDetails,
		})
		l.Objects = l.Objects[:min(len(l.Objects), objectsKept)]
	}
}

// nameCounts lists the commonest first, and leaves out the objects that have no name.
func nameCounts(names tally.Of[string]) (list []report.NameCount) {
	for _, name := range names.LargestFirst() {
		if name != "" {
			list = append(list, report.NameCount{Name: name, Count: names.Count(name)})
		}
	}
	return list
}

// isOnePerThread is false for a leak with one object in each process, of which it would say nothing.
func (l *leak) isOnePerThread(groups []leakGroup) bool {
	ended := map[[2]uint64]bool{}
	for _, g := range groups {
		for _, thread := range g.process.EndedThreads[g.index] {
			ended[[2]uint64{uint64(g.process.index), thread}] = true
		}
	}
	return uint64(len(ended)) == l.Count && len(ended) > len(l.Shares)
}

// addSiteTotals tells each leak what its site did in all processes, also in those where it leaks nothing.
func (a *Analysis) addSiteTotals() {
	for _, p := range a.processes {
		halfway := p.halfway()
		for i, raw := range p.Sites {
			s := a.sites[p.SiteIDs[i]]
			if s == nil {
				continue
			}
			for _, l := range s.leaks {
				if l != nil {
					l.Made, l.Released = l.Made+raw.Made, l.Released+raw.Released
				}
			}
			if l := s.leaks[p.standing]; l != nil && (halfway < 0 || p.levelsOf(uint32(i))[halfway].Count < raw.Made) {
				l.Early = false
			}
		}
	}
}

// halfway is the last point of the history by which no more than half of the objects had been made, or -1.
func (p *traced) halfway() int {
	const fewObjects = 32 // in a shorter run there is no telling start-up from work
	if p.History == nil || len(p.History.Created) == 0 || slices.Max(p.History.Created) < fewObjects {
		return -1
	}
	half := slices.Max(p.History.Created) / 2
	return slices.IndexFunc(p.History.Created, func(created uint64) bool { return created > half }) - 1
}

// compareLeaks puts first the leak whose fix would free the most bytes.
func compareLeaks(a, b *report.Finding) int {
	order := cmp.Or(
		cmp.Compare(b.Frees, a.Frees),
		cmp.Compare(b.Bytes+b.HeldBytes(), a.Bytes+a.HeldBytes()),
		cmp.Compare(b.Count, a.Count),
	)
	if order != 0 {
		return order
	}
	return cmp.Or(frames.CompareStacks(a.Stack, b.Stack), cmp.Compare(a.Kind, b.Kind))
}
