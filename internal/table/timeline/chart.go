package timeline

// The chart takes a point whenever wall time or the number of objects created
// enters a new cell, so it shows both a quick burst and a long quiet stretch.
const (
	millisCells  = 56
	createdCells = 24
	maxPoints    = millisCells + createdCells
)

// chart is the points that people are shown. Of the rules, only that for memory reads it.
type chart struct {
	points          []point
	millis, created axis
}

type point struct {
	millis, created uint64
	memory          Memory
}

// axis divides a measure into cells of 1<<shift. The cell of the latest point ends with last.
type axis struct{ shift, last uint64 }

func (a *axis) due(value uint64) bool { return value > a.last }

func (a *axis) apart(x, y uint64) bool { return x>>a.shift != y>>a.shift }

// moveTo widens the cells until value is among the first few, and says if it had to.
func (a *axis) moveTo(value, cells uint64) (widened bool) {
	for value>>a.shift >= cells {
		a.shift++
		widened = true
	}
	a.last = value | (1<<a.shift - 1)
	return widened
}

func (r *Recorder) point() point { return point{r.now.millis, r.now.created, r.samples.latest} }

func (r *Recorder) addPoint() {
	c := &r.chart
	c.points = append(c.points, r.point())
	slower := c.millis.moveTo(r.now.millis, millisCells)
	longer := c.created.moveTo(r.now.created, createdCells)
	if slower || longer || len(c.points) > maxPoints {
		r.thinPoints()
	}
}

// thinPoints keeps the first point of each cell.
func (r *Recorder) thinPoints() {
	c := &r.chart
	var keptBefore [maxPoints + 2]int
	var previous point
	kept := c.points[:0]
	for i, p := range c.points {
		first := c.millis.apart(previous.millis, p.millis) || c.created.apart(previous.created, p.created)
		if first && len(kept) < maxPoints {
			kept = append(kept, p)
			previous = p
		}
		keptBefore[i+1] = len(kept)
	}
	c.points = kept
	for i := range r.sites {
		r.site(uint32(i)).line.renumber(keptBefore[:])
	}
}

// line is one site's levels at the first few points. At all later ones the site
// had the level that it has now.
type line struct {
	points int
	steps  table // first point, count, bytes
}

// extend gives level to the points that the line does not cover yet.
func (l *line) extend(points int, level Level) {
	if points > l.points && level != stepLevel(l.steps.last()) {
		l.steps.add(row{uint64(l.points), level.Count, level.Bytes})
	}
	l.points = points
}

func stepLevel(step row) Level { return Level{step[1], step[2]} }

// runs calls visit with each level of the line and the point before which it ends.
func (l *line) runs(visit func(end int, level Level)) {
	var level Level
	if l.steps.rows > 0 {
		var buffer [maxPoints]row
		for _, step := range l.steps.unpack(buffer[:]) {
			visit(int(step[0]), level)
			level = stepLevel(step)
		}
	}
	visit(l.points, level)
}

func (l *line) renumber(keptBefore []int) {
	// The new line overwrites the old one, which runs unpacks before its first visit.
	old := *l
	l.points = 0
	l.steps.clear()
	old.runs(func(end int, level Level) { l.extend(keptBefore[end], level) })
}
