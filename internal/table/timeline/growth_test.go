package timeline

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var seeds = flag.Int("seeds", 100, "programs to generate for each shape")

// The sites of a generated program.
const (
	judged = iota
	twin   // another stack of the same source line
	other
)

// program makes the calls of a synthetic run.
type program struct {
	Recorder
	*rand.Rand
	twins bool
	live  []SiteLevel   // each judged object
	churn int           // temporaries that other sites make per step
	size  func() uint64 // of the next judged object
}

func newProgram(seed int) *program {
	p := &program{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
	p.twins, p.churn = p.IntN(4) == 0, p.IntN(4)
	p.size = func() uint64 { return 64 }
	return p
}

// between is uniform over orders of magnitude.
func (p *program) between(low, high int) int {
	return int(float64(low) * math.Pow(float64(high+1)/float64(low), p.Float64()))
}

func (p *program) percent(n, low, high int) int { return n * (low + p.IntN(high-low+1)) / 100 }

func (p *program) keep(n int) {
	for range n {
		site := uint32(judged)
		if p.twins && len(p.live)%2 == 1 {
			site = twin
		}
		size := p.size()
		p.Create(site, size)
		p.live = append(p.live, SiteLevel{site, Level{1, size}})
	}
}

func (p *program) dropTo(n int) {
	for ; len(p.live) > n; p.live = p.live[:len(p.live)-1] {
		p.drop(p.live[len(p.live)-1])
	}
}

func (p *program) drop(object SiteLevel) {
	p.Change(object.Site, -1, -int64(object.Bytes))
	p.Release()
}

// replaceOldest makes an object of a given size before it drops the oldest, as `x = new(size)` does.
func (p *program) replaceOldest(size int) {
	p.size = func() uint64 { return uint64(size) }
	p.keep(1)
	p.drop(p.live[0])
	p.live = p.live[1:]
}

func (p *program) temporary() {
	p.keep(1)
	p.dropTo(len(p.live) - 1)
}

func (p *program) elsewhere(n int) {
	for range n {
		p.Create(other, 8)
		p.Change(other, -1, -8)
	}
}

func (p *program) loop(steps int, body func(step int)) {
	for step := range steps {
		body(step)
		p.elsewhere(p.churn)
		p.compute(1)
	}
}

func (p *program) compute(launches int) {
	for range launches {
		p.Command()
		p.Launch()
	}
}

func (p *program) copies(n int) {
	for range n {
		p.Command()
	}
}

func (p *program) hoard(steps int) { p.loop(steps, func(int) { p.keep(1) }) }

func (p *program) batches(count int, size func() int) {
	for range count {
		base := len(p.live)
		p.hoard(size())
		p.dropTo(base)
	}
}

// finish is a kill, or a teardown that frees everything and may create a little.
func (p *program) finish() {
	switch p.IntN(3) {
	case 0:
		p.dropTo(0)
	case 1:
		p.elsewhere(p.IntN(6))
		p.dropTo(0)
		p.elsewhere(p.IntN(6))
	}
}

func (p *program) grows() bool {
	_, grows := p.History().Growth([]uint32{judged, twin})
	return grows
}

func (p *program) sawtooth(teeth int) {
	height, kept := p.between(5, 500), p.between(max(1, 30/teeth+1), 20)
	for range teeth {
		p.batches(1, func() int { return height })
		p.keep(kept)
	}
}

func TestGrowthRates(t *testing.T) {
	t.Run("tuned", func(t *testing.T) { measureRates(t, tunedShapes) })
	t.Run("held out", func(t *testing.T) { measureRates(t, heldOutShapes) })
	t.Run("bytes", func(t *testing.T) { measureRates(t, byteShapes) })
	t.Run("large objects", func(t *testing.T) {
		measureRates(t, withLargeObjects(slices.Concat(tunedShapes, heldOutShapes)))
	})
}

func measureRates(t *testing.T, shapes []shape) {
	wrongs, runs := map[bool]int{}, map[bool]int{}
	for _, shape := range shapes {
		var wrong []int
		for seed := range *seeds {
			p := newProgram(seed)
			shape.run(p)
			p.finish()
			if p.grows() != shape.grows {
				wrong = append(wrong, seed)
			}
		}
		t.Logf("%-48s growth: %-5v wrong: %d of %d", shape.name, shape.grows, len(wrong), *seeds)
		if float64(len(wrong)) > shape.wrong*float64(*seeds) {
			t.Errorf("%s: wrong verdicts for seeds %v", shape.name, wrong)
		}
		wrongs[shape.grows] += len(wrong)
		runs[shape.grows] += *seeds
	}
	t.Logf("false alarms: %d of %d; misses: %d of %d", wrongs[false], runs[false], wrongs[true], runs[true])
}

func TestTrend(t *testing.T) {
	p := newProgram(0)
	p.churn, p.twins = 3, true
	p.elsewhere(5000)
	p.loop(1000, func(step int) {
		p.Time(60000 + 10*uint64(step))
		p.keep(2)
	})
	p.dropTo(0)
	trend, grows := p.History().Growth([]uint32{judged, twin, 99})
	if !grows || len(trend.Sites) != 2 || p.History().Highest(twin) != (Level{1000, 1000 * 64}) ||
		math.Abs(trend.PerSecond-200) > 10 || math.Abs(trend.PerLaunch-2) > 0.1 {
		t.Errorf("got %+v, %v; want 1000 objects at each of two sites, at 200 a second and 2 a launch", trend, grows)
	}
}

func TestOnlyLoadingIsNotAmidWork(t *testing.T) {
	for name, step := range map[string]func(*program){
		"loading":   func(p *program) { p.copies(1) },
		"launching": func(p *program) { p.compute(1) },
		"releasing": (*program).temporary,
	} {
		p := newProgram(0)
		for range 500 {
			p.keep(1)
			step(p)
		}
		if trend, grows := p.History().Growth([]uint32{judged, twin}); !grows || trend.AmidWork != (name != "loading") {
			t.Errorf("%s: %+v, %v", name, trend, grows)
		}
	}
}

func TestTrendHasOnlyTheSitesThatGained(t *testing.T) {
	const weights, temporaries, firstHoard, secondHoard = 0, 1, 2, 3
	var r Recorder
	for range 5 {
		r.Create(weights, 1)
	}
	for step := range uint32(400) {
		r.Create(temporaries, 1)
		r.Create(firstHoard+step%2, 1)
		r.Change(temporaries, -1, -1)
	}
	trend, _ := r.History().Growth([]uint32{weights, temporaries, firstHoard, secondHoard})
	if !slices.Equal(trend.Sites, []uint32{firstHoard, secondHoard}) {
		t.Errorf("the sites are %v", trend.Sites)
	}
}

func TestGrowthJudgesTheSum(t *testing.T) {
	var r Recorder
	var sites []uint32
	for site := range uint32(100) {
		r.Create(site, 1)
		sites = append(sites, site)
	}
	if _, grows := r.History().Growth(sites); !grows {
		t.Error("100 stacks with an object each do not grow together")
	}
	for range 100 {
		r.Create(100, 1)
		r.Change(sites[0], -1, -1)
		sites = append(sites[1:], sites[0])
	}
	if _, grows := r.History().Growth(append(sites, 100)); grows {
		t.Error("objects that only move from one stack to another grow")
	}
}

func TestVerdictIgnoresSpeed(t *testing.T) {
	for seed := range 40 {
		var verdicts [2]bool
		for slow := range verdicts {
			p := newProgram(seed)
			steps := p.between(20, 400)
			size := p.percent(steps, 70, 100)
			p.loop(steps, func(step int) {
				p.Time(uint64(slow * step * step))
				p.dropTo(size)
				p.keep(1)
			})
			verdicts[slow] = p.grows()
		}
		if verdicts[0] != verdicts[1] {
			t.Errorf("seed %d: the verdict depends on time", seed)
		}
	}
}

func TestOnlyTheHoardGrowsAmongOtherSites(t *testing.T) {
	const weights, cache, batch, hoard = 0, 1, 2, 3
	var r Recorder
	for range 2000 {
		r.Create(weights, 64)
	}
	for i := range 20000 {
		if i >= 256 {
			r.Change(cache, -1, -64)
		}
		r.Create(cache, 64)
		r.Create(hoard, 0)
		r.Create(batch, 64)
		if i%500 == 499 {
			r.Change(batch, -500, -500*64)
		}
	}
	r.Change(hoard, -20000, 0)
	for site := range uint32(4) {
		if _, grows := r.History().Growth([]uint32{site}); grows != (site == hoard) {
			t.Errorf("site %d: growth is %v", site, grows)
		}
	}
}
