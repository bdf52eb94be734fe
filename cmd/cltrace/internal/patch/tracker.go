package patch

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/trace/calls"
)

// prover has what the proofs for one report share.
type prover struct {
	*program
	work    int // how many more steps they may take
	private map[lvalue]bool
	queried map[calls.Kind]bool
}

// tracker follows one variable along every path of one build of its function, and into the functions that it is
// passed to.
type tracker struct {
	*prover
	body *body
	lvalue
	kind      calls.Kind
	borrowers []borrower
	unedited  *paths
	vertices  map[visit]*vertex
	round     int         // counts the explorations
	active    []*function // the calls that are being followed
	at        *step       // of the tracked variable's own function

	// isJumpedInto says that a goto or a case label passes the declaration, which then cannot have an initializer.
	isJumpedInto bool
	// refusal is set once the handle goes where it cannot be followed. Then no edit can be proved.
	refusal error
}

// borrower is what may have a copy of the handle without owning it: a local variable, or a kernel's argument.
// The zero borrower stands for code that is out of sight.
type borrower struct {
	lvalue
	isKernel bool
	argument int // anyIndex if it is not a constant
}

// anyKernel stands for the kernels that have no name to follow.
var anyKernel = borrower{isKernel: true, argument: anyIndex}

// frame is a call that is being followed. Its parameters stand for the caller's lvalues.
type frame struct {
	body  *body
	bound map[*variable]value
}

type visit struct {
	step *step
	state
}

// move is a way out of a step. If to is nil it leaves the function, with a value.
type move struct {
	to *step
	outcome
}

// track explores a function as it is. What happened to a variable before it took a copy matters too, so that starts
// afresh until no more such variables turn up.
func (p *prover) track(b *body, at lvalue, kind calls.Kind) *tracker {
	t := &tracker{prover: p, body: b, lvalue: at, kind: kind, active: []*function{b.function}}
	for {
		copies := t.copies()
		t.vertices = map[visit]*vertex{}
		if t.unedited = t.explore(nil); t.copies() == copies {
			return t
		}
	}
}

// name is the lvalue as the source writes it.
func (p lvalue) name() string {
	name := p.variable.name
	if keyword := strings.TrimSuffix(name, keywordMark); slices.Contains(onlyKeywordsOfCpp, keyword) {
		name = keyword
	}
	if p.variable.isArray {
		return fmt.Sprintf("%s[%d]", name, p.index)
	}
	return name
}

// refuse says what happens to the handle at the step in hand.
func (t *tracker) refuse(format string, arguments ...any) {
	if t.refusal == nil {
		t.refusal = fmt.Errorf("at %s, %s "+format,
			append([]any{t.body.function.file.where(t.at.offset), t.name()}, arguments...)...)
	}
}

// leave returns the ways out of a step.
func (t *tracker) leave(f *frame, at *step, s state) (moves []move) {
	var outcomes []outcome
	switch at.kind {
	case passing:
		outcomes = only(value{}, s)
	case declaring:
		outcomes = t.declare(f, at, s)
	case branching:
		outcomes = t.test(f, at.expression, s)
	default:
		outcomes = t.eval(f, at.expression, s)
	}
	// In C++ nearly anything may throw. That matters inside a try, which for a callee may be its caller's.
	mayThrow := at.kind != passing && (at.catch != nil || f.body != t.body && !isC(f.body.function.file.path))
	if mayThrow {
		s.ending = thrown
		moves = append(moves, move{at.catch, outcome{state: s}})
	}
	for _, o := range outcomes {
		if at.kind == branching && o.isFact && o.held == failed {
			o.held = null // the source expects the failure, so an edit tests for it too
		}
		next := at.next
		switch {
		case o.ending == exited && at.onError && o.fault == noFault:
			continue
		case o.ending == exited:
			next = []*step{nil}
		case o.ending == thrown:
			next = []*step{at.catch}
		case at.kind == throwing:
			o = outcome{state: t.escape(o.value, o.state, "is thrown")}
			o.ending, next = thrown, []*step{at.catch}
		case at.kind == returning:
			next = []*step{nil}
		case at.kind == branching && o.isZero():
			next = at.next[1:]
		case at.kind == branching && o.isNonzero():
			next = at.next[:1]
		}
		for _, to := range next {
			moves = append(moves, move{to, o})
		}
		if mayThrow && o.ending == goesOn {
			o.ending = thrown
			moves = append(moves, move{at.catch, outcome{state: o.state}})
		}
	}
	return moves
}

// follow returns the ways in which a callee may end.
func (t *tracker) follow(f *frame, s state) (ends []outcome) {
	seen := map[visit]bool{}
	for pending := []visit{{f.body.steps[0], s}}; len(pending) > 0 && t.spend(); {
		v := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[v] {
			continue
		}
		seen[v] = true
		for _, m := range t.leave(f, v.step, v.state) {
			if m.to != nil {
				m.ending = goesOn
				pending = append(pending, visit{m.to, m.state})
				continue
			}
			if !t.isOurs(m.value) {
				m.value = t.known(m.value, m.state)
				m.isFact = m.kind != unknown
			} else if fn := f.body.function; m.kind == content && !isC(fn.file.path) && !t.returnsHandle(fn, t.kind) {
				m.state = t.escape(m.value, m.state, "is returned by "+fn.name+", perhaps in a class")
			}
			m.forget(func(v *variable) bool { return v.body == f.body })
			ends = append(ends, m.outcome)
		}
	}
	return ends
}

func (t *tracker) spend() bool {
	if t.work--; t.work < 0 {
		t.refuse("is on too many paths to follow")
	}
	return t.refusal == nil
}
