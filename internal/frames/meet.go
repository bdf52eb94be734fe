package frames

import (
	"regexp"
	"slices"
	"strings"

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

var (
	destructor = regexp.MustCompile(`::~|drop_in_place|Drop>::drop|` +
		`\.(finalize|Finalize|ReleaseHandle)\b|\.Cleaner\w*[.$]|\b__del__$`)
	closer = regexp.MustCompile(`\.(close|[dD]ispose)\b`)
)

// IsCloser reports whether a frame is in a method that serves as a destructor, and yet may run twice for one object.
func IsCloser(f *report.Frame) bool { return closer.MatchString(f.Function) }

// DestructorIndex is the position of the innermost destructor, finalizer, Drop or closer in a stack, or -1.
func DestructorIndex(stack report.Stack) int {
	return slices.IndexFunc(stack, func(f *report.Frame) bool {
		return destructor.MatchString(f.Function) || IsCloser(f)
	})
}

// OwnerIndex is DestructorIndex if that destructor's object made the call, and otherwise -1. ~Buffer does so through
// Buffer::free, but ~App may call anything.
func OwnerIndex(stack report.Stack) int {
	at, lead := DestructorIndex(stack), LeadIndex(stack)
	if at > lead && !SameType(stack[at], stack[lead]) {
		return -1
	}
	return at
}

// SameType reports whether two frames are in methods of one type.
func SameType(a, b *report.Frame) bool {
	return SameFunction(a, b) || typeOf(a) != "" && typeOf(a) == typeOf(b)
}

// typeOf is "app::Buffer" for app::Buffer::free, and for Rust's <app::Buffer as Drop>::drop.
func typeOf(f *report.Frame) string {
	if name, _, isOfTrait := strings.Cut(f.Function, " as "); isOfTrait {
		return strings.TrimPrefix(name, "<")
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(f.Function, "(anonymous namespace)", ""), "(")
	return name[:max(0, strings.LastIndex(name, "::"), strings.LastIndex(name, "."))]
}
