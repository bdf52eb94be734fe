package analyze

import "slices"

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
