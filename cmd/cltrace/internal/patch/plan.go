package patch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"cltrace/internal/trace/calls"
)

// How many edits one variable may need: for its overwrites and ordinary exits, and beyond those for its exits
// after errors.
const (
	maxEdits      = 16
	maxErrorEdits = 3
)

// planner looks for the edits that leave one variable no way to lose a reference, in any build of its function.
type planner struct {
	function *function
	name     string
	kind     calls.Kind
	trackers []*tracker
	gaps     map[spot]*gap // those in which an edit means the same in every build
	before   *paths        // as the source is
}

// plan is proved edits for one variable.
type plan struct {
	*planner
	edits []edit
	after *paths
}

// planFor follows a variable, which is given as it is in one of the builds.
func (p *prover) planFor(at lvalue, kind calls.Kind) (*planner, error) {
	v := at.variable
	pl := &planner{function: v.body.function, name: at.name(), kind: kind, gaps: map[spot]*gap{}}
	same := map[*body]*variable{}
	for _, b := range pl.function.bodies {
		for _, other := range b.variables {
			if other.name == v.name && other.declared.span() == v.declared.span() {
				if !other.isPlainHandle() || same[b] != nil {
					return nil, fmt.Errorf("%s is not a plain local handle in every build", v.name)
				}
				same[b], pl.trackers = other, append(pl.trackers, p.track(b, lvalue{other, at.index}, kind))
			}
		}
	}
	if runsInParallel(pl.function, v.name) {
		return nil, fmt.Errorf("%s is used after a #pragma omp, so several threads may share it", v.name)
	}
	pl.findGaps(v.name, same)
	var err error
	pl.before, err = pl.explore(nil)
	return pl, err
}

// runsInParallel reports whether a function has a name before a directive of OpenMP, and in the block that follows.
func runsInParallel(fn *function, name string) bool {
	tokens := fn.file.tokensIn(span{fn.params.start, fn.block.end})
	for i, t := range tokens {
		if t.directive() == "pragma" && mentions(t.words, "omp") && mentions(tokens[:i], name) {
			open := slices.IndexFunc(tokens[i:], func(t token) bool { return t.text == "{" })
			if open < 0 && mentions(tokens[i:], name) || open >= 0 && mentions(tokens[i:closer(tokens, i+open)], name) {
				return true
			}
		}
	}
	return false
}

// findGaps keeps the gaps at which, in each build, either the name means the variable or nothing is compiled.
func (pl *planner) findGaps(name string, same map[*body]*variable) {
	having := map[spot][]*body{}
	for _, b := range pl.function.bodies {
		for _, s := range b.steps {
			if s.gap == nil || same[b] == nil || s.scope.lookup(name) != same[b] {
				continue
			}
			first := cmp.Or(pl.gaps[s.gap.spot], new(*s.gap))
			if first.end != s.gap.end {
				first.end = 0
			}
			pl.gaps[first.spot], having[first.spot] = first, append(having[first.spot], b)
		}
	}
	maps.DeleteFunc(pl.gaps, func(at spot, g *gap) bool {
		return at.form != inBlock && g.end == 0 || slices.ContainsFunc(pl.function.bodies, func(b *body) bool {
			isSkipped := slices.ContainsFunc(b.skipped, func(s span) bool { return s.has(at.offset) })
			return !isSkipped && !slices.Contains(having[at], b)
		})
	})
}

// explore joins the paths of all builds.
func (pl *planner) explore(edits []edit) (*paths, error) {
	all := newPaths()
	for _, t := range pl.trackers {
		p := t.explore(edits)
		for _, e := range edits {
			// An edit can test the variable only if it has a value.
			if p.holdings[e.spot].has(unset) && (t.variable.blank == nil || t.isJumpedInto || !t.variable.isInSource()) {
				p.fault, p.faultAt = notOwned, t.at
			}
		}
		if t.refusal != nil || p.fault != noFault {
			return p, t.refusal
		}
		maps.Copy(all.losses, p.losses)
		for at, set := range p.holdings {
			all.holdings[at] |= set
		}
		all.made, all.returned = append(all.made, p.made...), append(all.returned, p.returned...)
	}
	return all, nil
}

// open returns the losses that count, in the order of the source.
func (p *paths) open(withErrors bool) (losses []loss) {
	for l, onError := range p.losses {
		if withErrors || !onError {
			losses = append(losses, l)
		}
	}
	slices.SortFunc(losses, func(a, b loss) int { return a.step.offset - b.step.offset })
	return losses
}

// lines returns how many points in the source the losses are at.
func (p *paths) lines() int {
	return len(slices.CompactFunc(p.open(true), func(a, b loss) bool { return a.step.offset == b.step.offset }))
}

