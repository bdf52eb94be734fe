package advice

import (
	"fmt"

	"cltrace/internal/frames"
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
	if one < 0 || other < 0 || isBlock(s.Finding) {
		return ""
	}
	if _, shared, met := frames.Meet(first, s.Stack); met && shared <= other && !frames.SameLines(first, s.Stack) {
		return ""
	}
	if isUnderBinding(first) && isUnderBinding(s.Stack) {
		return fmt.Sprintf("two wrappers have each adopted the handle, with no retain: copy the first wrapper, "+
			"or call %s before the second takes it", s.retain())
	}
	words := languageOf(s.Stack[other])
	return fmt.Sprintf("two objects own the handle, and one took it with no retain: call %s in %s. "+
		"Or give it a single owner: %s", s.retain(), words.copying, words.single)
}

// releaseRepeats finds a release inside a loop. Either it ran twice, or another call ran both before and after it.
func releaseRepeats(s *subject) string {
	released := s.released()
	isRepeated := s.Type == report.OverRelease && frames.SameLines(released, s.Stack) || s.Repeated
	if released == nil || !isRepeated || hasOwner(released) {
		return ""
	}
	return fmt.Sprintf("move the release at %s out of the loop, to after it: the object is made only once, at %s",
		where(released), where(s.Created.Stack))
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
	return "remove " + this + " or " + earlier + ". A handle from a clGet*Info query is borrowed, and needs no release"
}

// hasOwner reports whether a release was made by an object that owned the handle.
func hasOwner(released report.Stack) bool {
	at := frames.DestructorIndex(released)
	return at >= 0 && at <= frames.LeadIndex(released) || hasPythonOwner(released) || isUnderBinding(released)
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

// untilUse words a use after release, and what else would mend it.
func (s *subject) untilUse() (call, otherwise string) {
	switch {
	case s.Argument == nil || s.Argument.Set == nil:
		return "this call", ""
	case s.Call == "clEnqueueCommandBufferKHR":
		return "this call", ". A command buffer does not keep its kernels' arguments alive"
	}
	return "this launch", ", or set the argument again. A kernel does not keep its arguments alive"
}

func ownerEndedEarly(s *subject) string {
	released := s.released()
	call, otherwise := s.untilUse()
	switch destructor := frames.DestructorIndex(released); {
	case !hasOwner(released):
		return ""
	case hasPythonOwner(released):
		return fmt.Sprintf("keep a Python reference to it until %s (the last one ends at %s)%s",
			call, where(released), otherwise)
	case destructor == frames.LeadIndex(released):
		return fmt.Sprintf("keep the object that owns it until %s (it is destroyed at %s)%s. "+
			"If that was a copy, call %s in %s",
			call, where(released[destructor+1:]), otherwise, s.retain(), languageOf(released[destructor]).copying)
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
	if s.IsSeveralPerProcess() {
		otherwise = " and any loop that repeats it for one object" + otherwise
	}
	return fmt.Sprintf("move the %s, at %s, after %s%s", what, where(released), call, otherwise)
}

func stranded(*subject) string {
	return "call clSetUserEventStatus before the last release; a negative status cancels the waiting commands"
}
