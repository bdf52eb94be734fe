package advice

import (
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// releasePoint is a line after which some of a leak's objects are never used again.
//
// Say that main calls load at line 5, which makes a buffer, and draw at line 9, which uses it. The two stacks meet in
// main, so the point is line 9, and the buffer outlives load.
type releasePoint struct {
	line     *report.Frame
	count    uint64
	outlives bool // the function of the place had returned
	repeated bool // the use ran more than once for one object
	inCallee bool // the use is in a function that the line calls, and so may be the loop
	isLater  bool // the line comes before the one that makes the objects, so it uses them on a later turn of a loop
}

func (p releasePoint) words() string {
	line := p.line.Where()
	if p.outlives {
		line = whereIn(p.line)
	}
	switch {
	case p.repeated && p.inCallee:
		return line + " (after the loop, if one repeats that line)"
	case p.repeated:
		return "the loop that repeats " + line
	}
	return line
}

// With more points than this, to list a few would not help.
const mostPoints = 16

// releasePoints is empty unless every object that was used has one.
func (s *subject) releasePoints() (points []releasePoint) {
	for _, f := range s.members {
		known := f.Fate.Unused
		for _, use := range f.Fate.LastUses {
			point, found := pointAfter(f, use)
			if !found {
				return nil
			}
			known += use.Count
			at := slices.IndexFunc(points, func(p releasePoint) bool { return frames.SameLine(p.line, point.line) })
			if at < 0 {
				points = append(points, point)
				continue
			}
			same := &points[at]
			same.count += point.count
			same.repeated, same.inCallee = same.repeated || point.repeated, same.inCallee || point.inCallee
		}
		if known < f.Count || len(points) > mostPoints {
			return nil
		}
	}
	return points
}

func pointAfter(leak *report.Finding, use report.LastUse) (_ releasePoint, found bool) {
	made, used, met := frames.Meet(leak.Stack, use.Stack)
	// The host goes on using what a map returned, with no call.
	isMemory := leak.Kind == calls.Buffer.String() || leak.Kind == calls.Image.String()
	if !met || isMemory && strings.Contains(use.Call, "Map") {
		return releasePoint{}, false
	}
	p := releasePoint{line: use.Stack[used], count: use.Count, repeated: use.Repeated, outlives: made > leak.Blame.At}
	p.inCallee = frames.LeadIndex(use.Stack) < used
	if made < leak.Blame.At { // the place's own call has used it, before returning it
		p.line, p.inCallee = leak.Blame.Place(), true
	} else if !p.repeated && leak.Count > 1 {
		p.isLater = p.line.Line < leak.Stack[made].Line || frames.SameLines(leak.Stack, use.Stack)
	}
	return p, frames.OwnerOf(p.line) == report.Own && p.line.Line > 0
}
