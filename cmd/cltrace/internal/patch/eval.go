package patch

import (
	"cmp"
	"slices"
	"strings"

	"cltrace/internal/trace/calls"
)

// eval evaluates an expression and reads its value.
func (t *tracker) eval(f *frame, n *node, s state) []outcome {
	return then(t.locate(f, n, s), func(v value, s state) []outcome { return only(v, t.read(v, s)) })
}

// test evaluates an expression to what is known of its value.
func (t *tracker) test(f *frame, n *node, s state) []outcome {
	return then(t.eval(f, n, s), func(v value, s state) []outcome { return only(t.known(v, s), s) })
}

// locate evaluates an expression, but does not yet read the lvalue that it may name.
func (t *tracker) locate(f *frame, n *node, s state) []outcome {
	if n = n.bare(); n == nil {
		return only(value{}, s)
	}
	if constant, isConstant := n.constant(); isConstant {
		return only(value{kind: number, number: constant}, s)
	}
	switch n.kind {
	case "identifier", "this":
		if bound, isBound := f.bound[n.variable]; isBound {
			return only(bound, s)
		} else if n.variable.isArray {
			return only(value{kind: address, lvalue: lvalue{n.variable, 0}}, s)
		}
		return only(value{kind: content, lvalue: lvalue{n.variable, 0}}, s)
	case "pointer_expression":
		return then(t.locate(f, n.child("argument"), s), func(v value, s state) []outcome {
			if n.operator() == "*" {
				return only(t.element(v, zero, s))
			} else if v.kind == content {
				v.kind = address
			} else if v.kind != address {
				v = pointer
			}
			return only(v, s)
		})
	case "subscript_expression":
		return t.both(f, n.child("argument"), n.child("indices").last(), s, t.element)
	case "field_expression":
		return then(t.eval(f, n.child("argument"), s), func(v value, s state) []outcome {
			return only(value{}, t.unfollowed(f, n.child("field"), t.escape(v, s, "is used as an object")))
		})
	case "comma_expression":
		return then(t.eval(f, n.child("left"), s), func(_ value, s state) []outcome {
			return t.locate(f, n.child("right"), s)
		})
	case "conditional_expression":
		if n.child("consequence") == nil {
			break
		}
		return t.either(f, n.child("condition"), s,
			func(_ value, s state) []outcome { return t.locate(f, n.child("consequence"), s) },
			func(_ value, s state) []outcome { return t.locate(f, n.child("alternative"), s) })
	case "unary_expression":
		if n.operator() != "!" {
			break
		}
		return then(t.test(f, n.child("argument"), s), func(v value, s state) []outcome {
			return only(compare("==", v, zero), s)
		})
	case "binary_expression":
		return t.binary(f, n, s)
	case "assignment_expression":
		return then(t.locate(f, n.child("left"), s), func(target value, s state) []outcome {
			if n.operator() == "=" {
				return t.assign(f, target, n.child("right"), s)
			}
			return then(t.eval(f, n.child("right"), s), func(v value, s state) []outcome {
				v, s = t.combine(strings.TrimSuffix(n.operator(), "="), target, v, t.read(target, s))
				return only(target, t.store(target, v, s))
			})
		})
	case "call_expression":
		return t.call(f, n, s)
	case "sizeof_expression":
		return only(value{}, s)
	}
	return only(value{}, t.unfollowed(f, n, s))
}

// unfollowed assumes the worst of an expression: that it keeps or changes all that it names.
func (t *tracker) unfollowed(f *frame, n *node, s state) state {
	for below := range n.all() {
		if v := below.variable; v != nil {
			named, isBound := f.bound[v]
			if !isBound {
				named = value{lvalue: lvalue{v, anyIndex}}
			}
			named.kind = address
			s = t.escape(named, s, "is used in a way that cltrace does not follow")
		}
	}
	if n.contains("call_expression", "new_expression", "delete_expression") {
		s = t.unseenCode(s)
	}
	return s
}

// both evaluates two operands, and makes one value of them.
func (t *tracker) both(f *frame, left, right *node, s state, join func(a, b value, s state) (value, state)) []outcome {
	return then(t.eval(f, left, s), func(a value, s state) []outcome {
		return then(t.eval(f, right, s), func(b value, s state) []outcome { return only(join(a, b, s)) })
	})
}

// either takes each side of a condition that is possible.
func (t *tracker) either(f *frame, condition *node, s state, yes, no func(value, state) []outcome) []outcome {
	return then(t.test(f, condition, s), func(v value, s state) (outcomes []outcome) {
		if !v.isZero() {
			outcomes = yes(truth(true, v.isFact), s)
		}
		if !v.isNonzero() {
			outcomes = append(outcomes, no(truth(false, v.isFact), s)...)
		}
		return outcomes
	})
}

