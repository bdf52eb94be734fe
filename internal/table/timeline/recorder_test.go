package timeline

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"cltrace/internal/trace/wire"
)

func encode(t testing.TB, r *Recorder) []byte {
	var out bytes.Buffer
	w := wire.NewWriter(&out)
	r.Checkpoint(w)
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// randomCall makes one call of any kind. The same seed makes the same call.
func randomCall(r *Recorder, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 2))
	site := uint32(random.IntN(1 + random.IntN(8)))
	switch random.IntN(8) {
	case 0, 1, 2:
		r.Create(site, random.Uint64N(100))
	case 3, 4:
		r.Change(site, int64(random.IntN(5)-3), -random.Int64N(150))
	case 5:
		r.Command()
		r.Launch()
	case 6:
		r.Time(adjust(r.now.millis, random.Int64N(30)-5))
	case 7:
		r.Device(random.Uint64N(1 << 30))
		r.Resident(random.Uint64N(1 << 30))
	}
}

func TestPointsAndPeakAreExact(t *testing.T) {
	for seed := range uint64(20) {
		var r Recorder
		var peak Peak
		var atPeak [8]Level
		truth := map[[2]uint64][8]Level{} // at the first sight of each time and clock
		for call := range 500 * seed {
			randomCall(&r, seed<<32+call)
			var levels [8]Level
			var total Level
			for i := range r.sites {
				levels[i] = r.sites[i].level
				total = Level{total.Count + levels[i].Count, total.Bytes + levels[i].Bytes}
			}
			if total.Bytes > peak.Bytes {
				peak, atPeak = Peak{total, r.now.millis}, levels
			}
			key := [2]uint64{r.now.millis, r.now.created}
			if _, seen := truth[key]; !seen {
				truth[key] = levels
			}
		}
		h := r.History()
		if h.Peak != peak || len(h.Millis) > maxPoints+2 || !slices.IsSorted(h.Millis) {
			t.Fatalf("seed %d: peak %v, want %v; times %v", seed, h.Peak, peak, h.Millis)
		}
		before := slices.Clone(r.sites)
		for call := range uint64(200) {
			randomCall(&r, call) // which must not change the history
		}
		for i := range before {
			want := []Level{{}}
			for point := 1; point < len(h.Millis)-1; point++ {
				want = append(want, truth[[2]uint64{h.Millis[point], h.Created[point]}][i])
			}
			want = append(want, before[i].level)
			levels, levelAtPeak := h.Levels(nil, uint32(i)), h.AtPeak(uint32(i))
			if !slices.Equal(levels, want) || levelAtPeak != atPeak[i] {
				t.Fatalf("seed %d, site %d: got %v and %v, want %v and %v",
					seed, i, levels, levelAtPeak, want, atPeak[i])
			}
		}
	}
}

func TestPeakWithoutBytes(t *testing.T) {
	var r Recorder
	r.Create(0, 0)
	r.Time(7)
	r.Create(1, 0)
	r.Change(0, -1, 0)
	if h := r.History(); h.Peak != (Peak{Level{2, 0}, 7}) || h.AtPeak(0).Count != 1 {
		t.Errorf("got %v, of which site 0 has %v", h.Peak, h.AtPeak(0))
	}
}

func TestPointsAdvanceWithTimeAlone(t *testing.T) {
	var r Recorder
	r.Create(0, 1)
	const end = 1000000
	for ms := uint64(0); ms <= end; ms += 50 {
		r.Time(ms)
	}
	times := r.History().Millis
	for i := 1; i < len(times); i++ {
		if times[i]-times[i-1] > end/25 {
			t.Fatalf("a gap in %v", times)
		}
	}
}

// answers is all that a history tells. Its fields also hold counters that a checkpoint starts afresh.
func answers(h *History) []any {
	all := []any{h.Millis, h.Created, h.Resident, h.Device, h.Launches, h.Peak, h.now, h.samples}
	for site := range uint32(len(h.sites)) {
		all = append(all, h.Levels(nil, site), h.AtPeak(site), h.MostBytes([]uint32{site}), h.site(site).ranges)
	}
	return all
}

