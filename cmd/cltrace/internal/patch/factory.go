package patch

import (
	"regexp"
	"slices"

	"cltrace/internal/trace/calls"
)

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
		if _, known := fn.factories[kind]; !known {
			fn.factories[kind] = factory{} // for a call of itself
			fn.factories[kind] = p.factory(fn, kind)
		}
		all = all.and(fn.factories[kind])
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
		isAlone := s.mappings == 0 && t.kernels()&s.lent == 0
		all = all.and(factory{isAlone && s.held >= null && s.held <= owned, min(s.held, failed)})
	}
	return all
}
