package patch

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"cltrace/internal/frames"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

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
func (p *patcher) climb(stack report.Stack, kind calls.Kind, from *delivery) ([]*plan, error) {
	at, err := p.sites.to(stack.At(0), func() (site, error) { return p.site(stack.At(0)) })
	if err != nil {
		return nil, err
	}
	target, b, err := p.destination(at, kind, from)
	if err != nil {
		return nil, err
	}
	if handed := handedOver(target, b); handed != nil {
		return p.climb(stack[1:], kind, handed)
	}
	holder, err := p.holder(target, b, kind)
	if err != nil {
		return nil, err
	}
	pl, err := p.planners.to(subject{holder, kind}, func() (*planner, error) { return p.planFor(holder, kind) })
	if err == nil && !slices.ContainsFunc(pl.before.made, func(s *step) bool { return at.isIn(s.expression) }) {
		err = fmt.Errorf("it cannot be proved that %s gets a reference of its own at %s", holder.name(), at)
	}
	if err != nil {
		return nil, &refusal{reason: err, name: holder.name()}
	}
	var outer []*plan
	if len(pl.before.returned) > 0 {
		outer, err = p.climb(stack[1:], kind, &delivery{b.function.name, asResult})
		isCallersFault := !errors.Is(err, errNotLost)
		if isCallersFault && (err != nil || len(pl.before.open(false)) == 0) {
			return outer, err
		}
	}
	if len(pl.before.losses) == 0 {
		return nil, &refusal{reason: fmt.Errorf("%s %w", pl.name, errNotLost), advice: "Mend that failure first"}
	}
	solved, err := p.solutions.to(pl.trackers[0].lvalue, pl.solve)
	if err = cmp.Or(err, p.checkIsUsers(stack[0], at.file)); err != nil {
		return nil, &refusal{reason: err, name: pl.name}
	}
	return append(outer, solved), nil
}

// checkIsUsers says why the file of a frame may not be patched.
func (p *patcher) checkIsUsers(frame *report.Frame, f *file) error {
	if frames.IsLibrary(frame) {
		return fmt.Errorf("%s is a library's", f.path)
	}
	if below, _ := filepath.Rel(p.folder, f.path); !filepath.IsLocal(below) {
		return fmt.Errorf("%s is not below the current folder", f.path)
	}
	return nil
}

var errNotLost = errors.New("is released on every path but those of a failing exit or an exception")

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