func TestResumeIsExact(t *testing.T) {
	for seed := range uint64(10) {
		var straight, resumed Recorder
		for call := range uint64(5000) {
			if call%(1+seed*40) == 0 {
				in := wire.NewReader(encode(t, &resumed))
				resumed.Checkpoint(in)
				if in.Err() != nil {
					t.Fatalf("seed %d, call %d: %v", seed, call, in.Err())
				}
			}
			randomCall(&straight, seed<<32+call)
			randomCall(&resumed, seed<<32+call)
		}
		if !reflect.DeepEqual(answers(straight.History()), answers(resumed.History())) ||
			!bytes.Equal(encode(t, &straight), encode(t, &resumed)) {
			t.Errorf("seed %d: resuming changed the results", seed)
		}
	}
}

func TestDamagedCheckpoints(t *testing.T) {
	var r Recorder
	for call := range uint64(600) {
		randomCall(&r, call)
	}
	whole := encode(t, &r)
	random := rand.New(rand.NewPCG(1, 3))
	for at := range whole {
		in := wire.NewReader(whole[:at])
		r.Checkpoint(in)
		if in.Err() == nil {
			t.Fatalf("accepted the first %d of %d bytes", at, len(whole))
		}
		changed := slices.Clone(whole)
		changed[at] = byte(random.Uint32())
		r.Checkpoint(wire.NewReader(changed))
		for call := range uint64(400) {
			randomCall(&r, call)
		}
		h := r.History()
		h.Growth([]uint32{0, 1})
		h.Climb(Resident)
		r.MayBeClimbing(Device)
		for i := range h.sites {
			levels := h.Levels(nil, uint32(i))
			if len(levels) != len(h.Millis) {
				t.Fatalf("byte %d: %d levels for %d points", at, len(levels), len(h.Millis))
			}
		}
	}
}

// busy changes every site all through a run.
func busy(sites uint32, rounds uint64) *Recorder {
	r := new(Recorder)
	for round := range rounds {
		r.Time(round * 100)
		for site := range sites {
			r.Create(site, 1<<20)
			r.Launch()
		}
	}
	return r
}

func TestMemoryIsBounded(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	r := busy(10000, 130)
	used := heap() - before
	t.Logf("10,000 busy sites: %.1f MiB, and a checkpoint of %d bytes", float64(used)/(1<<20), len(encode(t, r)))
	if used > 18<<20 {
		t.Error("that is too much")
	}
}

func TestQuietSitesStaySmall(t *testing.T) {
	r := busy(1000, 1)
	for ms := range uint64(100000) {
		r.Time(ms)
		r.Create(0, 1)
	}
	size := len(encode(t, r))
	t.Logf("1,000 quiet sites: a checkpoint of %d bytes", size)
	if size > 36000 {
		t.Error("that is too much")
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	r := busy(4, 100000)
	if allocations := testing.AllocsPerRun(1000, func() { cycle(r, 1) }); allocations != 0 {
		t.Errorf("%v allocations per object", allocations)
	}
}

func cycle(r *Recorder, site uint32) {
	r.Time(r.now.created >> 10)
	r.Create(site, 64)
	r.Change(site, -1, -64)
}

func BenchmarkTimeCreateChange(b *testing.B) {
	var r Recorder
	for b.Loop() {
		cycle(&r, uint32(r.now.created%16))
	}
}

func BenchmarkEncode30Sites(b *testing.B) {
	r := busy(30, 10000)
	var out bytes.Buffer
	w := wire.NewWriter(&out)
	for b.Loop() {
		out.Reset()
		r.Checkpoint(w)
		if err := w.Flush(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(out.Len()), "bytes")
}

func BenchmarkGrowth(b *testing.B) {
	p := newProgram(1)
	p.batches(40, func() int { return 500 })
	h := p.History()
	for b.Loop() {
		h.Growth([]uint32{judged, twin})
	}
}
