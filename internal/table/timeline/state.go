package timeline

import (
	"cmp"
	"slices"
)

// State is what was live at one moment.
type State struct {
	Millis  uint64
	Live    Level
	Memory  Memory
	Largest []SiteLevel // a few sites, largest first
}

// SiteLevel is the live objects of one site.
type SiteLevel struct {
	Site uint32
	Level
}

// State returns what is live now. It takes time in proportion to the number of sites.
func (r *Recorder) State() State {
	const sitesKept = 64 // one cause may have many
	largerFirst := func(a, b SiteLevel) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Site, b.Site))
	}
	var largest []SiteLevel
	for i := range r.sites {
		if next := (SiteLevel{uint32(i), r.sites[i].level}); next.Level != (Level{}) {
			at, _ := slices.BinarySearchFunc(largest, next, largerFirst)
			largest = slices.Insert(largest, at, next)
			largest = largest[:min(len(largest), sitesKept)]
		}
	}
	return State{r.now.millis, r.total, r.samples.latest, largest}
}
