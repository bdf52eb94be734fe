package scan

import "testing"

// The sample has a mapping of its own, and another follows it.
func TestOnlyAKnownLayoutIsJudged(t *testing.T) {
	const low, mapping = 1 << 30, 1<<20 + pageBytes
	for name, c := range map[string]struct {
		size    uint64
		isKnown bool
	}{
		"glibc 2.36":             {mapping | isMapped, true},
		"glibc 2.43":             {(mapping - headerBytes) | isMapped, true},
		"another size":           {(mapping - 2*headerBytes) | isMapped, false},
		"a size that is too big": {2*mapping | isMapped, false},
		"one that is too small":  {(mapping - 2*pageBytes) | isMapped, false},
	} {
		h := newHeap([]span{{low, low + 4*mapping}})
		s := &survey{area: h.areas[0]}
		s.recognise(low, []uint64{0, c.size, 0, 0})
		s.area.index()
		var facts processFacts
		for i := range facts.Samples {
			facts.Samples[i], facts.SampleBytes[i] = low+headerBytes, 1<<20
		}
		if err := checkLayout(h, facts); (err == nil) != c.isKnown {
			t.Errorf("%s: %v", name, err)
		}
	}
}
