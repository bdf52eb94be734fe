package advice

import (
	"fmt"
	"slices"

	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// The leaks whose bare handles the reader has, and must release.

func releasedLate(s *subject) string {
	if s.LateRelease == nil {
		return ""
	}
	return "release it before main returns, or link the library that releases it with the loader, " +
		"so that its destructors run first"
}

// whereReleased names a sibling's release. One that is in a helper is named with the helper's caller.
func (s *subject) whereReleased(sibling *report.Sibling) string {
	lead := frames.LeadIndex(sibling.Stack)
	text := whereIn(sibling.Stack.At(lead))
	if _, shared, met := frames.Meet(s.Stack, sibling.Stack); met {
		if caller := frames.CallerIndex(sibling.Stack, lead); caller >= 0 && caller < shared {
			text += ", from " + whereIn(sibling.Stack[caller])
		}
	}
	return text
}

func overwritten(s *subject) string {
	by, sibling := s.overwriter(), s.sibling(report.SameLine)
	if by == nil || sibling == nil {
		return ""
	}
	when := "before it is overwritten"
	if points := s.releasePoints(); len(points) == 1 && frames.SameLine(points[0].line, by) {
		when = "from a copy of its handle, after that enqueue has waited for it"
	}
	return fmt.Sprintf("the enqueue at %s overwrites events that have not reached the release at %s: "+
		"release each of those with clReleaseEvent %s", by.Where(), s.whereReleased(sibling), when)
}

// overwriter is the line that writes over the handles. In another function, it may only have found their remains on
// the stack.
func (s *subject) overwriter() *report.Frame {
	if by := s.Fate.Overwritten; by != nil {
		if ours, theirs, met := frames.Meet(s.Stack, by.Stack); met && ours <= s.Blame.At {
			return by.Stack.At(theirs + s.Blame.At - ours)
		}
	}
	return nil
}

func releaseSkipped(s *subject) string {
	sibling := s.sibling(report.SameLine)
	if sibling == nil {
		return ""
	}
	return fmt.Sprintf("others from this line reach the %s at %s: find how these miss it, "+
		"as by an early exit or a handle that is overwritten, and release them too",
		sibling.Call, s.whereReleased(sibling))
}

func mapping(s *subject) string {
	if !s.is(calls.Mapping) {
		return ""
	}
	text := fmt.Sprintf("unmap %s with %s when the host has finished with the pointer", s.each(), s.release())
	if sibling := s.sibling(report.Mapped); sibling != nil {
		text += ", and before the mapped object's release at " + s.whereReleased(sibling)
	}
	return text
}

// besideSiblings is for objects whose own last use gives no line in the function that made them.
func besideSiblings(s *subject) string {
	sibling := s.sibling(report.SameFunction)
	if sibling == nil || len(s.members) > 1 || s.isUsedOnlyWhereMade() ||
		s.isCommandEvent() && (s.unused() > 0 || s.Fate.Overwritten != nil) {
		return ""
	}
	return fmt.Sprintf("%s beside the release at %s. Other objects that %s makes are released there",
		s.releaseEach(), s.whereReleased(sibling), s.Blame.Place().Function)
}

func (s *subject) isUsedOnlyWhereMade() bool {
	points := s.releasePoints()
	return len(points) > 0 && !slices.ContainsFunc(points, func(p releasePoint) bool { return p.outlives })
}

func (s *subject) releaseEach() string {
	if isBlock(s.Finding) {
		return "wait for its commands, and free " + s.each() + " with " + s.release()
	}
	return "release " + s.each() + " with " + s.release()
}

// block names no line, because the host may use a block's memory with no call.
func block(s *subject) string {
	if !isBlock(s.Finding) {
		return ""
	}
	return s.releaseEach() + " when the host has finished with the memory too"
}

// unusedEvent leaves out clEnqueueMarker, which fails with no event to write to.
func unusedEvent(s *subject) string {
	if !s.isCommandEvent() || s.Call == "clEnqueueMarker" || !s.unusedLines[frames.Identity(s.Blame.Place())] {
		return ""
	}
	return fmt.Sprintf("nothing used the event: pass %s for it, or call clReleaseEvent after the enqueue%s",
		s.language().null, s.beforeOverwrite())
}

func (s *subject) beforeOverwrite() string {
	if by := s.overwriter(); by != nil {
		return ", before " + by.Where() + " overwrites the handle"
	}
	return ""
}

func constructor(s *subject) string {
	place := s.Blame.Place()
	if !frames.IsWrapping(place) || s.is(calls.Event) || s.isUsedOnlyWhereMade() {
		return ""
	}
	return fmt.Sprintf("if %s keeps the handle, %s in the destructor, and see that the object is destroyed",
		place.Function, s.releaseEach())
}

func afterLastUse(s *subject) string {
	points := s.releasePoints()
	if len(points) == 0 {
		return ""
	}
	text := s.releaseEach() + " after "
	if len(points) == 1 {
		text += points[0].words()
	} else {
		text += "its own last use: " + firstFew(points, callersShown, "line", func(p releasePoint) string {
			return plain.Number(p.count) + " after " + p.words()
		})
	}
	if !slices.ContainsFunc(points, func(p releasePoint) bool { return !p.outlives }) {
		text = fmt.Sprintf("%s outlives %s: %s", s.each(), s.Blame.Place().Function, text)
	}
	isLater := slices.ContainsFunc(points, func(p releasePoint) bool { return p.isLater })
	if isLater {
		text += ". That comes on a later turn, so keep the handle until then"
	}
	if unused := s.unused(); unused > 0 {
		text += fmt.Sprintf(". Release too the %s that nothing used", plain.Number(unused))
	}
	// The last use may follow the loop, and then only the unused events are written over.
	if !isLater && len(points) == 1 {
		text += s.beforeOverwrite()
	}
	if sibling := s.sibling(report.SameFunction); sibling != nil && !s.is(calls.Event) &&
		(sibling.Kind == s.Kind || !frames.SameFunction(frames.Lead(sibling.Stack), s.Blame.Place())) {
		text += ". Other objects of this function are released at " + s.whereReleased(sibling)
	}
	return text
}

func (s *subject) unused() (count uint64) {
	for _, f := range s.members {
		count += f.Fate.Unused
	}
	return count
}

// setStatusFirst ends any fix whose release alone would strand a user event.
func (s *subject) setStatusFirst() string {
	if !slices.ContainsFunc(s.members, func(f *report.Finding) bool { return f.Leak != nil && f.Fate.NeverSet }) {
		return ""
	}
	return ". First call clSetUserEventStatus, or what waits for the event never runs"
}

func whenDone(s *subject) string { return s.releaseEach() + " when its work is done" }
