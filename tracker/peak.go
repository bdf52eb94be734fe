package tracker

import (
	"cmp"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
)

// peakReleases says where the objects of the sites that make up a large peak were released.
// It asks the gone objects that are still remembered, so releases themselves cost nothing more.
func (t *Table) peakReleases(h *timeline.History) []snapshot.Releases {
	if h.Peak.Bytes < snapshot.LargePeak {
		return nil
	}
	counts := map[snapshot.Releases]uint64{}
	for o := range t.objects.all {
		if o.is(gone) && !o.is(unowned) && o.released != 0 && h.AtPeak(o.site).Bytes >= h.Peak.Bytes/16 {
			counts[snapshot.Releases{Site: o.site, CallSite: o.released}]++
		}
	}
	var all []snapshot.Releases
	for releases, count := range counts {
		releases.Count = count
		all = append(all, releases)
	}
	slices.SortFunc(all, func(a, b snapshot.Releases) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Site, b.Site), cmp.Compare(a.CallSite, b.CallSite))
	})
	return all
}
