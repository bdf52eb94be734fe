package frames

import (
	"regexp"
	"slices"

	"cltrace/report"
)

// Meet finds the innermost function that two stacks are both in, and have reached through the same lines. It returns
// its position in each. Stacks of different threads may have none.
func Meet(a, b report.Stack) (inA, inB int, met bool) {
	for i, j := inwards(a, len(a)), inwards(b, len(b)); i >= 0 && j >= 0; i, j = inwards(a, i), inwards(b, j) {
		if !SameFunction(a[i], b[j]) {
			break
		}
		inA, inB, met = i, j, true
		if !SameLine(a[i], b[j]) {
			break
		}
	}
	return inA, inB, met
}

// inwards steps to a frame's callee, past the interpreter's frames. It returns -1 at the end.
func inwards(stack report.Stack, at int) int {
	for at--; at >= 0 && stack[at].Interpreter; at-- {
	}
	return at
}

// SameLine reports whether two frames have one Identity.
func SameLine(a, b *report.Frame) bool { return a == b || Identity(a) == Identity(b) }

// SameLines is SameLine for whole stacks, but for the interpreter's frames.
func SameLines(a, b report.Stack) bool {
	i, j, met := Meet(a, b)
	return met && SameLine(a[i], b[j]) && inwards(a, i) < 0 && inwards(b, j) < 0
}

// SameFunction reports whether two frames are in one function. Code with no name counts by its address.
func SameFunction(a, b *report.Frame) bool {
	return a.Function != "" && a.Function == b.Function && a.File == b.File && a.Module == b.Module || SameLine(a, b)
}

var destructor = regexp.MustCompile(`::~|drop_in_place|Drop>::drop|` +
	`\.(finalize|close|[dD]ispose|Finalize|ReleaseHandle)\b|\.Cleaner\w*[.$]|\b__del__$`)

// DestructorIndex is the position of the innermost destructor, finalizer or Drop in a stack, or -1.
func DestructorIndex(stack report.Stack) int {
	return slices.IndexFunc(stack, func(f *report.Frame) bool { return destructor.MatchString(f.Function) })
}
