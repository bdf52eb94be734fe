package patch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/trace/calls"
)

// site is a line of a creation's stack.
type site struct {
	file *file
	line int
}

// delivery is how a function gives its caller a new handle.
type delivery struct {
	function  string
	parameter int // the index of a pointer or a reference; asResult otherwise
}

const asResult = -1

// refusal is why a cause gets no edit, and what the reader could do.
type refusal struct {
	reason error
	name   string // of what holds the handle, if that is known
	advice string // if there is better than to release that after its last use
}

func (r *refusal) Error() string { return r.reason.Error() }
func (r *refusal) Unwrap() error { return r.reason }

// climb returns the plans for the objects of one stack. It starts at the OpenCL call, and goes on to the caller for
// as long as a function hands the handle over.
func (p *prover) climb(
	sites func(depth int) (site, error), depth int, kind calls.Kind, from *delivery,
) ([]*plan, error) {
	at, err := sites(depth)
	if err != nil {
		return nil, err
	}
	target, b, err := p.destination(at, kind, from)
	if err != nil {
		return nil, err
	}
	fn := b.function
	if handed := handedOver(target, b); handed != nil {
		return p.climb(sites, depth+1, kind, handed)
	}
	holder, err := p.holder(target, b, kind)
	if err != nil {
		return nil, err
	}
	pl, err := p.planFor(holder, kind)
	if err == nil && !slices.ContainsFunc(pl.before.made, func(s *step) bool { return at.isIn(s.expression) }) {
		err = fmt.Errorf("it cannot be proved that %s gets a reference of its own at %s", holder.name(), at)
	}
	if err != nil {
		return nil, &refusal{reason: err, name: holder.name()}
	}
	var outer []*plan
	if len(pl.before.returned) > 0 {
		outer, err = p.climb(sites, depth+1, kind, &delivery{fn.name, asResult})
		isCallersFault := !errors.Is(err, errNotLost)
		if isCallersFault && (err != nil || len(pl.before.open(false)) == 0) {
			return outer, err
		}
	}
	if len(pl.before.losses) == 0 {
		return nil, &refusal{reason: fmt.Errorf("%s %w", pl.name, errNotLost), advice: "Mend that failure first"}
	}
	key := pl.trackers[0].lvalue
	solved, known := p.plans[key]
	if !known {
		solved.plan, solved.err = pl.solve()
		p.plans[key] = solved
	}
	if solved.err != nil {
		return nil, &refusal{reason: solved.err, name: pl.name}
	}
	return append(outer, solved.plan), nil
}

var errNotLost = errors.New("is released on every path but those of a failing exit or an exception")

func (s site) String() string { return s.file.where(s.file.lineStarts[s.line-1]) }

func (s site) overlaps(with span) bool {
	return s.file.line(with.start) <= s.line && s.line <= s.file.line(with.end-1)
}

func (s site) isIn(n *node) bool { return n != nil && s.overlaps(statementOf(n).span()) }

// statementOf returns the declarator that an initializer belongs to, or else the expression itself.
func statementOf(n *node) *node {
	if n.parent.is("init_declarator") {
		return n.parent
	}
	return n
}

// destination returns what takes the handle on a line: a name, a return statement, or any other expression.
func (p *prover) destination(at site, kind calls.Kind, from *delivery) (target *node, in *body, err error) {
	i := slices.IndexFunc(at.file.functions, func(fn *function) bool { return at.overlaps(fn.block) })
	if i < 0 {
		return nil, nil, fmt.Errorf("no function's body could be found at %s", at)
	}
	bodies, err := p.bodies(at.file.functions[i])
	if err != nil {
		return nil, nil, err
	}
	for _, b := range bodies {
		for _, s := range b.steps {
			if !at.isIn(s.expression) {
				continue
			}
			for n := range s.expression.all() {
				found := p.receiver(n, b.function, kind, from)
				switch {
				case found == nil:
				case target == nil:
					target, in = found, b
				case found.text() != target.text():
					return nil, nil, fmt.Errorf("%s makes several objects, and the run does not say which one leaked", at)
				}
			}
		}
	}
	if target == nil {
		return nil, nil, fmt.Errorf("the call that makes it cannot be found at %s", at)
	}
	for outer := target; outer != nil; outer = outer.parent {
		if outer.is("lambda_expression") {
			return nil, nil, &refusal{reason: errors.New("it is made in a lambda"), name: written(target)}
		}
	}
	return target, in, nil
}

