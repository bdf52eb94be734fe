package timeline

import (
	"math"
	"slices"
)

// The least that a rise must gain. Fewer objects are a handful.
const (
	MinRise      = 16
	MinBytesRise = MinRise * smallestUnit
)

// The thresholds of the rule. docs/architecture.md explains each.
const (
	minWindows   = 4
	teardown     = 16 // objects that may be created after any rise
	tailShare    = 1.0 / 4
	plateauShare = 1.0 / 8
	runShare     = 1.0 / 4
	loopShare    = 1.0 / 16
	slowest      = 0.7 // the second half's gain over the first's
	overFalls    = 4

	// In bytes, the rule counts units instead of objects. A rise must have more steps, because one object can be
	// many units.
	smallestUnit   = 1 << 20
	mostUnits      = 256
	minByteWindows = 8
)

// Trend describes a rise.
type Trend struct {
	// Sites are those of the judged ones that gained during the rise.
	Sites []uint32
	// InBytes says that the objects became larger, or are too few for their number to have been judged.
	InBytes bool
	// AmidWork says that the program went on launching or releasing, and was not only loading.
	AmidWork bool
	// Objects gained during the rise. A rate is 0 if no time passed or nothing was launched, and for a rise in bytes.
	PerSecond, PerLaunch float64
}

