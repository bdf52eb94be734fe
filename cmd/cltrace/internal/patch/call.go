package patch

import (
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/trace/calls"
)

// maxDepth is how many calls deep a handle is followed.
const maxDepth = 8

// call evaluates the arguments, but leaves it to the callee to read them: a reference may only be written.
func (t *tracker) call(f *frame, n *node, s state) []outcome {
	var from func(arguments []value, s state) []outcome
	from = func(arguments []value, s state) []outcome {
		if len(arguments) == len(n.arguments()) {
			return t.invoke(f, n, arguments, s)
		}
		return then(t.locate(f, n.arguments()[len(arguments)], s), func(v value, s state) []outcome {
			return from(append(slices.Clip(arguments), v), s)
		})
	}
	if called := n.child("function"); !called.is("identifier", "qualified_identifier", "template_function") {
		return then(t.eval(f, called, s), func(_ value, s state) []outcome { return from(nil, s) })
	}
	return from(nil, s)
}

func (t *tracker) invoke(f *frame, n *node, arguments []value, s state) []outcome {
	if call, isOpenCL := openCL(n); isOpenCL {
		return t.callOpenCL(call, arguments, s)
	}
	if name := t.unitOf(f.body.function.file).standardName(n); name != "" {
		return t.callStandard(name, arguments, s)
	}
	how := "is passed to " + strings.ReplaceAll(n.child("function").text(), " ", "")
	bodies, err := t.toFollow(n, f.body.function, arguments, s)
	if len(bodies) == 0 {
		if err != nil {
			how += ", and " + err.Error()
		} else {
			how += ", which may keep it"
		}
		for _, v := range arguments {
			s = t.mayLaunch(v.variable, t.escape(v, s, how))
		}
		return only(value{}, t.unseenCode(s))
	}
	var ends []outcome
	for _, b := range bodies {
		t.active = append(t.active, b.function)
		ends = append(ends, t.follow(t.enter(b, arguments, s, how+", which may keep it"))...)
		t.active = t.active[:len(t.active)-1]
	}
	// A function that also returns exits only when something has gone wrong.
	if slices.ContainsFunc(ends, func(o outcome) bool { return o.ending == goesOn }) {
		ends = slices.DeleteFunc(ends, func(o outcome) bool { return o.ending == exited && o.fault == noFault })
	}
	return ends
}

// toFollow returns the bodies that a call may reach, if it matters what they do and all of them can be read.
func (t *tracker) toFollow(call *node, from *function, arguments []value, s state) (bodies []*body, err error) {
	matters := func(v value) bool {
		isKernel := func(b borrower) bool { return b.isKernel && b.variable == v.variable && v.variable != nil }
		return t.isOurs(v) || t.known(v, s).isFact || t.borrowing(isKernel)&s.stale != 0
	}
	hasExit := func(fn *function) bool { return mentions(fn.file.tokensIn(fn.block), exits...) }
	name, _ := call.callee()
	mayExit := len(t.active) == 1 && slices.ContainsFunc(definitions(name, t.unitOf(from.file).files), hasExit)
	if !mayExit && !slices.ContainsFunc(arguments, matters) || len(t.active) > maxDepth {
		return nil, nil
	}
	for _, fn := range t.callees(call, from) {
		all, err := t.bodies(fn)
		if err != nil || slices.Contains(t.active, fn) {
			return nil, err
		}
		for _, b := range all {
			// A declaration elsewhere may give defaults, so too few arguments rule nothing out.
			if len(arguments) <= len(b.params) || b.variadic {
				bodies = append(bodies, b)
			}
		}
	}
	return bodies, nil
}

// enter binds a callee's parameters.
func (t *tracker) enter(b *body, arguments []value, s state, how string) (*frame, state) {
	f := &frame{body: b, bound: map[*variable]value{}}
	first := slices.IndexFunc(arguments, t.isOurs)
	isPassedTwice := slices.ContainsFunc(arguments[first+1:], t.isOurs)
	for i, v := range arguments {
		var param *variable
		if i < len(b.params) {
			param = b.params[i]
		}
		mayDiffer := isPassedTwice && t.isOurs(v) || t.known(v, s).isFact && !t.isOurs(v)
		switch {
		case param == nil, mentions(b.function.initializers, param.name), t.isOurs(v) && !param.holdsHandles():
			s = t.escape(v, s, how)
		case param.isReference:
			f.bound[param] = v
		case param.isAssigned, v.kind == content && mayDiffer:
			// The parameter and the caller's lvalue may come to differ, so it is a variable of its own.
			s = t.store(value{kind: content, lvalue: lvalue{param, 0}}, v, t.read(v, s))
		default:
			v.isCopy = v.isCopy || v.kind == content
			f.bound[param], s = v, t.read(v, s)
		}
	}
	return f, s
}

type factoryKey struct {
	function *function
	kind     calls.Kind
}

// factory says whether a call makes a new reference, which its caller alone then owns.
type factory struct {
	makes     bool
	otherwise holding // what the caller gets if not: failed, or null if the source says so
}

// creation returns what an expression makes. It is a call of OpenCL's, or of functions that pass such a result on.
func (p *prover) creation(n *node, in *function, kind calls.Kind) factory {
	if call, isOpenCL := openCL(n.bare()); isOpenCL {
		return factory{call.creates() && call.Kind.Family() == kind, failed}
	}
	callees := p.callees(n.bare(), in)
	all := factory{len(callees) > 0, failed}
	for _, fn := range callees {
		key := factoryKey{fn, kind}
		if _, known := p.factories[key]; !known {
			p.factories[key] = factory{} // for a call of itself
			p.factories[key] = p.factory(fn, kind)
		}
		all = all.and(p.factories[key])
	}
	return all
}

func (f factory) and(other factory) factory {
	return factory{f.makes && other.makes, min(f.otherwise, other.otherwise)}
}

func (p *prover) factory(fn *function, kind calls.Kind) factory {
	bodies, _ := p.bodies(fn)
	all := factory{len(bodies) > 0 && p.returnsHandle(fn, kind), failed}
	for _, b := range bodies {
		for _, at := range b.steps {
			if at.kind == returning && at.expression != nil && all.makes {
				all = all.and(p.result(b, at.expression.bare(), kind))
			}
		}
	}
	return all
}

// returnsHandle tells a function whose result is a plain handle from one that returns it in a class.
func (p *prover) returnsHandle(fn *function, kind calls.Kind) bool {
	all, _ := builds(slices.Concat(fn.heading, fn.initializers), p.unitOf(fn.file).macros)
	plain := regexp.MustCompile(`\b` + families[rank(kind)].typeName + `($| \w)`)
	return len(all) > 0 && !slices.ContainsFunc(all, func(b build) bool { return !plain.MatchString(spell(b.tokens)) })
}

// result returns what one return statement gives the caller.
func (p *prover) result(b *body, n *node, kind calls.Kind) factory {
	if number, isConstant := n.constant(); isConstant {
		return factory{number == 0, null}
	}
	v := n.variable
	if v == nil {
		return p.creation(n, b.function, kind)
	}
	if !v.isLocal || v.isReference || v.isArray || !v.holdsHandles() {
		return factory{}
	}
	t := p.track(b, lvalue{v, 0}, kind)
	all := factory{t.refusal == nil, failed}
	for _, s := range t.unedited.returned {
		isAlone := s.mappings == 0 && t.borrowing(func(b borrower) bool { return b.isKernel })&s.lent == 0
		all = all.and(factory{isAlone && s.held >= null && s.held <= owned, min(s.held, failed)})
	}
	return all
}
