package timeline

import "cltrace/internal/trace/wire"

const (
	// maxClock is beyond any real run, and far enough from overflow for cell arithmetic.
	maxClock = 1 << 60
	maxShift = 60
	damaged  = "the timeline is inconsistent"
)

// Checkpoint writes the recorder, or replaces it with one that resumes exactly. Damaged input leaves it empty.
func (r *Recorder) Checkpoint(c *wire.Codec) {
	if c.Reads() {
		*r = Recorder{}
	}
	wire.Below(c, &r.now.created, maxClock)
	c.Uints(&r.now.millis, &r.now.launches)
	c.Since(2, &r.now.commands)
	c.Since(3, &r.now.releases)
	c.Uints(&r.peak.Count, &r.peak.Bytes, &r.peak.Millis)
	r.chart.checkpoint(c, r.now)
	r.samples.checkpoint(c)
	wire.List(c, &r.sites, func(s **site) { r.checkpointSite(c, wire.Target(s)) })
	if c.Reads() && c.Err() != nil {
		*r = Recorder{}
	}
}

// Checkpoint writes or reads a level.
func (l *Level) Checkpoint(c *wire.Codec) { c.Uints(&l.Count, &l.Bytes) }

// Checkpoint writes or reads the bytes of each pool.
func (m *Memory) Checkpoint(c *wire.Codec) {
	c.Uints(&m[Resident])
	c.Since(2, &m[Device])
}

// A point is stored as its distance from the one before.
func (ch *chart) checkpoint(c *wire.Codec, now moment) {
	var last point
	wire.List(c, &ch.points, func(p *point) {
		millis, created := p.millis-last.millis, p.created-last.created
		c.Uints(&millis, &created)
		c.Check(millis <= now.millis-last.millis && created <= now.created-last.created, damaged)
		p.memory.Checkpoint(c)
		p.millis, p.created = last.millis+millis, last.created+created
		last = *p
	})
	if c.Reads() && c.Check(len(ch.points) <= maxPoints, damaged) {
		ch.millis.moveTo(now.millis, millisCells)
		ch.created.moveTo(now.created, createdCells)
	}
}

// The number of cells, and their width, follow from the number of samples.
func (m *samples) checkpoint(c *wire.Codec) {
	m.latest.Checkpoint(c)
	wire.Below(c, &m.taken, maxClock)
	for c.Reads() && m.taken > maxSamples<<m.shift {
		m.shift++
	}
	for c.Reads() && uint64(len(m.cells))<<m.shift < m.taken {
		m.cells = append(m.cells, sample{})
	}
	for i := range m.cells {
		m.cells[i].memory.Checkpoint(c)
		m.cells[i].Level.Checkpoint(c)
	}
}

func (r *Recorder) checkpointSite(c *wire.Codec, s *site) {
	g := &s.ranges
	atPeak, hasStarted, open := s.levelAtPeak(r.peaks), g.until != 0, g.open.row()
	atPeak.Checkpoint(c)
	c.Uints(&s.level.Bytes, &s.mostBytes)
	wire.Below(c, &s.line.points, len(r.chart.points)+1)
	wire.Below(c, &g.shift, maxShift)
	c.Bools(&hasStarted)
	wire.Below(c, &open[0], r.now.created+1)
	c.Uints(&open[1], &open[2], &open[3], &open[4], &open[5])
	c.Since(2, &open[6])
	c.Since(3, &open[7], &open[8], &open[9], &open[10], &open[11])
	s.line.steps.checkpoint(c, maxPoints, uint64(s.line.points))
	g.closed.checkpoint(c, maxSpans-1, open[0])
	if c.Reads() {
		s.atPeak, g.open = atPeak, spanOf(&open)
		g.until = wire.Bit(hasStarted) * (g.open.began.created>>g.shift + 1) << g.shift
		s.level.Count = g.open.count.last
		r.total.Add(s.level)
	}
}

// A table has at most limit rows, whose first column must rise and stay below end.
func (t *table) checkpoint(c *wire.Codec, limit int, end uint64) {
	data := string(t.data)
	if c.Strings(&data); !c.Reads() || data == "" {
		return
	}
	var buffer [max(maxPoints, maxSpans)]row
	var last row
	t.data = make([]byte, 0, len(data))
	for i, r := range (&table{data: []byte(data)}).unpack(buffer[:limit]) {
		if r[0] >= end || i > 0 && r[0] <= last[0] {
			break
		}
		t.add(r)
		last = r
	}
	c.Check(string(t.data) == data, damaged)
}
