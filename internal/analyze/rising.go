package analyze

import (
	"slices"

	"cltrace/internal/cause"
	"cltrace/report"
)

// MarkRising looks for growth that is spread over the many stacks of one cause. The leaks must have been placed.
func (b *Analysis) MarkRising() {
	members := map[cause.Key][]*report.Finding{}
	for _, f := range b.Report.Leaks {
		key := cause.KeyOf(f, b.stacks.numbers)
		members[key] = append(members[key], f)
	}
	keys := map[*report.Finding]*cause.Key{}
	for key, all := range members {
		for _, f := range all {
			if len(all) > 1 {
				keys[f] = &key
			}
		}
	}
	for _, p := range b.processes {
		sites := map[cause.Key][]uint32{}
		for i, id := range p.siteIDs {
			if s := b.sites[id]; p.leakOf(s) != nil && s.growth == nil && keys[p.leakOf(s).Finding] != nil {
				key := *keys[p.leakOf(s).Finding]
				sites[key] = append(sites[key], uint32(i))
			}
		}
		for key, numbers := range sites {
			if p.History == nil {
				break
			}
			if _, grows := p.History.Growth(spreadSample(numbers)); grows {
				for _, f := range members[key] {
					f.Rising = true
				}
			}
		}
	}
}

// spreadSample picks sites evenly from very many, which rise together just as all of them do.
func spreadSample(sites []uint32) []uint32 {
	const most = 2000
	if len(sites) <= most {
		return sites
	}
	sample := make([]uint32, most)
	for i := range sample {
		sample[i] = sites[i*len(sites)/most]
	}
	return sample
}

// markLateLeaks finds the leaks that are not known to have stopped halfway through a process's run,
// as measured by the objects that it made.
func (b *Analysis) markLateLeaks(p *traced) {
	const fewObjects = 32 // in a shorter run there is no telling start-up from work
	h, halfway := p.History, -1
	if h != nil && len(h.Created) > 0 && slices.Max(h.Created) >= fewObjects {
		half := slices.Max(h.Created) / 2
		halfway = slices.IndexFunc(h.Created, func(created uint64) bool { return created > half }) - 1
	}
	for number, id := range p.siteIDs {
		leak := p.leakOf(b.sites[id])
		if leak == nil {
			continue
		}
		if halfway < 0 || p.levelsOf(uint32(number))[halfway].Count < p.Sites[number].Made {
			leak.isLate = true
		}
	}
}
