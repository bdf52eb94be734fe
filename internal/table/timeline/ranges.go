package timeline

const maxSpans = 64

// span is what a site's live objects did during one stretch of the clock.
type span struct {
	began        moment // its first change
	count, bytes extent
}

// extent is the lowest, the highest and the last value of a count or of bytes.
type extent struct{ low, high, last uint64 }

func (e *extent) note(value uint64) {
	e.low, e.high, e.last = min(e.low, value), max(e.high, value), value
}

func (e *extent) join(next extent) {
	e.low, e.high, e.last = min(e.low, next.low), max(e.high, next.high), next.last
}

// row has the columns in the order in which the versions of the trace format added them. Most sites make objects of
// one size, so the bytes are stored as that size and what it leaves unexplained, which then takes no room.
func (s *span) row() row {
	m, c, b := s.began, s.count, s.bytes
	size := b.high / max(c.high, 1)
	return row{
		m.created, c.low, c.high, c.last, m.millis, m.launches, m.commands,
		m.releases, size, b.low - size*c.low, b.high - size*c.high, b.last - size*c.last,
	}
}

func spanOf(r *row) span {
	c, size := extent{r[1], r[2], r[3]}, r[8]
	return span{moment{r[0], r[4], r[5], r[6], r[7]}, c,
		extent{r[9] + size*c.low, r[10] + size*c.high, r[11] + size*c.last}}
}

// ranges is the evidence for growth at one site: a span for each cell of the clock
// in which it changed. Each site widens its own cells, so one that wakes up after a
// long start-up is still seen in detail. Widths are powers of two, so that the cells
// of different sites line up.
type ranges struct {
	until  uint64 // the end of the open span's cell; 0 before the first change
	open   span
	shift  uint64
	closed table
}

// advance makes the open span the one for now.
func (g *ranges) advance(now moment, level Level) {
	if g.until != 0 {
		g.closed.add(g.open.row())
	}
	g.open = span{now, extent{level.Count, level.Count, level.Count}, extent{level.Bytes, level.Bytes, level.Bytes}}
	if g.closed.rows >= maxSpans {
		g.widen()
	}
	g.until = (now.created>>g.shift + 1) << g.shift
}

// widen doubles the cells until there is room, and merges the spans that come to share one.
func (g *ranges) widen() {
	var buffer [maxSpans + 1]span
	spans := g.appendSpans(buffer[:0])
	for len(spans) > maxSpans {
		g.shift++
		spans = mergeSpans(spans, g.shift)
	}
	g.closed.clear()
	for i := range len(spans) - 1 {
		g.closed.add(spans[i].row())
	}
	g.open = spans[len(spans)-1]
}

// mergeSpans works in place.
func mergeSpans(spans []span, shift uint64) []span {
	merged := spans[:1]
	for i := 1; i < len(spans); i++ {
		if last, next := &merged[len(merged)-1], &spans[i]; next.began.created>>shift == last.began.created>>shift {
			last.count.join(next.count)
			last.bytes.join(next.bytes)
		} else {
			merged = append(merged, *next)
		}
	}
	return merged
}

// spans returns all the spans, oldest first.
func (g *ranges) spans() []span {
	if g.until == 0 {
		return nil
	}
	return g.appendSpans(make([]span, 0, g.closed.rows+1))
}

func (g *ranges) appendSpans(spans []span) []span {
	var buffer [maxSpans]row
	for i := range g.closed.unpack(buffer[:]) {
		spans = append(spans, spanOf(&buffer[i]))
	}
	return append(spans, g.open)
}
