package baseline

import (
	"slices"

	"cltrace/report"
)

// This file follows a leak through edits of the source. A finding that matches no entry may take over one that
// nothing else matched, unless the code of that entry still runs.

// activity is what a run shows of the code of a baseline's entries, whether it leaks or not.
type activity struct {
	isKnown bool // false for a report that was read from JSON, which lists only the sites with findings
	// lineRuns has the entries whose lines made objects, and functionRuns those whose functions made some at a
	// line that no entry has.
	lineRuns, functionRuns map[*entry]bool
	functions              map[string]bool // all that are in any stack
}

func (b *Baseline) activityIn(r *report.Report) activity {
	a := activity{r.Sites != nil, map[*entry]bool{}, map[*entry]bool{}, map[string]bool{}}
	if !a.isKnown {
		return a
	}
	movable := slices.DeleteFunc(slices.Clone(b.entries), func(e *entry) bool { return !e.canMove() })
	var anyLine []*entry // the same with no text, so that each stands for every line of its functions
	for _, e := range movable {
		anyLine = append(anyLine, &entry{class: e.class, frames: withoutText(e.frames)})
	}
	byLine, byFunction, active := newTree(b.entries), newTree(anyLine), map[*entry]bool{}
	always := func() bool { return true }
	for _, site := range r.Sites() {
		steps := stepsOf(site.Stack)
		for _, s := range steps {
			a.functions[s.name] = true
		}
		for _, c := range []class{{report.ClassLeak, site.Kind}, {report.ClassGrowth, site.Kind}} {
			if e := byLine[c].find(steps, always); e != nil {
				a.lineRuns[e] = true
			} else {
				active[byFunction[c].find(steps, always)] = true
			}
		}
	}
	for _, e := range movable {
		a.functionRuns[e] = active[byFunction[e.class].find(e.frames, always)]
	}
	return a
}

// likeness is the evidence that a sighting is an entry's leak after an edit. A higher one is better.
type likeness int

const (
	unlike        likeness = iota
	sameSize               // the line was rewritten as it moved, and its objects are as large as they were
	sameText               // its function was renamed, or it moved to another
	sameTextBelow          // it moved into a helper that its old function calls
	sameFunctions          // it was edited where it is
)

// followMoves gives the sightings of no entry to the missing entries that they are most like.
func (c *comparison) followMoves() {
	missing, room := map[class][]*entry{}, map[*entry]amount{}
	var crowded []*entry
	for _, e := range c.entries {
		if !c.isFound(e) && e.canMove() {
			missing[e.class], room[e] = append(missing[e.class], e), e.total()
		} else if c.exceeds(e, c.members[e]) {
			crowded = append(crowded, e)
		}
	}
	move := func(s *sighting, mayTake func(*entry, likeness) bool) bool {
		var best *entry
		bestScore, likenessTo := 0, c.likenessOf(s)
		for _, e := range missing[s.class] {
			like := likenessTo(e)
			score := 2 * int(like)
			if s.size.fitsIn(room[e]) {
				score++ // of two entries that are as like, take the one that is not used up
			}
			if score > bestScore && mayTake(e, like) {
				best, bestScore = e, score
			}
		}
		if best != nil {
			c.members[best], room[best], s.hasMoved = append(c.members[best], s), room[best].beyond(s.size), true
		}
		return best != nil
	}
	c.unknown = slices.DeleteFunc(c.unknown, func(s *sighting) bool {
		return move(s, func(_ *entry, like likeness) bool { return like > unlike })
	})
	// A stack that has gained a frame, as at a lower -O level, may start like another entry's and overfill that.
	for _, from := range crowded {
		c.members[from] = slices.DeleteFunc(c.members[from], func(s *sighting) bool {
			return move(s, func(e *entry, like likeness) bool {
				return like == sameTextBelow && s.size.fitsIn(room[e]) && c.ranSomeOf(e)
			})
		})
	}
}

func (c *comparison) likenessOf(s *sighting) func(*entry) likeness {
	functions, lines := map[string]bool{}, map[string]bool{}
	for _, frame := range s.steps {
		functions[frame.name], lines[frame.body()] = true, true
	}
	hasOtherNames := c.whyIncomparable(s.finding) != ""
	sameName := func(a, b step) bool { return a.name == b.name }

	return func(e *entry) likeness {
		place, run := e.place, c.activity()
		isBelow, start := functions[place.name], s.steps[:min(len(e.frames), len(s.steps))]
		hasText := place.source != "" && (lines[place.body()] || slices.Equal(bodies(e.frames), bodies(start)))
		// Any test may be the one that makes a singleton, so there only the function's own name is left to go by.
		isItsSingleton := e.isSingleton() && place.ownName() == outermost(start).ownName()
		switch {
		case run.lineRuns[e], run.functions[place.name] && !isBelow:
			return unlike // the old code still runs, and has been fixed
		case slices.EqualFunc(e.frames, start, sameName):
			return sameFunctions
		case hasText && isBelow:
			return sameTextBelow
		case hasText && (!c.namesTests || c.ranSomeOf(e) || isItsSingleton):
			return sameText
		case !run.isKnown, run.functionRuns[e], hasOtherNames, e.limit != counted:
			return unlike
		}
		// Size is the last evidence. Events and the like have none, so then there must be no text to contradict it.
		if e.hasSizeOf(s) && (isBelow || c.ranSomeOf(e) && (s.size.Bytes > 0 || place.source == "")) {
			return sameSize
		}
		return unlike
	}
}

// hasSizeOf reports whether a sighting's objects are as large as an entry's: on average, or test by test.
func (e *entry) hasSizeOf(s *sighting) bool {
	return s.size.bytesEach() == e.total().bytesEach() || !slices.ContainsFunc(s.shares, func(part share) bool {
		was, isListed := e.tests[part.test]
		return !isListed || was.bytesEach() != part.bytesEach()
	})
}