// solve covers every overwrite and ordinary exit, and the exits after errors if that takes few more lines.
// If there are only those, the run took one, and they must be covered.
func (pl *planner) solve() (*plan, error) {
	ordinary, err := pl.cover(&plan{pl, nil, pl.before}, false, maxEdits)
	if err != nil {
		return nil, err
	}
	if len(ordinary.edits) == 0 {
		return pl.cover(ordinary, true, 2*maxErrorEdits)
	}
	if whole, err := pl.cover(ordinary, true, len(ordinary.edits)+maxErrorEdits); err == nil {
		return whole, nil
	}
	return ordinary, nil
}

// cover adds the edit that ends the most losses, until none is left.
func (pl *planner) cover(current *plan, withErrors bool, limit int) (*plan, error) {
	left := func(p *plan) int { return len(p.after.open(withErrors)) }
	if withErrors && current.after.lines() > 2*limit {
		return nil, pl.tooMany(limit) // not worth the search
	}
	for left(current) > 0 {
		var best *plan
		for _, e := range pl.candidates(current) {
			tried, err := pl.try(append(slices.Clip(current.edits), e))
			if err != nil {
				return nil, err
			}
			// An edit that ends no loss may be the first of two, for branches that join before it.
			if tried != nil && (left(tried) < left(current) || !e.keepsOld) && (best == nil || left(tried) < left(best)) {
				best = tried
			}
			if best != nil && left(best) == 0 {
				break
			}
		}
		if best == nil || len(best.edits) > limit {
			return nil, pl.explain(current, withErrors, limit)
		}
		current = best
	}
	for i := len(current.edits) - 2; i >= 0; i-- {
		if fewer, _ := pl.try(slices.Delete(slices.Clone(current.edits), i, i+1)); fewer != nil && left(fewer) == 0 {
			current = fewer
		}
	}
	return current, nil
}

// try returns nil if the edits are wrong on some path.
func (pl *planner) try(edits []edit) (*plan, error) {
	after, err := pl.explore(edits)
	if err != nil || after.fault != noFault {
		return nil, err
	}
	return &plan{pl, edits, after}, nil
}

// candidates returns the edits that would release something, the most natural first: that is one among the
// function's other releases, and else the latest.
func (pl *planner) candidates(current *plan) (edits []edit) {
	for at, g := range pl.gaps {
		if set := current.after.holdings[at]; !set.has(owned) || set.has(absent, released, dropped, foreign) ||
			slices.ContainsFunc(current.edits, func(e edit) bool { return e.spot == at }) {
			continue
		}
		edits = append(edits, edit{gap: g})
		isOverwrite := func(l loss) bool {
			return l.isOverwritten && span{at.offset, g.end}.has(l.step.offset) && !l.body.hasLabels &&
				!pl.hasGapIn(span{at.offset + 1, l.step.offset + 1})
		}
		canKeepOld := pl.kind == calls.Event && at.form != noElse && !g.inSwitch
		if canKeepOld && slices.ContainsFunc(current.after.open(false), isOverwrite) {
			edits = append(edits, edit{g, true})
		}
	}
	order := func(e edit) []int {
		switch {
		case e.keepsOld:
			return []int{3, e.offset}
		case e.form != inBlock:
			return []int{2, -e.offset}
		case rank(e.beforeRelease) > rank(pl.kind):
			return []int{0, e.offset}
		}
		return []int{1, -e.offset}
	}
	slices.SortFunc(edits, func(a, b edit) int { return slices.Compare(order(a), order(b)) })
	return edits
}

func (pl *planner) hasGapIn(s span) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(pl.gaps)), func(at spot) bool { return s.has(at.offset) })
}

func (pl *planner) tooMany(limit int) error {
	return fmt.Errorf("%s is lost in more than %d places", pl.name, limit)
}

// explain says what is wrong with the obvious edit for the first loss that is left.
func (pl *planner) explain(current *plan, withErrors bool, limit int) error {
	if len(current.edits) >= limit {
		return pl.tooMany(limit)
	}
	f, first := pl.function.file, current.after.open(withErrors)[0]
	lost := fmt.Sprintf("%s is lost at %s", pl.name, f.where(first.step.offset))
	nearest := &gap{}
	for at, g := range pl.gaps {
		if at.offset <= first.step.offset && at.offset > nearest.offset {
			nearest = g
		}
	}
	p, err := pl.explore(append(slices.Clip(current.edits), edit{gap: nearest}))
	if err != nil {
		return err
	}
	switch p.fault {
	case notOwned:
		return errors.New(lost + ", but on another path, or in another build, it has no reference there")
	case stillMapped:
		return errors.New(lost + ", but may still be mapped there")
	case stillArgument:
		return fmt.Errorf("%s, but a kernel or another object may still use it at or after %s",
			lost, f.where(p.faultAt.offset))
	case readAgain:
		return fmt.Errorf("%s, but is still read at %s", lost, f.where(p.faultAt.offset))
	}
	return errors.New(lost + ", where no statement can be put in")
}
