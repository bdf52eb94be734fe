package analyze

import (
	"iter"

	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// siteID names a site: raw stacks that symbolize alike are one, in whichever process.
// It is all that is kept of a site with nothing to report, and there may be a million of those.
type siteID struct {
	stack uint64 // see stackSet.hash
	kind  calls.Kind
	call  calls.ID
}

type site struct {
	kind           calls.Kind
	call           calls.ID
	stack          *stack
	made, released uint64
	tidyFrames     int  // see Finding.TidyFrames
	recursionAt    *int // see Finding.RecursionAt
	// These are nil until the site has a finding of that sort.
	leak, unconfirmed *leakDraft
	cutShort          *leakDraft // what processes that were cut short still owned
	growth            *growthDraft
	held              *report.Held
}

// hasFinding may be asked of a nil site, which no step has had a reason to make.
func (s *site) hasFinding() bool {
	return s != nil && (s.leak != nil || s.cutShort != nil || s.unconfirmed != nil || s.growth != nil)
}

func (b *Analysis) identifySites(p *traced) {
	p.siteIDs = make([]siteID, len(p.Sites))
	for i, raw := range p.Sites {
		p.siteIDs[i] = siteID{b.stacks.hash(b.stacks.peek(p, raw.Stack())), raw.Kind, raw.Call()}
	}
}

// site returns the site that a process's tracker knows by a number.
func (b *Analysis) site(p *traced, number uint32) *site {
	id, stack := p.siteIDs[number], b.stacks.of(p, p.Sites[number].Stack())
	if b.sites[id] == nil {
		b.sites[id] = &site{kind: id.kind, call: id.call, stack: stack}
	}
	return b.sites[id]
}

func (b *Analysis) addSiteTotals() {
	for _, p := range b.processes {
		for i, raw := range p.Sites {
			if s := b.sites[p.siteIDs[i]]; s != nil {
				s.made += raw.Made
				s.released += raw.Released
			}
		}
	}
}

// eachSite gives the tracker's numbers for each site of the process, in order of first use.
// The slice lasts only for one turn of the loop.
func (p *traced) eachSite() iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		// Link each number to the next of the same site. 0 is never a next one.
		next, isLater := make([]uint32, len(p.siteIDs)), make([]bool, len(p.siteIDs))
		latest := make(map[siteID]uint32, len(p.siteIDs))
		for i, id := range p.siteIDs {
			if before, known := latest[id]; known {
				next[before], isLater[i] = uint32(i), true
			}
			latest[id] = uint32(i)
		}
		var numbers []uint32
		for first := range p.siteIDs {
			if isLater[first] {
				continue
			}
			numbers = append(numbers[:0], uint32(first))
			for i := next[first]; i != 0; i = next[i] {
				numbers = append(numbers, i)
			}
			if !yield(numbers) {
				return
			}
		}
	}
}
