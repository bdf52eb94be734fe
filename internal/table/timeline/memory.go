package timeline

import "slices"

// The thresholds of the rule for memory. docs/architecture.md explains each.
const (
	maxSamples   = 64
	minSamples   = 32
	climbWindows = 6
	minClimb     = 32 << 20 // more than cltrace itself ever adds
	flatObjects  = 16
	heavyObject  = 64 << 10 // bytes; a context or a program costs more, and an event far less

	mostBesideObjects = 1 << 30 // bytes in a pool that are taken not to be those of objects
)

// Pool is a sort of memory that is sampled.
type Pool int

// The pools.
const (
	Resident Pool = iota // the process's private pages on the host
	Device               // what the device's driver charges to the process
	Pools
)

// Memory is the bytes in use in each pool.
type Memory [Pools]uint64

// sample is the lowest memory and the lowest level seen during one cell.
type sample struct {
	memory Memory
	Level
}

func (s sample) lowest(t sample) sample {
	for pool := range Pools {
		s.memory[pool] = min(s.memory[pool], t.memory[pool])
	}
	s.Level = Level{min(s.Count, t.Count), min(s.Bytes, t.Bytes)}
	return s
}

// samples keeps samples in cells of 1<<shift. They come at a steady pace while the
// program is busy, so their number is a clock that leaves idle time out.
type samples struct {
	latest       Memory
	taken, shift uint64
	cells        []sample
}

// add takes a sample of the latest memory.
func (m *samples) add(total Level) {
	if m.taken>>m.shift == maxSamples {
		for i := range maxSamples / 2 {
			m.cells[i] = m.cells[2*i].lowest(m.cells[2*i+1])
		}
		m.cells = m.cells[:maxSamples/2]
		m.shift++
	}
	next := sample{m.latest, total}
	if cell := int(m.taken >> m.shift); cell < len(m.cells) {
		m.cells[cell] = m.cells[cell].lowest(next)
	} else {
		m.cells = append(m.cells, next)
	}
	m.taken++
}

// complete returns a copy of the cells that have all their samples.
func (m *samples) complete() []sample { return append([]sample(nil), m.cells[:m.taken>>m.shift]...) }

// Climb is a steady rise of memory that the sizes of the live objects do not explain.
type Climb struct {
	From, To uint64 // bytes
	Objects  uint64 // how many more were live in its second half than in its first
	// MayBeFirstUse says that the live objects are large enough to account for it,
	// if the driver gives each its memory only when a command first uses it.
	MayBeFirstUse bool
}

// Climb says whether the memory of a pool keeps climbing, while live objects stay
// flat or are few beside it.
func (h *History) Climb(pool Pool) (Climb, bool) {
	if len(h.samples) < minSamples {
		return Climb{}, false
	}
	used := h.medians(func(s sample) uint64 { return s.memory[pool] })
	var gains []uint64
	for i := 1; i < climbWindows; i++ {
		if used[i] <= used[i-1] {
			return Climb{}, false
		}
		gains = append(gains, used[i]-used[i-1])
	}
	from, to := used[0], used[climbWindows-1]
	// The largest gain may be a one-off, such as a compilation.
	rise := to - from - slices.Max(gains)
	steady := rise >= minClimb && (isEven(gains) || h.isEvenByObjects(pool, used, gains))
	liveBytes := h.medians(func(s sample) uint64 { return s.Bytes })
	objects := Level{Count: gain(h.medians(func(s sample) uint64 { return s.Count })), Bytes: gain(liveBytes)}
	if !steady || explains(objects, rise) {
		return Climb{}, false
	}
	objectsAreInPool := pool == Device || h.samples[len(h.samples)-1].memory[Device] == 0
	live := slices.Min(liveBytes)
	// Beside the objects there is what came before the climb, and allocators may waste as much as they hand out.
	mayBeFirstUse := objectsAreInPool && to <= live+min(from+live, mostBesideObjects)
	return Climb{From: from, To: to, Objects: objects.Count, MayBeFirstUse: mayBeFirstUse}, true
}

// isEven says that no gain is under half the mean of all but the largest.
func isEven(gains []uint64) bool {
	var sum uint64
	for _, gain := range gains {
		sum += gain
	}
	return slices.Min(gains) >= (sum-slices.Max(gains))/uint64(len(gains)-1)/2
}

// isEvenByObjects is for a program whose pace varies, as on a busy machine. It divides each gain by the objects that
// were created while the pool rose from one level to the next. Gains that only ever fall are those of a cache.
func (h *History) isEvenByObjects(pool Pool, levels, gains []uint64) bool {
	charted := [Pools][]uint64{h.Resident, h.Device}[pool]
	createdAt := func(level uint64) uint64 {
		at := slices.IndexFunc(charted, func(bytes uint64) bool { return bytes >= level })
		if at < 0 {
			return h.now.created
		}
		return h.Created[at]
	}
	var perObject []uint64
	onlyFalls := true
	for i, gain := range gains {
		objects := createdAt(levels[i+1]) - createdAt(levels[i])
		if objects == 0 {
			return false
		}
		perObject = append(perObject, gain/objects)
		onlyFalls = onlyFalls && (i == 0 || gain < gains[i-1])
	}
	return !onlyFalls && isEven(perObject)
}

// explains says that a gain of live objects accounts for a rise of memory, by their sizes or by their number.
func explains(objects Level, rise uint64) bool {
	return objects.Bytes >= rise/4 || objects.Count >= flatObjects && objects.Count > rise/heavyObject
}

// medians splits the last three quarters of the run into windows, and returns the median of each.
func (h *History) medians(value func(sample) uint64) []uint64 {
	size := len(h.samples) * 3 / 4 / climbWindows
	var medians []uint64
	for window := range slices.Chunk(h.samples[len(h.samples)-size*climbWindows:], size) {
		values := make([]uint64, size)
		for i, s := range window {
			values[i] = value(s)
		}
		slices.Sort(values)
		medians = append(medians, values[size/2])
	}
	return medians
}

// gain is how far the second half of values stays above the lowest of the first.
// Batches come back down in both halves, so they gain nothing.
func gain(values []uint64) uint64 {
	return excess(slices.Min(values[len(values)/2:]), slices.Min(values[:len(values)/2]))
}

// MayBeClimbing is an early and lenient form of History.Climb, for a run that is still going on.
// It says whether the pool has risen in each third of the later half of the run.
func (r *Recorder) MayBeClimbing(pool Pool) bool {
	const fewestCells, leastRise = 6, minClimb / 16
	cells := r.samples.cells
	if len(cells) < fewestCells {
		return false
	}
	last, step := len(cells)-1, len(cells)/fewestCells
	first := cells[last-3*step]
	objects := Level{Count: excess(cells[last].Count, first.Count), Bytes: excess(cells[last].Bytes, first.Bytes)}
	used := func(stepsBack int) uint64 { return cells[last-stepsBack*step].memory[pool] }
	rises := used(3) < used(2) && used(2) < used(1) && used(1) < used(0)
	rise := excess(used(0), used(3))
	return rises && rise >= leastRise && !explains(objects, rise)
}

func excess(a, b uint64) uint64 { return a - min(a, b) }
