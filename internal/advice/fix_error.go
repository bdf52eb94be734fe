package advice

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// released is the stack of the last release before an error, or nil if that is not known.
func (s *subject) released() report.Stack {
	if s.LastRelease == nil {
		return nil
	}
	return s.LastRelease.Stack
}

// twoOwners concludes from releases in two destructors that two objects own the handle. Two releases in one run of
// one destructor do not show that.
func twoOwners(s *subject) string {
	first := s.released()
	one, other := frames.DestructorIndex(first), frames.DestructorIndex(s.Stack)
	if isDroppedByPython(first) && isDroppedByPython(s.Stack) && !isBlock(s.Finding) {
		return "two Python objects have each adopted the handle, with no retain: share the first, " +
			"or have the second retain it, as PyOpenCL's from_int_ptr does with retain=True"
	}
	if one < 0 || other < 0 || isBlock(s.Finding) {
		return ""
	}
	if _, shared, met := frames.Meet(first, s.Stack); met && shared <= other && !frames.SameLines(first, s.Stack) {
		return ""
	}
	// Only a type of the reader's has a way of copying that they can mend.
	if !frames.IsOwn(s.Stack, other) || !frames.SameType(first[one], s.Stack[other]) {
		return fmt.Sprintf("two wrappers have each adopted the handle, with no retain: share the first wrapper, "+
			"or call %s before the second takes it", s.retain())
	}
	words := languageOf(s.Stack[other])
	text := fmt.Sprintf("two objects own the handle, and one took it with no retain: call %s in %s. "+
		"Or give it a single owner: %s", s.retain(), words.copying, words.single)
	if frames.IsCloser(first[one]) {
		return "if one object is closed twice, have " + first[one].Function + " forget the handle, " +
			"and release nothing without one. Otherwise " + text
	}
	return text
}

// releaseRepeats finds a release inside a loop. Either it ran twice, or another call ran both before and after it.
func releaseRepeats(s *subject) string {
	released := s.released()
	isRepeated := s.Type == report.OverRelease && frames.SameLines(released, s.Stack) || s.Repeated
	if released == nil || !isRepeated || hasOwner(released) {
		return ""
	}
	inLoop := s.Created.Stack // the loop is no further out than where the release's stack meets this one
	if s.Repeated {
		inLoop = s.Stack
	}
	move := "move the release at " + whereBelow(released, inLoop) + " out of the loop, to after it"
	made := whereBelow(s.Created.Stack, released)
	if s.Created.Count <= 1 {
		return move + ": the object is made only once, at " + made
	}
	instead := "give this call that turn's handle"
	if s.isSetArgument() {
		instead = "set the argument again on each turn"
	}
	return fmt.Sprintf("%s makes several. If each turn of the loop has its own, %s. Otherwise %s", made, instead, move)
}

// callerAt is the line of a stack in the innermost function that another stack is in too. It is nil if that is no
// further out than the leading line, or not the reader's.
func callerAt(stack, other report.Stack) *report.Frame {
	if at, _, met := frames.Meet(stack, other); met && at > frames.LeadIndex(stack) && frames.IsOwn(stack, at) {
		return stack[at]
	}
	return nil
}

// whereBelow adds callerAt to where, since a helper's line may serve other objects too.
func whereBelow(stack, other report.Stack) string {
	if caller := callerAt(stack, other); caller != nil {
		return where(stack) + " (from " + caller.Where() + ")"
	}
	return where(stack)
}

func releasedTwice(s *subject) string {
	first, earlier, this := s.released(), "the earlier one", "this release"
	if first != nil {
		earlier = "the one at " + whereApart(first, s.Stack)
	}
	if apart := whereApart(s.Stack, first); first != nil && apart != where(s.Stack) {
		this = "the call at " + apart
	}
	switch {
	case len(s.along) > 0:
		return "remove the call at " + whereApart(first, s.Stack) + ", which releases it while it is still needed"
	case hasOwner(s.Stack) && first != nil && !hasOwner(first):
		return "remove the release at " + whereApart(first, s.Stack) + ": the handle's owner releases it again"
	case hasOwner(first):
		return "remove " + this + ": the handle's owner has released it, at " + whereApart(first, s.Stack)
	}
	text := "remove " + this + " or " + earlier
	if slices.ContainsFunc(borrowable, s.is) {
		text += ". A handle from a clGet*Info query is borrowed, and needs no release"
	}
	return text
}

