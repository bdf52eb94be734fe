package timeline

// profile is the evidence of the sites that are judged together, either by their counts or by their bytes.
type profile struct {
	sites []siteSpans
	now   moment
	born  uint64 // the clock at the first change of any of them
	shift uint64 // that of the widest cells
	// unit is how many bytes the rule takes for one object, or 1 in a profile of counts.
	unit float64
	// counts is set in a profile of bytes. It is the same sites' profile of counts.
	counts *profile
}

type siteSpans struct {
	spans []stretch
	shift uint64
}

// stretch is a span by one measure.
type stretch struct {
	moment
	extent
}

// grid is the summed live count in cells of equal width, of which the last holds now.
// A sum of lows never overstates the true low, nor a sum of highs understates the high.
type grid struct {
	first, shift uint64
	low, high    []float64
}

func (g *grid) clock(cell int) uint64 { return (g.first + uint64(cell)) << g.shift }

// profiles returns the profile of bytes, which leads to that of counts.
func (h *History) profiles(sites []uint32) *profile {
	counts := &profile{now: h.now, born: h.now.created, unit: 1}
	var sizes []siteSpans
	for _, number := range sites {
		g := &h.site(number).ranges
		spans := g.spans()
		if spans == nil {
			continue
		}
		both := make([]stretch, 2*len(spans))
		for i, s := range spans {
			both[i], both[len(spans)+i] = stretch{s.began, s.count}, stretch{s.began, s.bytes}
		}
		counts.sites = append(counts.sites, siteSpans{both[:len(spans)], g.shift})
		sizes = append(sizes, siteSpans{both[len(spans):], g.shift})
		counts.born, counts.shift = min(counts.born, spans[0].began.created), max(counts.shift, g.shift)
	}
	bytes := *counts
	bytes.sites, bytes.counts = sizes, counts
	bytes.unit = max(smallestUnit, bytes.ceiling()/mostUnits)
	return &bytes
}

// grid returns the latest cells of width 1<<shift. A site with wider cells lends
// their range to each narrower one.
func (p *profile) grid(shift uint64) *grid {
	last := p.now.created >> shift
	cells := min(last+1, maxSpans)
	g := &grid{last + 1 - cells, shift, make([]float64, cells), make([]float64, cells)}
	for _, site := range p.sites {
		spans, wider := site.spans, max(shift, site.shift)
		var count uint64
		for cell := range g.low {
			at := g.clock(cell) >> wider
			for ; len(spans) > 0 && spans[0].created>>wider < at; spans = spans[1:] {
				count = spans[0].last
			}
			low, high := count, count
			for i := 0; i < len(spans) && spans[i].created>>wider == at; i++ {
				low, high = min(low, spans[i].low), max(high, spans[i].high)
			}
			g.low[cell] += float64(low) / p.unit
			g.high[cell] += float64(high) / p.unit
		}
	}
	return g
}

// ceiling is a count that the sites never exceeded together.
func (p *profile) ceiling() (sum float64) {
	for _, site := range p.sites {
		var high uint64
		for _, s := range site.spans {
			high = max(high, s.high)
		}
		sum += float64(high) / p.unit
	}
	return sum
}

// fall adds up each site's deepest fall between two clocks.
func (p *profile) fall(from, to uint64) (sum float64) {
	for _, site := range p.sites {
		var high, deepest uint64
		for _, s := range site.spans {
			if from <= s.created && s.created < to {
				deepest = max(deepest, high-min(high, s.low), s.high-s.last)
				high = max(high, s.high)
			}
		}
		sum += float64(deepest) / p.unit
	}
	return sum
}

// within returns the first and last recorded moments between two clocks.
func (p *profile) within(from, to uint64) (first, last moment) {
	first.created = to
	for _, site := range p.sites {
		for _, s := range site.spans {
			if from <= s.created && s.created < first.created {
				first = s.moment
			}
			if last.created <= s.created && s.created < to {
				last = s.moment
			}
		}
	}
	if last.created <= first.created {
		return first, first
	}
	return first, last
}

// floor is a site's lowest value between two clocks.
func (s siteSpans) floor(from, to uint64) (lowest uint64) {
	for _, span := range s.spans {
		switch {
		case span.created>>s.shift < from>>s.shift:
			lowest = span.last
		case span.created < to:
			lowest = min(lowest, span.low)
		}
	}
	return lowest
}

// HighestUntil returns the most that a site had alive until about when some number of objects had been created.
func (h *History) HighestUntil(number uint32, created uint64) (highest Level) {
	for _, s := range h.site(number).ranges.spans() {
		if s.began.created <= created {
			highest = Level{max(highest.Count, s.count.high), max(highest.Bytes, s.bytes.high)}
		}
	}
	return highest
}

// Highest returns the most objects that a site has had alive, and the most bytes.
func (h *History) Highest(number uint32) Level {
	return Level{h.HighestUntil(number, h.now.created).Count, h.site(number).mostBytes}
}