// Growth says whether the summed live count of sites, or else their bytes, keep rising through the run.
func (h *History) Growth(sites []uint32) (Trend, bool) {
	sample := spreadSample(sites)
	bytes := h.profiles(sample)
	for _, p := range []*profile{bytes.counts, bytes} {
		if r := p.findRise(); r != nil {
			t := r.trend(float64(len(sites)) / float64(len(sample)))
			if t.Sites = sites; len(sites) > 1 {
				t.Sites = h.gainers(sites, r)
			}
			return t, true
		}
	}
	return Trend{}, false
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

// gainers returns the sites that have a part in a rise. Those of its first window may belong to the start-up instead,
// unless each step has had a site of its own, and they are no larger.
func (h *History) gainers(sites []uint32, r *rise) (gainers []uint32) {
	floors, largest := map[uint32]uint64{}, uint64(0)
	for _, number := range sites {
		p := h.profiles([]uint32{number})
		if r.counts == nil {
			p = p.counts
		}
		for _, s := range p.sites {
			if floor := r.lastFloor(s); r.gainOf(s) > 0 {
				gainers, largest = append(gainers, number), max(largest, floor)
			} else if floor > 0 && s.spans[0].created >= r.start() {
				floors[number] = floor
			}
		}
	}
	if len(gainers) < MinRise {
		return gainers
	}
	for _, number := range sites {
		if floor := floors[number]; floor > 0 && floor <= largest {
			gainers = append(gainers, number)
		}
	}
	return gainers
}

func (p *profile) findRise() *rise {
	if p.ceiling() < MinRise {
		return nil
	}
	var shift uint64
	for p.now.created>>shift >= maxSpans {
		shift++
	}
	// Look at the whole run, then ever more closely at its end.
	for ; ; shift-- {
		g := p.grid(shift)
		if r := p.longestRise(g); r != nil {
			return r
		}
		if shift == 0 || g.clock(0) >= p.born && shift <= p.shift {
			return nil
		}
	}
}

// rise is a stretch of a grid, cut into equal windows whose floors never fall.
// The floor of a window is its lowest count, which batches and temporaries don't raise.
type rise struct {
	*profile
	grid     *grid
	from, to int       // cells
	floors   []float64 // latest first
}

func (p *profile) longestRise(g *grid) *rise {
	var best *rise
	var floors []float64
	for size := 1; size*minWindows <= len(g.low); size++ {
		for to := len(g.low); to >= size*minWindows; to-- {
			floors = floors[:0]
			for from := to - size; from >= 0; from -= size {
				floor := slices.Min(g.low[from : from+size])
				if len(floors) > 0 && floor > floors[len(floors)-1] {
					break
				}
				floors = append(floors, floor)
				r := rise{p, g, from, to, floors}
				if (best == nil || to-from > best.to-best.from) && r.isGrowth() {
					best = &rise{p, g, from, to, slices.Clone(floors)}
				}
			}
		}
		if best != nil {
			break // wider windows would only blur it
		}
	}
	return best
}

func (r *rise) isGrowth() bool {
	return len(r.floors) >= minWindows && r.gain() >= MinRise && r.trimmed() &&
		r.lasts() && r.steady() && (r.counts == nil || r.isBeyondCounts()) &&
		!r.levelsOff() && r.coversRun() && !r.isBatch() && !r.startsOver() && r.keepsUpWithWork()
}

// isBeyondCounts is asked of a rise in bytes. One that has many objects has been judged by their number already,
// and a second try would only add false alarms. A few that are only loaded are weights. If none is owned, the bytes
// are those of released objects, and what holds them is to blame.
func (r *rise) isBeyondCounts() bool {
	isOwned := func(s siteSpans) bool { return s.floor((r.start()+r.end())/2, r.end()) > 0 }
	return len(r.floors) >= minByteWindows && r.length() >= runShare*float64(r.now.created) &&
		r.gainOf(r.counts.sites...) < MinRise && r.isAmidWork() && slices.ContainsFunc(r.counts.sites, isOwned)
}

// gainOf is how much the floors of some sites rose from the second window to the last. The first may have
// the end of the start-up.
func (r *rise) gainOf(sites ...siteSpans) (gain float64) {
	for _, s := range sites {
		gain += float64(r.lastFloor(s)) - float64(s.floor(r.start()+r.window(), r.start()+2*r.window()))
	}
	return gain
}

func (r *rise) lastFloor(s siteSpans) uint64 {
	return s.floor(r.grid.clock(r.to)-r.window(), r.grid.clock(r.to))
}

func (r *rise) window() uint64 { return (r.grid.clock(r.to) - r.start()) / uint64(len(r.floors)) }

func (r *rise) start() uint64   { return r.grid.clock(r.from) }
func (r *rise) end() uint64     { return min(r.grid.clock(r.to), r.now.created) }
func (r *rise) length() float64 { return float64(r.end() - r.start()) }
func (r *rise) gain() float64   { return r.floors[0] - r.floors[len(r.floors)-1] }

// slope is the gain for each object that the process creates.
func (r *rise) slope() float64 {
	windows := float64(len(r.floors))
	return r.gain() / (windows - 1) * windows / float64(r.grid.clock(r.to)-r.start())
}

// trimmed says that neither end is flat, which would overstate the rise's length.
func (r *rise) trimmed() bool {
	oldest := len(r.floors) - 1
	return r.floors[0] > r.floors[1] && r.floors[oldest-1] > r.floors[oldest]
}

// lasts says that the rise ends in the second half, and that little comes after it.
func (r *rise) lasts() bool {
	tail := r.now.created - r.end()
	return tail < r.end() && float64(tail) <= tailShare*r.length()+teardown
}

// steady says that the gain is spread over the windows, unlike a step or a lucky
// random walk. It is a t-test of the windows' gains, stricter when they are few.
func (r *rise) steady() bool {
	steps := float64(len(r.floors) - 1)
	mean := r.gain() / steps
	var squares float64
	for i := range len(r.floors) - 1 {
		off := r.floors[i] - r.floors[i+1] - mean
		squares += off * off
	}
	return mean >= (3.5+150/(steps*steps))*math.Sqrt(squares/(steps-1)/steps)
}

// levelsOff recognizes a cache or a pool that is filling up: the count stays at
// its highest for a while, or rises ever more slowly.
func (r *rise) levelsOff() bool {
	highs := r.grid.high[r.from:]
	highest := slices.Max(highs)
	first, last := slices.Index(highs, highest), len(highs)-1
	for highs[last] != highest {
		last--
	}
	plateau := float64(uint64(last-first) << r.grid.shift)
	if plateau > plateauShare*r.length()+teardown && plateau*r.slope() >= MinRise/2 {
		return true
	}
	oldest := len(r.floors) - 1
	early, late := r.floors[oldest-oldest/2]-r.floors[oldest], r.floors[0]-r.floors[oldest/2]
	if late < slowest*early {
		return true
	}
	// The end of a curve looks straight, so a late rise must be large beside what came before it.
	return r.length() < float64(r.now.created-r.born)/2 && r.gain() < r.floors[oldest]/2
}

// coversRun tells the program's loop from a late step, by its share of the work.
func (r *rise) coversRun() bool {
	first, last := r.within(r.start(), r.end())
	share := float64(last.created-first.created) / float64(r.now.created)
	if during := r.mark(last).since(r.mark(first)); during.work <= fewLaunches {
		// The rise lies outside the program's work, so that work counts against it.
		whole := r.mark(r.now)
		share = during.created / (whole.created + whole.work)
	}
	launches := last.launches - first.launches
	amidOtherWork := r.slope() < 0.6 || float64(launches) >= r.gain()/2
	return share >= runShare || share >= loopShare && amidOtherWork ||
		launches >= MinRise && launches > r.now.launches/2
}

// isBatch says that the site has given back a like number of objects before.
// Falls that go on during a long rise are a sawtooth on top of it instead.
func (r *rise) isBatch() bool {
	second := r.grid.clock(r.from + (r.to-r.from)/len(r.floors) + 1) // just inside the second window
	before := r.fall(0, second)
	if r.gain() > overFalls*before {
		return false
	}
	share := r.length() / float64(r.end()-min(r.born, r.start()))
	sawtooth := r.fall(second, r.grid.clock(r.to-1)) >= before/2
	return share < 7.0/8 && (share < 1.0/2 || !sawtooth)
}

// startsOver says that the site gives up the gain and then fills again, which a teardown doesn't.
func (r *rise) startsOver() bool {
	lowest := r.floors[0]
	for cell := r.to; cell < len(r.grid.low); cell++ {
		if lowest < r.floors[0]-r.gain()/2 && r.grid.high[cell] >= lowest+MinRise/2 {
			return true
		}
		lowest = min(lowest, r.grid.low[cell])
	}
	return false
}

// trend takes how many sites there are for each that was judged.
func (r *rise) trend(scale float64) Trend {
	t := Trend{InBytes: r.counts != nil, AmidWork: r.isAmidWork()}
	if t.InBytes {
		return t
	}
	first, last := r.within(r.start(), r.end())
	gain := scale * r.slope() * float64(last.created-first.created)
	if last.millis > first.millis {
		t.PerSecond = gain * 1000 / float64(last.millis-first.millis)
	}
	if last.launches > first.launches {
		t.PerLaunch = gain / float64(last.launches-first.launches)
	}
	return t
}
