package patch

import (
	"slices"
	"strings"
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
	// Even what looks like a name may do something: the grammar takes `x < f(b) && y > (z)` for a call of a template.
	return then(t.eval(f, n.child("function"), s), func(_ value, s state) []outcome { return from(nil, s) })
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
	matters := func(v value) bool { return t.isOurs(v) || t.known(v, s).isFact || t.named(v)&s.stale != 0 }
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
