// Package timeline keeps the history of one process in bounded memory: the live
// objects of each site, their peak and the memory in use. From that history it
// judges growth, by the rule in docs/architecture.md. It reads no file and no clock, so
// the same calls always give the same results.
package timeline

// Level is a number of live objects and the bytes that they own.
type Level struct{ Count, Bytes uint64 }

// Add adds another level.
func (l *Level) Add(more Level) { l.Count, l.Bytes = l.Count+more.Count, l.Bytes+more.Bytes }

// Peak is the first moment with the most live bytes, or with the most objects if
// there never were bytes.
type Peak struct {
	Level
	Millis uint64
}

// moment is a position in the run, by each of its measures.
type moment struct{ created, millis, launches, commands, releases uint64 }

// Recorder follows one process. Its zero value is ready. Sites are dense numbers from 0.
type Recorder struct {
	now     moment
	total   Level
	sites   []*site
	peak    Peak
	peaks   uint64 // how many times the peak has moved
	chart   chart
	samples samples
}

// site is brought up to date only when it changes, so a quiet one costs nothing.
type site struct {
	level     Level
	atPeak    Level // valid while peaks equals the recorder's; otherwise level is the answer
	peaks     uint64
	mostBytes uint64
	line      line
	ranges    ranges
	shared    bool // with a History, so that the recorder must change a copy
}

// Create records a new object, which advances the clock that growth is judged by.
func (r *Recorder) Create(site uint32, bytes uint64) {
	r.now.created++
	s := r.ready(site)
	if s == nil {
		s = r.prepare(site)
	}
	r.set(s, Level{s.level.Count + 1, s.level.Bytes + bytes})
	r.notePeak()
	if r.chart.created.due(r.now.created) {
		r.addPoint()
	}
}

// Change records any other change: a last release, freed storage or a revival.
// A level never goes below zero.
func (r *Recorder) Change(site uint32, count, bytes int64) {
	s := r.ready(site)
	if s == nil {
		s = r.prepare(site)
	}
	r.set(s, Level{adjust(s.level.Count, count), adjust(s.level.Bytes, bytes)})
	r.notePeak()
}

// Command records a command of any sort.
func (r *Recorder) Command() { r.now.commands++ }

// Launch records that a command is a kernel launch.
func (r *Recorder) Launch() { r.now.launches++ }

// Release records that a change was the last release of an object other than an event.
func (r *Recorder) Release() { r.now.releases++ }

// Progress returns how many objects have been created, and how many kernels launched.
func (r *Recorder) Progress() (created, launches uint64) { return r.now.created, r.now.launches }

// Live returns the level of all sites together.
func (r *Recorder) Live() Level { return r.total }

// Time sets the wall time since the start. Steps back are ignored.
func (r *Recorder) Time(ms uint64) {
	r.now.millis = max(r.now.millis, ms)
	if r.chart.millis.due(ms) {
		r.addPoint()
	}
}

// Resident records a sample of resident memory.
func (r *Recorder) Resident(bytes uint64) {
	r.samples.latest[Resident] = bytes
	r.samples.add(r.total)
}

// Device sets the device's memory, which goes into the samples that follow.
func (r *Recorder) Device(bytes uint64) { r.samples.latest[Device] = bytes }

// site returns a site that may be changed.
func (r *Recorder) site(number uint32) *site {
	for int(number) >= len(r.sites) {
		r.sites = append(r.sites, &site{})
	}
	if r.sites[number].shared {
		s := *r.sites[number]
		s.shared = false
		s.line.steps, s.ranges.closed = s.line.steps.clone(), s.ranges.closed.clone()
		r.sites[number] = &s
	}
	return r.sites[number]
}

// ready returns a site if prepare would have nothing to do. Like set and notePeak, it is small enough to be inlined.
func (r *Recorder) ready(number uint32) *site {
	if int(number) < len(r.sites) {
		s := r.sites[number]
		if !s.shared && s.peaks == r.peaks && s.line.points == len(r.chart.points) && r.now.created < s.ranges.until {
			return s
		}
	}
	return nil
}

// prepare brings a site up to date, before its level changes.
func (r *Recorder) prepare(number uint32) *site {
	s := r.site(number)
	if s.peaks != r.peaks {
		s.atPeak, s.peaks = s.level, r.peaks
	}
	if s.line.points != len(r.chart.points) {
		s.line.extend(len(r.chart.points), s.level)
	}
	if r.now.created >= s.ranges.until {
		s.ranges.advance(r.now, s.level)
	}
	return s
}

func (r *Recorder) set(s *site, level Level) {
	s.ranges.open.count.note(level.Count)
	s.ranges.open.bytes.note(level.Bytes)
	r.total.Count += level.Count - s.level.Count
	r.total.Bytes += level.Bytes - s.level.Bytes
	s.level, s.mostBytes = level, max(s.mostBytes, level.Bytes)
}

func (r *Recorder) notePeak() {
	if r.total.Bytes > r.peak.Bytes || r.peak.Bytes == 0 && r.total.Count > r.peak.Count {
		r.peak = Peak{r.total, r.now.millis}
		r.peaks++
	}
}

// levelAtPeak takes how many times the process's peak has moved.
func (s *site) levelAtPeak(peaks uint64) Level {
	if s.peaks == peaks {
		return s.atPeak
	}
	return s.level
}

func adjust(value uint64, by int64) uint64 {
	if by < 0 {
		return value - min(value, uint64(-by))
	}
	return value + uint64(by)
}