// borrowable are the kinds whose handles a query can give.
var borrowable = []calls.Kind{calls.Context, calls.Device, calls.Queue, calls.Program, calls.Buffer, calls.Image}

// hasOwner reports whether a release was made by an object that owned the handle.
func hasOwner(released report.Stack) bool {
	return frames.OwnerIndex(released) >= 0 || isDroppedByPython(released) || isUnderBinding(released)
}

// isDroppedByPython tells the end of a binding's object from a call of its release method.
func isDroppedByPython(released report.Stack) bool {
	return hasPythonOwner(released) && !strings.Contains(frames.Lead(released).Source, ".release()")
}

// whereApart names a stack's leading line. If another stack has that line too, as when both release through
// one helper, it names the first caller in which they differ.
func whereApart(stack, other report.Stack) string {
	for at := frames.LeadIndex(stack); at >= 0 && at < len(stack); at = frames.CallerIndex(stack, at) {
		if at >= len(other) || !frames.SameLine(stack[at], other[at]) {
			return stack[at].Where()
		}
	}
	return where(stack)
}

func retainedTooLate(s *subject) string {
	if released := s.released(); released != nil {
		return "retain it before its last release, the one at " + whereApart(released, s.Stack)
	}
	return "retain it before its last release"
}

// isSetArgument reports whether the released object came to a call as a kernel's argument that was set earlier.
func (s *subject) isSetArgument() bool { return s.Argument != nil && s.Argument.Set != nil }

// untilUse words a use after release, and what else would mend it.
func (s *subject) untilUse() (call, otherwise string) {
	switch {
	case !s.isSetArgument():
		return "this call", ""
	case s.Call == "clEnqueueCommandBufferKHR":
		return "this call", ". A command buffer does not keep its kernels' arguments alive"
	}
	return "this launch", ", or set the argument again. A kernel does not keep its arguments alive"
}

func ownerEndedEarly(s *subject) string {
	released := s.released()
	call, otherwise := s.untilUse()
	switch destructor := frames.OwnerIndex(released); {
	case !hasOwner(released):
		return ""
	case isDroppedByPython(released):
		return fmt.Sprintf("keep a Python reference to it until %s (the last one ends at %s)%s",
			call, where(released), otherwise)
	case destructor >= frames.LeadIndex(released):
		return fmt.Sprintf("keep the object that owns it until %s (it is destroyed at %s)%s. "+
			"If that was a copy, call %s in %s",
			call, where(released[destructor+1:]), otherwise, s.retain(), languageOf(released[destructor]).copying)
	case !s.isSetArgument() && !isBlock(s.Finding):
		otherwise = ". If that was only to borrow the handle, call " + s.retain() + " before it takes it"
	}
	return fmt.Sprintf("keep the wrapper that owns it until %s (it is destroyed at %s)%s",
		call, where(released), otherwise)
}

func releasedEarly(s *subject) string {
	released, what := s.released(), "last release"
	if isBlock(s.Finding) {
		what = "free"
	}
	call, otherwise := s.untilUse()
	if caller := callerAt(s.Stack, released); caller != nil {
		call = "the call at " + caller.Where()
	}
	if s.IsSeveralPerProcess() {
		call += " and any loop that repeats it for one object"
	}
	text := fmt.Sprintf("move the %s, at %s, after %s%s", what, where(released), call, otherwise)
	if caller := callerAt(released, s.Stack); caller != nil {
		text = fmt.Sprintf("the call at %s makes the %s, at %s: put that off until after %s%s",
			caller.Where(), what, where(released), call, otherwise)
	}
	if isUnderBinding(s.Created.Stack) {
		return fmt.Sprintf("remove the release at %s if the wrapper made at %s still owns the handle. Otherwise %s",
			whereBelow(released, s.Stack), where(s.Created.Stack), text)
	}
	return text
}

func stranded(*subject) string {
	return "call clSetUserEventStatus before the last release; a negative status cancels the waiting commands"
}
