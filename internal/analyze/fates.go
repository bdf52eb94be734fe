package analyze

import (
	"math"
	"slices"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/base/tally"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/trail"
	"cltrace/report"
)

const lastUsesKept = 3 // of a leak

// addFate finds what was last done with a leak's objects.
func (l *leak) addFate(groups []leakGroup) {
	var lastUses, overwrites tally.Of[stacks.Call]
	var overwritten uint64
	isRepeated := map[stacks.Call]bool{}
	for _, g := range groups {
		p, latest := g.process, g.Newest
		for _, use := range g.uses() {
			if last := p.Trails.Last(use.Trail); last.Mark == trail.Overwritten {
				overwrites.Add(p.Call(snapshot.CallSite(last.CallSite)), use.Count)
				overwritten += use.Count
			}
			switch id := p.Trails.Uses(use.Trail); {
			case id == trail.Unused && use.CallSite == 0:
				l.Fate.Unused += use.Count
			case id == trail.Unknown || p.Trails.Last(id).CallSite != uint32(use.CallSite):
				latest = math.MaxUint64 // not known
			default:
				call := p.Call(use.CallSite)
				lastUses.Add(call, use.Count)
				isRepeated[call] = isRepeated[call] || p.hasRepeated(id, call) ||
					p.Sites[g.Site].Made == 1 && p.repeats(use.CallSite)
				latest = max(latest, p.Trails.Last(id).Latest)
			}
		}
		if l.LastUse != nil && slices.ContainsFunc(g.Oldest, func(o snapshot.Object) bool { return o.Pending }) {
			l.Fate.NeverSet = true
		}
		if p == l.process {
			l.lastTouched = max(l.lastTouched, latest)
		}
		if release := p.UseIfAny(g.MappedReleased); release != nil {
			l.Fate.Sibling = &report.Sibling{Use: *release, Relation: report.Mapped, Kind: "buffer"}
		}
	}
	commonest := lastUses.LargestFirst()
	for _, call := range commonest[:min(len(commonest), lastUsesKept)] {
		l.Fate.LastUses = append(l.Fate.LastUses,
			report.LastUse{Reference: call.Reference(lastUses.Count(call)), Repeated: isRepeated[call]})
	}
	if overwritten > 0 && overwritten*2 >= l.Count {
		l.Fate.Overwritten = new(overwrites.LargestFirst()[0].Use())
	}
}

// hasRepeated reports whether a trail's last use had run before. The turns of an unrolled loop are different call
// sites, and yet one line.
func (p *traced) hasRepeated(id trail.ID, use stacks.Call) bool {
	for raw := range p.Trails.CallSites(p.Trails.Last(id).Before) {
		if earlier := snapshot.CallSite(raw); earlier.Call() == use.ID && p.Call(earlier) == use {
			return true
		}
	}
	return false
}

// repeats reports whether a call site is known to have run more than once, for any object. A release after it would
// too, which is once too often for an object that was made only once.
func (p *traced) repeats(callSite snapshot.CallSite) bool {
	if p.repeating == nil {
		p.repeating = map[snapshot.CallSite]bool{}
		for _, step := range p.Trails {
			if step.Mark == trail.Again {
				p.repeating[snapshot.CallSite(step.CallSite)] = true
			}
		}
	}
	return p.repeating[callSite]
}