func (t *tracker) binary(f *frame, n *node, s state) []outcome {
	right := func(_ value, s state) []outcome {
		return then(t.test(f, n.child("right"), s), func(v value, s state) []outcome {
			return only(compare("!=", v, zero), s)
		})
	}
	switch operator := n.operator(); operator {
	case "&&":
		return t.either(f, n.child("left"), s, right, only)
	case "||":
		return t.either(f, n.child("left"), s, only, right)
	default:
		return t.both(f, n.child("left"), n.child("right"), s, func(a, b value, s state) (value, state) {
			return t.combine(operator, a, b, s)
		})
	}
}

func (t *tracker) combine(operator string, a, b value, s state) (value, state) {
	x, y := t.known(a, s), t.known(b, s)
	switch {
	case comparisons[operator] != nil:
		return compare(operator, x, y), s
	case operator == "+" && a.kind == address:
		element, s := t.element(a, b, s)
		element.kind = address
		return element, s
	case operator == "|" && (x.isFailure() || y.isFailure()):
		return failure, s
	case operator == "|" && x.isZero() && y.isZero():
		return truth(false, x.isFact || y.isFact), s
	case operator == "<<" && !t.isOurs(b):
		return value{}, t.escape(a, s, "is an operand of <<") // printing a status leaves it as it is
	}
	return value{}, t.escape(a, t.escape(b, s, "is an operand of "+operator), "is an operand of "+operator)
}

// comparisons has the results of cmp.Compare for which each operator is true.
var comparisons = map[string][]int{"==": {0}, "!=": {-1, 1}, "<": {-1}, ">": {1}, "<=": {-1, 0}, ">=": {0, 1}}

// compare knows the result for two numbers, and for zero against a sign.
func compare(operator string, a, b value) value {
	if a.kind == number && b.kind == number || a.isZero() && b.kind == sign || a.kind == sign && b.isZero() {
		return truth(slices.Contains(comparisons[operator], cmp.Compare(a.number, b.number)), a.isFact || b.isFact)
	}
	return value{}
}

// element returns what base[index] names.
func (t *tracker) element(base, index value, s state) (value, state) {
	s = t.escape(index, s, "is used as an index")
	switch {
	case base.kind != address:
		return value{}, t.escape(base, t.read(base, s), "is used as a pointer")
	case index.kind == number && index.number >= 0 && base.index != anyIndex:
		base.index += index.number
	default:
		base.index = anyIndex
	}
	if !base.variable.isArray {
		base.index = 0
	}
	base.kind = content
	return base, s
}

// known returns what a value is as a number, as far as the state says.
func (t *tracker) known(v value, s state) value {
	switch {
	case v.kind == address:
		return pointer
	case v.kind != content:
		return v
	case v.lvalue == t.lvalue && s.held == owned:
		return created
	case v.lvalue == t.lvalue && (s.held == null || s.held == failed):
		return truth(false, true)
	}
	if i := slices.IndexFunc(s.facts[:], func(f fact) bool { return f.variable == v.variable }); i >= 0 {
		return s.facts[i].value
	}
	return value{}
}

func (t *tracker) declare(f *frame, at *step, s state) []outcome {
	v, initializer := at.declares, at.expression
	target := value{kind: content, lvalue: lvalue{v, anyIndex}}
	if v == t.variable {
		s = t.overwrite(unset, s)
	} else {
		s = t.store(target, value{}, s)
		s = t.unlend(s, func(b borrower) bool { return b.variable == v && !t.isPublic(b) })
	}
	if initializer == nil {
		return only(value{}, s)
	}
	items := []*node{initializer}
	if initializer.is("initializer_list", "argument_list") {
		if items = initializer.children; v == t.variable {
			s.held = null
		}
	}
	outcomes := only(value{}, s)
	for i, item := range items {
		if target.index = i; item.is("initializer_pair") && v == t.variable {
			t.refuse("has a designated initializer")
		}
		outcomes = then(outcomes, func(_ value, s state) []outcome { return t.assign(f, target, item, s) })
	}
	if !v.holdsHandles() && initializer.is("argument_list") {
		return then(outcomes, func(_ value, s state) []outcome { return only(value{}, t.unseenCode(s)) })
	}
	return outcomes
}

// assign gives the tracked variable a new reference, or none, if the expression is a call that makes one.
func (t *tracker) assign(f *frame, target value, source *node, s state) []outcome {
	return then(t.eval(f, source, s), func(v value, s state) []outcome {
		if target.kind != content || target.lvalue != t.lvalue || target.isCopy {
			return only(target, t.store(target, v, s))
		}
		maker := t.creation(source, f.body.function, t.kind)
		if !maker.makes {
			return only(target, t.store(target, v, s))
		}
		var status value
		call, isOpenCL := openCL(source.bare())
		if isOpenCL && v.kind == address {
			status, status.kind = v, content // see callOpenCL
		}
		ends := func(held holding, with value) outcome {
			return outcome{target, t.store(status, with, t.overwrite(held, s))}
		}
		outcomes := []outcome{ends(owned, success), ends(maker.otherwise, failure)}
		if call.is(calls.OpLink) {
			outcomes = append(outcomes, ends(owned, failure)) // it returns a program for the sake of the log
		}
		return outcomes
	})
}
