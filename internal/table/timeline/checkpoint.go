package timeline

import "cltrace/internal/trace/wire"

const (
	// maxClock is beyond any real run, and far enough from overflow for cell arithmetic.
	maxClock = 1 << 60
	maxShift = 60
	damaged  = "the timeline is inconsistent"
)

// Encode writes a checkpoint, from which Decode resumes exactly.
func (r *Recorder) Encode(w *wire.Writer) {
	w.Uints(r.now.created, r.now.millis, r.now.launches, r.now.commands, r.now.releases)
	w.Uints(r.peak.Count, r.peak.Bytes, r.peak.Millis)

	w.Uint(uint64(len(r.chart.points)))
	var previous point
	for _, p := range r.chart.points {
		w.Uints(p.millis-previous.millis, p.created-previous.created, p.memory[Resident], p.memory[Device])
		previous = p
	}

	w.Uints(r.samples.latest[Resident], r.samples.latest[Device], r.samples.taken)
	for _, s := range r.samples.cells {
		w.Uints(s.memory[Resident], s.memory[Device], s.Count, s.Bytes)
	}

	w.Uint(uint64(len(r.sites)))
	for _, s := range r.sites {
		atPeak, open := s.levelAtPeak(r.peaks), s.ranges.open.row()
		w.Uints(atPeak.Count, atPeak.Bytes, s.level.Bytes, s.mostBytes)
		w.Uints(uint64(s.line.points), s.ranges.shift, min(s.ranges.until, 1))
		w.Uints(open[:]...)
		w.String(string(s.line.steps.data))
		w.String(string(s.ranges.closed.data))
	}
}

// Decode replaces the recorder's state with a checkpoint. On damaged input it
// fails the reader and leaves the recorder empty.
func (r *Recorder) Decode(in *wire.Reader) {
	*r = Recorder{}
	r.now = moment{in.Below(maxClock), in.Uint(), in.Uint(), since(2, in), since(3, in)}
	r.peak = Peak{Level{in.Uint(), in.Uint()}, in.Uint()}
	r.chart.decode(in, r.now)
	r.samples.decode(in)
	for left := in.Len(); left > 0 && in.Err() == nil; left-- {
		s := r.decodeSite(in)
		r.sites = append(r.sites, &s)
		r.total.Count += s.level.Count
		r.total.Bytes += s.level.Bytes
	}
	if in.Err() != nil {
		*r = Recorder{}
	}
}

// since reads a number that traces before a version lack.
func since(version uint64, in *wire.Reader) uint64 {
	if in.Version < version {
		return 0
	}
	return in.Uint()
}

func (c *chart) decode(in *wire.Reader, now moment) {
	var p point
	for range in.Below(maxPoints + 1) {
		millis, created := in.Uint(), in.Uint()
		if millis > now.millis-p.millis || created > now.created-p.created {
			in.Fail(damaged)
		}
		p = point{p.millis + millis, p.created + created, decodeMemory(in)}
		c.points = append(c.points, p)
	}
	c.millis.moveTo(now.millis, millisCells)
	c.created.moveTo(now.created, createdCells)
}

func decodeMemory(in *wire.Reader) Memory { return Memory{in.Uint(), since(2, in)} }

func (m *samples) decode(in *wire.Reader) {
	m.latest, m.taken = decodeMemory(in), in.Below(maxClock)
	for m.taken > maxSamples<<m.shift {
		m.shift++
	}
	for uint64(len(m.cells))<<m.shift < m.taken {
		m.cells = append(m.cells, sample{decodeMemory(in), Level{in.Uint(), in.Uint()}})
	}
}

func (r *Recorder) decodeSite(in *wire.Reader) site {
	var s site
	s.atPeak, s.level.Bytes, s.mostBytes = Level{in.Uint(), in.Uint()}, in.Uint(), in.Uint()
	s.line.points = int(in.Below(uint64(len(r.chart.points)) + 1))
	g := &s.ranges
	g.shift = in.Below(maxShift)
	started := in.Below(2)
	g.open = spanOf(row{
		in.Below(r.now.created + 1), in.Uint(), in.Uint(), in.Uint(), in.Uint(), in.Uint(), since(2, in),
		since(3, in), since(3, in), since(3, in), since(3, in), since(3, in),
	})
	g.until = started * (g.open.began.created>>g.shift + 1) << g.shift
	s.level.Count = g.open.count.last
	s.line.steps = decodeTable(in, maxPoints, uint64(s.line.points))
	g.closed = decodeTable(in, maxSpans-1, g.open.began.created)
	return s
}

// decodeTable reads at most limit rows, whose first column must rise and stay below end.
func decodeTable(in *wire.Reader, limit int, end uint64) table {
	data := in.String()
	if data == "" {
		return table{}
	}
	var buffer [max(maxPoints, maxSpans)]row
	stored, t := table{data: []byte(data)}, table{data: make([]byte, 0, len(data))}
	var last row
	for i, r := range stored.unpack(buffer[:limit]) {
		if r[0] >= end || i > 0 && r[0] <= last[0] {
			break
		}
		t.add(r)
		last = r
	}
	if string(t.data) != data {
		in.Fail(damaged)
	}
	return t
}
