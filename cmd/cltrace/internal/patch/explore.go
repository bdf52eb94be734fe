package patch

import "slices"

// edit releases the tracked variable in a gap.
type edit struct {
	*gap
	// keepsOld makes it copy the handle there instead, and release the copy once the next statement has replaced it.
	// That is for an event which a command waits for and overwrites, or which a failed command would leave in use.
	keepsOld bool
}

// loss is a step at which the last copy of a reference goes.
type loss struct {
	body          *body
	step          *step
	isOverwritten bool
}

// holdings is a set, with a bit for each holding.
type holdings uint8

func (set holdings) has(some ...holding) bool {
	return slices.ContainsFunc(some, func(h holding) bool { return set&(1<<h) != 0 })
}

// paths is what happens on all the paths of a function.
type paths struct {
	fault      fault
	faultAt    *step
	losses     map[loss]bool     // true for those on the way out after an error
	holdings   map[spot]holdings // on arrival at each gap
	made       []*step           // where the variable gets a new reference
	returned   []state           // in which the function returns the handle
	hasForeign bool              // the variable may also have an object from elsewhere
}

func newPaths() *paths { return &paths{losses: map[loss]bool{}, holdings: map[spot]holdings{}} }

// vertex is a step in one state. Where it leads does not depend on the edits, so that is worked out once.
type vertex struct {
	visit
	edges []edge
	round int // in which it was last reached
}

// edge is a move of the tracked variable's own function.
type edge struct {
	to *vertex // its step is nil outside the function
	// These say what happens to the reference on the way.
	isMade, isOverwritten, isLeftBehind bool
	returned                            *state
}

func (t *tracker) vertex(v visit) *vertex {
	if t.vertices[v] == nil {
		t.vertices[v] = &vertex{visit: v}
	}
	return t.vertices[v]
}

// explore goes along every path of the function as it would be with some edits. It stops at the first fault.
func (t *tracker) explore(edits []edit) *paths {
	p, first := newPaths(), visit{step: t.body.steps[0]}
	if slices.Contains(t.body.params, t.variable) {
		first.held = foreign
	}
	t.round++
	for pending := []*vertex{t.vertex(first)}; len(pending) > 0 && t.spend(); {
		v := pending[len(pending)-1]
		pending, t.at = pending[:len(pending)-1], v.step
		if g := v.step.gap; g != nil {
			p.holdings[g.spot] |= 1 << v.held
			if s := apply(edits, g, v.state); s != v.state {
				v = t.vertex(visit{v.step, s})
			}
		}
		if v.edges == nil {
			v.edges = t.edges(v.visit)
		}
		p.hasForeign = p.hasForeign || v.held == foreign
		for _, e := range v.edges {
			if p.note(t.body, v.step, e); p.fault != noFault {
				return p
			}
			if e.to.step != nil && e.to.round != t.round {
				e.to.round, pending = t.round, append(pending, e.to)
			}
		}
	}
	return p
}

func (p *paths) note(b *body, from *step, e edge) {
	p.fault, p.faultAt = e.to.fault, from
	if e.isMade {
		p.made = append(p.made, from)
	}
	if e.isOverwritten {
		p.losses[loss{b, from, true}] = false
	}
	if e.isLeftBehind {
		p.losses[loss{b, from, false}] = from.onError
	}
	if e.returned != nil {
		p.returned = append(p.returned, *e.returned)
	}
}

// apply carries out the edit in a gap, if there is one.
func apply(edits []edit, g *gap, s state) state {
	s.keepsOld = s.keepsOld && slices.ContainsFunc(edits, func(e edit) bool {
		return e.keepsOld && span{e.offset + 1, e.end}.has(g.offset)
	})
	for _, e := range edits {
		switch {
		case e.spot != g.spot:
		case s.held < unset || s.held > owned || s.keepsOld:
			s.fault = notOwned
		case s.held != owned:
		case e.keepsOld:
			s.keepsOld = true
		case s.mappings > 0:
			s.fault = stillMapped
		default:
			s.held, s.stale, s.lent = dropped, s.stale|s.lent, 0
		}
	}
	return s
}

func (t *tracker) edges(from visit) []edge {
	edges := []edge{}
	for _, m := range t.leave(&frame{body: t.body}, from.step, from.state) {
		e, s := edge{isMade: m.made, isOverwritten: m.lost}, m.state
		// An exception that the function does not throw itself is no exit that an edit could cover.
		isOwnMove := s.ending != thrown || from.step.kind == throwing
		if m.to == nil && isOwnMove && s.ending != exited {
			if m.kind == content && m.lvalue == t.lvalue {
				e.returned, s.held = new(s), foreign
			} else {
				s = t.escape(m.value, s, "is returned through a copy")
			}
			if !t.body.function.isMain() {
				s = t.mayLaunch(nil, s)
			}
		}
		if m.to == nil || !m.to.scope.has(t.variable) {
			e.isLeftBehind = s.held == owned && isOwnMove
			s.held, s.lent, s.mappings, s.keepsOld = absent, 0, 0, false
		} else if s.held == absent && m.to.declares != t.variable {
			t.isJumpedInto = true
		}
		s.made, s.lost, s.ending = false, false, goesOn
		e.to = t.vertex(visit{m.to, s})
		edges = append(edges, e)
	}
	return edges
}