// receiver returns what takes a new handle from a call, or nil if the node makes none.
func (p *prover) receiver(n *node, in *function, kind calls.Kind, from *delivery) *node {
	call, isOpenCL := openCL(n)
	name, _ := n.callee()
	argument := asResult
	switch {
	case isOpenCL && from == nil && kind == calls.Event && !call.creates():
		if argument = call.eventIndex(len(n.arguments())); argument < 0 {
			return nil
		}
	case from != nil && name == from.function:
		argument = from.parameter
	case name == "" || isOpenCL && from != nil || !p.creation(n, in, kind).makes: // a tail call leaves no frame
		return nil
	}
	if argument != asResult {
		if argument >= len(n.arguments()) {
			return nil
		}
		target := n.arguments()[argument].bare()
		if target.is("pointer_expression") && target.operator() == "&" {
			return target.child("argument").bare()
		} else if _, isNull := target.constant(); isNull {
			return nil
		}
		return target
	}
	user, through := n.user()
	if user.is("initializer_list", "argument_list") && len(user.children) == 1 && user.parent.is("init_declarator") {
		user = user.parent
	}
	switch {
	case user.is("assignment_expression") && through.field == "right":
		return user.child("left").bare()
	case user.is("init_declarator", "declaration"):
		return user.child("declarator").find(func(n *node) bool { return n.is("identifier") })
	case user.is("return_statement"):
		return user
	}
	return n
}

// handedOver returns how a target passes the handle on to the caller, or nil if it does not.
func handedOver(target *node, b *body) *delivery {
	if target.is("return_statement") {
		return &delivery{b.function.name, asResult}
	}
	if target.is("pointer_expression") {
		target = target.child("argument").bare()
	}
	if v := target.variable; v != nil && (v.isPointer || v.isReference) && slices.Contains(b.params, v) {
		return &delivery{b.function.name, slices.Index(b.params, v)}
	}
	return nil
}

// holder returns the lvalue that a target names, if that is a local variable or a constant element of a local array.
func (p *prover) holder(target *node, b *body, kind calls.Kind) (lvalue, error) {
	base, index, isConstant := target, 0, true
	if target.is("subscript_expression") {
		base = target.child("argument").bare()
		index, isConstant = target.child("indices").last().constant()
	} else if target.operator() == "+" {
		base = target.child("left").bare()
		index, isConstant = target.child("right").constant()
	}
	v, name := base.variable, written(target)
	why := func(format string, arguments ...any) (lvalue, error) {
		return lvalue{}, &refusal{reason: fmt.Errorf(format, arguments...), name: name}
	}
	switch {
	case target.is("call_expression") && p.creation(target, b.function, kind).makes:
		return lvalue{}, &refusal{
			reason: errors.New("the handle is not kept in a variable"),
			advice: "Keep it in one, and pass that to " + families[rank(kind)].release + " after its last use",
		}
	case v == nil || v.isPointer || v.isReference:
		return why("%s is part of another object, which may be used elsewhere", name)
	case !v.isLocal:
		return lvalue{}, &refusal{
			reason: fmt.Errorf("%s outlives %s, so other code may use it", name, b.function.name), name: name,
			advice: p.besideSiblings(name, kind, b.function.file),
		}
	case !v.isPlainHandle(), v.typeName == "auto" && !p.creation(v.declared.parent.child("value"), b.function, kind).makes:
		return why("%s is a %s and not a plain handle", name, v.typeName)
	case !isConstant:
		return why("the index of %s is not a constant", name)
	}
	return lvalue{v, index}, nil
}

var spaceAtSign = regexp.MustCompile(` ?([^\w ]) ?`)

// written spells an expression as people do.
func written(n *node) string {
	return strings.ReplaceAll(spaceAtSign.ReplaceAllString(n.text(), "$1"), ",", ", ")
}
