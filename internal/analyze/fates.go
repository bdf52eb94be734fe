package analyze

import (
	"math"

	"cltrace/internal/base/tally"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/trail"
	"cltrace/report"
)

const lastUsesKept = 3 // of a leak

// fateDraft gathers a leak's report.Fate.
type fateDraft struct {
	lastUses, repeated, overwrites tally.Of[callKey]
	unused                         uint64
	mappedReleased                 callKey

	// Siblings are looked for in the first process that has the leak.
	process *traced
	made    uint64 // by the site
	latest  uint64 // the position of the last thing done to any of the objects
}

func (b *Analysis) addFate(p *traced, fate *fateDraft, group uint32) {
	leak := &p.Leaks[group]
	latest := leak.Newest
	for _, use := range usesOf(p.LeakUses, group) {
		if last := p.Trails.Last(use.Trail); last.Mark == trail.Overwritten {
			fate.overwrites.Add(b.keyIfAny(p, snapshot.CallSite(last.CallSite)), use.Count)
		}
		switch id := p.Trails.Uses(use.Trail); {
		case id == trail.Unused && use.CallSite == 0:
			fate.unused += use.Count
		case id == trail.Unknown || p.Trails.Last(id).CallSite != uint32(use.CallSite):
			latest = math.MaxUint64 // not known
		default:
			key := b.keyIfAny(p, use.CallSite)
			fate.lastUses.Add(key, use.Count)
			if fate.repeated.Count(key) == 0 &&
				(b.hasRepeated(p, id, key) || p.Sites[leak.Site].Made == 1 && p.repeats(use.CallSite)) {
				fate.repeated.Add(key, 1)
			}
			latest = max(latest, p.Trails.Last(id).Latest)
		}
	}
	if leak.MappedReleased != 0 {
		fate.mappedReleased = b.keyIfAny(p, leak.MappedReleased)
	}
	if fate.process == nil {
		fate.process, fate.made = p, p.Sites[leak.Site].Made
	}
	if fate.process == p {
		fate.latest = max(fate.latest, latest)
	}
}

// hasRepeated reports whether a trail's last use had run before. The turns of an unrolled loop are different call
// sites, and yet one line.
func (b *Analysis) hasRepeated(p *traced, id trail.ID, use callKey) bool {
	last := p.Trails.Last(id)
	for raw := range p.Trails.CallSites(last.Before) {
		if callSite := snapshot.CallSite(raw); raw == last.CallSite ||
			callSite.Call() == use.call && b.stacks.byHash[b.stacks.hash(b.stacks.peek(p, callSite.Stack()))] == use.stack {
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

func (fate *fateDraft) finish(objects uint64) report.Fate {
	out := report.Fate{Unused: fate.unused}
	keys := fate.lastUses.LargestFirst()
	for i, use := range references(&fate.lastUses, keys[:min(len(keys), lastUsesKept)]) {
		out.LastUses = append(out.LastUses, report.LastUse{Reference: use, Repeated: fate.repeated.Count(keys[i]) > 0})
	}
	var overwritten uint64
	for _, key := range fate.overwrites.Keys() {
		overwritten += fate.overwrites.Count(key)
	}
	if overwritten*2 >= objects && overwritten > 0 {
		out.Overwritten = fate.overwrites.LargestFirst()[0].use()
	}
	if use := fate.mappedReleased.use(); use != nil {
		out.Sibling = &report.Sibling{Use: *use, Relation: report.Mapped, Kind: "buffer"}
	}
	return out
}
