package scan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSpanWithout(t *testing.T) {
	for _, c := range []struct{ holes, want []span }{
		{nil, []span{{10, 50}}},
		{[]span{{0, 10}, {50, 60}}, []span{{10, 50}}},
		{[]span{{0, 20}, {30, 40}}, []span{{20, 30}, {40, 50}}},
		{[]span{{20, 45}, {25, 30}}, []span{{10, 20}, {45, 50}}},
		{[]span{{0, 60}}, nil},
	} {
		if got := (span{10, 50}).without(c.holes); !slices.Equal(got, c.want) {
			t.Errorf("without %v leaves %v, want %v", c.holes, got, c.want)
		}
	}
}

// Any address leads to the block that a list of the starts gives, and that has the pointers between its bounds.
func TestBlocksAgreeWithAList(t *testing.T) {
	whole := span{1 << 30, 1<<30 + 40*pageBytes}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		inside := func() uint64 { return whole.low + random.Uint64N(whole.size()) }
		h := newHeap([]span{whole})
		im := &image{handles: newHandleSet(Request{})}
		s := &survey{image: im, area: h.areas[0], known: whole.high, filter: addressFilter{low: whole.low}}
		s.filter.add(whole)

		starts := []uint64{whole.low}
		for range 1 << (seed % 12) {
			start := inside() &^ (unitBytes - 1)
			starts = append(starts, start)
			s.area.start(start, mallocBlock)
		}
		slices.Sort(starts)
		starts = append(slices.Compact(starts), whole.high)
		memory := make([]uint64, whole.size()/wordBytes)
		for range 1 << (seed % 17) {
			memory[random.IntN(len(memory))] = inside()
		}
		for at := 0; at < len(memory); at += pageWords {
			s.copyPointers(whole.low+uint64(at)*wordBytes, memory[at:at+pageWords])
		}
		s.area.index()

		for i := range len(starts) - 1 {
			low, high := starts[i], starts[i+1]
			want := slices.Clone(memory[(low-whole.low)/wordBytes : (high-whole.low)/wordBytes])
			want = slices.DeleteFunc(want, func(word uint64) bool { return word == 0 })
			for _, address := range []uint64{low, (low + high) / 2, high - 1} {
				b, found := h.blockAt(address)
				if !found || b.start() != low || !slices.Equal(slices.Concat(slices.Collect(b.runs)...), want) {
					t.Fatalf("seed %d: %#x does not lead to the block from %#x to %#x", seed, address, low, high)
				}
			}
		}
	}
}
