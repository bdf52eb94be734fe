package timeline

import (
	"math/rand/v2"
	"testing"
)

func TestClimb(t *testing.T) {
	ramp := func(at, from, to float64) float64 { return min(1, max(0, (at-from)/(to-from))) }
	climb := func(at float64, _ float64) float64 { return 100 * at }
	for _, c := range []struct {
		name    string
		want    bool
		mib     func(at, when float64) float64 // at runs from 0 to 1; when is a random moment
		objects func(r *Recorder)
	}{
		{"steady climb", true, climb, nil},
		{"climb with temporaries", true, climb, func(r *Recorder) { r.Create(0, 64); r.Change(0, -1, -64) }},
		{"climb after start-up", true, func(at, _ float64) float64 { return 500*ramp(at, 0, 0.2) + 100*at }, nil},
		{
			"climb and a step", true,
			func(at, when float64) float64 { return 100*at + 200*ramp(at, when, when+0.01) }, nil,
		},
		{"a few heavy objects", true, func(at, _ float64) float64 { return 5000 * at }, func(r *Recorder) {
			r.Create(0, 0)
		}},
		{"many light objects", false, climb, func(r *Recorder) {
			for range 100 {
				r.Create(0, 0)
			}
		}},
		{"bytes climb too", false, climb, func(r *Recorder) { r.Change(0, 0, 4<<20) }},
		{"flat", false, func(_, _ float64) float64 { return 0 }, nil},
		{"start-up", false, func(at, when float64) float64 { return 500 * ramp(at, 0, 0.7*when) }, nil},
		{"compilation", false, func(at, when float64) float64 { return 300 * ramp(at, when, when+0.2) }, nil},
		{
			"cltrace's own step, however slow", false,
			func(at, when float64) float64 { return 25 * ramp(at, when/2, 1) }, nil,
		},
		{
			"two steps", false,
			func(at, when float64) float64 { return 90*ramp(at, when, when+0.01) + 90*ramp(at, 0.6, 0.61) }, nil,
		},
	} {
		for seed := range uint64(40) {
			random := rand.New(rand.NewPCG(seed, 4))
			samples, when := 40+random.IntN(40<<(seed%8)), random.Float64()
			pool := Pool(seed % 2)
			var r Recorder
			r.Create(0, 1<<20)
			suspected := false
			for i := range samples {
				if c.objects != nil {
					c.objects(&r)
				}
				memory := Memory{80 << 20, 80 << 20}
				memory[pool] += uint64((c.mib(float64(i)/float64(samples), when) + 2*random.Float64()) * (1 << 20))
				r.Device(memory[Device])
				r.Resident(memory[Resident])
				suspected = suspected || i > samples/2 && r.MayBeClimbing(pool)
			}
			if climb, ok := r.History().Climb(pool); ok != c.want || ok && climb.To < climb.From+minClimb {
				t.Errorf("%s, seed %d: got %+v, %v", c.name, seed, climb, ok)
			}
			if _, ok := r.History().Climb(1 - pool); ok {
				t.Errorf("%s, seed %d: the flat pool climbs", c.name, seed)
			}
			if c.want && !suspected || c.name == "flat" && suspected {
				t.Errorf("%s, seed %d: MayBeClimbing is %v", c.name, seed, suspected)
			}
		}
	}
}

func TestClimbAtAVaryingPace(t *testing.T) {
	for _, c := range []struct {
		name   string
		frames [8]int // for each sample, in each eighth of the run
		lost   [8]int // KiB for each frame
		want   bool
	}{
		{"a busy machine", [8]int{6, 6, 6, 1, 1, 6, 6, 6}, [8]int{512, 512, 512, 512, 512, 512, 512, 512}, true},
		{"two bursts", [8]int{6, 6, 6, 6, 6, 6, 6, 6}, [8]int{512, 512, 512, 64, 64, 512, 512, 512}, false},
		{"a cache that misses ever less", [8]int{64, 32, 32, 16, 8, 4, 2, 1}, [8]int{512, 512, 512, 512, 512, 512, 512, 512}, false},
	} {
		var r Recorder
		resident := uint64(80 << 20)
		for i := range 64 {
			for range c.frames[i/8] {
				r.Create(0, 64)
				r.Change(0, -1, -64)
				resident += uint64(c.lost[i/8]) << 10
			}
			r.Resident(resident)
			r.Time(uint64(50 * i))
		}
		if _, climbs := r.History().Climb(Resident); climbs != c.want {
			t.Errorf("%s: got %v", c.name, climbs)
		}
	}
}

func TestClimbThatMayBeFirstUse(t *testing.T) {
	const miB = 1 << 20
	for _, c := range []struct {
		pool                  Pool
		live, from, to, other uint64 // MiB; other is the level of the other pool
		want                  bool
	}{
		{pool: Device, live: 200, from: 550, to: 750, other: 80, want: true},
		{pool: Device, live: 40000, from: 550, to: 40550, other: 80, want: true},
		{pool: Device, live: 200, from: 750, to: 1400, other: 80},
		{pool: Device, live: 40000, from: 40550, to: 42000, other: 80},
		{pool: Resident, live: 800, from: 100, to: 900, want: true},
		{pool: Resident, live: 800, from: 100, to: 900, other: 1350},
	} {
		var r Recorder
		r.Create(0, c.live*miB)
		for i := range uint64(100) {
			memory := Memory{c.other * miB, c.other * miB}
			memory[c.pool] = (c.from + (c.to-c.from)*i/100) * miB
			r.Device(memory[Device])
			r.Resident(memory[Resident])
		}
		if climb, climbs := r.History().Climb(c.pool); !climbs || climb.MayBeFirstUse != c.want {
			t.Errorf("%+v: got %+v, %v", c, climb, climbs)
		}
	}
}
