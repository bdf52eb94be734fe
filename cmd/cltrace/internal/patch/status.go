package patch

import (
	"slices"
)

// This file recognises the checks of OpenCL's status by their looks. That only decides which exits may be left as
// they are, and where a release reads well. No proof rests on it.

// isStatus reports whether an expression is the status of an OpenCL call.
func isStatus(n *node) bool {
	n = n.bare()
	if call, isOpenCL := openCL(n); isOpenCL {
		return !call.givesStatusLast()
	}
	return n.is("identifier") && n.variable != nil && n.variable.isStatus ||
		n.is("assignment_expression") && isStatus(n.child("right"))
}

// failingSide returns 1 if a condition holds when a call has failed, -1 if it then does not, and 0 if it is no such
// check.
func failingSide(n *node) int {
	n = n.bare()
	left, right := n.child("left"), n.child("right")
	switch operator := n.operator(); {
	case isStatus(n):
		return 1
	case n.is("assignment_expression"):
		return failingSide(left)
	case n.is("identifier") && n.variable != nil && (n.variable.isPointer || isHandleType(n.variable.typeName)):
		return -1
	case operator == "!":
		return -failingSide(n.child("argument"))
	case operator == "||" || operator == "&&":
		if side := failingSide(left); side != 0 {
			return side
		}
		return failingSide(right)
	case slices.Contains([]string{"==", "!=", "<"}, operator):
		if _, isConstant := left.constant(); isConstant {
			left, right = right, left
		}
		side := failingSide(left)
		if right.bare().text() == "CL_SUCCESS" {
			side = 1
		} else if number, isConstant := right.constant(); !isConstant || number != 0 {
			return 0
		}
		if operator == "==" {
			return -side
		}
		return side
	}
	return 0
}

// checksStatus reports whether a statement starts by reading the status of an earlier call, to which it belongs.
func (b *builder) checksStatus(statement *node) bool {
	first := statement.find(func(n *node) bool {
		_, isOpenCL := openCL(n)
		return isOpenCL || n.is("identifier") && b.named(n.text()).isStatus
	})
	return first.is("identifier") && !(first.parent.is("assignment_expression") && first.field == "left") &&
		!first.parent.is("pointer_expression") && !statement.is("return_statement")
}
