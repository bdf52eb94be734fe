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
	// anyLine has an entry without text for each group of entries that are in the same functions.
	anyLine, groups := map[string]*entry{}, map[*entry][]*entry{}
	var textless []*entry
	for _, e := range slices.DeleteFunc(slices.Clone(b.entries), func(e *entry) bool { return !e.canMove() }) {
		bare := &entry{class: e.class, frames: withoutText(e.frames)}
		if anyLine[bare.key()] == nil {
			anyLine[bare.key()], textless = bare, append(textless, bare)
		}
		groups[anyLine[bare.key()]] = append(groups[anyLine[bare.key()]], e)
	}
	byLine, byFunction, active := newTree(b.entries), newTree(textless), map[*entry]bool{}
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
	for bare := range active {
		for _, e := range groups[bare] {
			a.functionRuns[e] = true
		}
	}
	return a
}

// canMove reports whether an entry has frames that an edit or an optimizer may change.
func (e *entry) canMove() bool { return len(e.frames) > 0 && e.limit != unlimitedInLibrary }

// likeness is the evidence that a sighting is an entry's leak after an edit. A higher one is better.
type likeness int

const (
	unlike        likeness = iota
	sameSize               // the line was rewritten as it moved, and its objects are as large as they were
	sameText               // its function was renamed, or it moved to another
	sameTextBelow          // it moved into a helper that its old function calls
	sameFunctions          // it was edited where it is
)

// followMoves gives the sightings of no entry to the missing entries that they are most like. It returns the rest.
func (c *comparison) followMoves(unknown []*sighting) (rest []*sighting) {
	missing, room := map[class][]*entry{}, map[*entry]amount{}
	var crowded []*entry
	for _, e := range c.entries {
		if !c.isFound(e) && e.canMove() {
			missing[e.class], room[e] = append(missing[e.class], e), e.total()
		} else if !c.weigh(e, c.members[e]).excess.isZero() {
			crowded = append(crowded, e)
		}
	}
	move := func(s *sighting, mayTake func(*entry, likeness) bool) bool {
		var best *entry
		bestScore, size, likenessTo := 0, amount(s.finding.Amount), c.likenessOf(s)
		for _, e := range missing[s.class] {
			like := likenessTo(e)
			score := 2 * int(like)
			if size.fitsIn(room[e]) {
				score++ // of two entries that are as like, take the one that is not used up
			}
			if score > bestScore && mayTake(e, like) {
				best, bestScore = e, score
			}
		}
		if best != nil {
			c.members[best], room[best] = append(c.members[best], s), room[best].beyond(size)
		}
		return best != nil
	}
	rest = slices.DeleteFunc(slices.Clone(unknown), func(s *sighting) bool {
		return move(s, func(_ *entry, like likeness) bool { return like > unlike })
	})
	// A stack that has gained a frame, as at a lower -O level, may start like another entry's and overfill that.
	for _, from := range crowded {
		c.members[from] = slices.DeleteFunc(c.members[from], func(s *sighting) bool {
			return move(s, func(e *entry, like likeness) bool {
				hasRoom := e.limit == counted && amount(s.finding.Amount).fitsIn(room[e])
				return like == sameTextBelow && hasRoom && c.ranSomeOf(e)
			})
		})
	}
	return rest
}

func (c *comparison) likenessOf(s *sighting) func(*entry) likeness {
	functions, lines := map[string]bool{}, map[string]bool{}
	for _, frame := range s.steps {
		functions[frame.name], lines[frame.body()] = true, true
	}
	hasOtherNames := c.whyIncomparable(s.finding) != ""
	sameName := func(a, b step) bool { return a.name == b.name }

	return func(e *entry) likeness {
		place, run := e.frames[e.place], c.activity()
		isBelow, hasText := functions[place.name], place.source != "" && lines[place.body()]
		switch {
		case run.lineRuns[e], run.functions[place.name] && !isBelow:
			return unlike // the old code still runs, and has been fixed
		case slices.EqualFunc(e.frames, s.steps[:min(len(e.frames), len(s.steps))], sameName):
			return sameFunctions
		case hasText && isBelow:
			return sameTextBelow
		case hasText && (!c.namesTests || c.ranSomeOf(e)):
			return sameText
		case !run.isKnown, run.functionRuns[e], hasOtherNames, e.limit != counted:
			return unlike
		}
		// Size is the last evidence. Events and the like have none, so then there must be no text to contradict it.
		total := e.total()
		size := s.finding.Bytes / max(s.finding.Count, 1)
		if size == total.Bytes/max(total.Count, 1) && (isBelow || c.ranSomeOf(e) && (size > 0 || place.source == "")) {
			return sameSize
		}
		return unlike
	}
}
