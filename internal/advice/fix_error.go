package advice

import (
	"fmt"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

func errorFix(e *report.Finding) string {
	if e.Command != nil {
		return pendingFix(e)
	}
	earlier := "the earlier one"
	if e.LastRelease != nil {
		earlier = "the one at " + placeApart(e.LastRelease.Stack, e.Stack)
	}
	switch e.Type {
	case report.OverRelease:
		return "remove this release or " + earlier +
			". A handle from a clGet*Info query is borrowed, and needs no release"
	case report.RetainAfterRelease:
		return "retain it before its last release, " + earlier
	case report.UseAfterRelease:
		return useFix(e)
	case report.UseAfterFree:
		return useAfterFreeFix(e)
	case report.StrandedUserEvent:
		return "call clSetUserEventStatus before the last release; a negative status cancels the waiting commands"
	}
	return report.ErrorTypeNamed(e.Type).Help
}

// placeApart names a stack's line to edit. If another stack has that line too, as when both release through
// one helper, it names the first caller in which they differ.
func placeApart(stack, other report.Stack) string {
	for at := frames.LeadIndex(stack); at >= 0 && at < len(stack); at = frames.CallerIndex(stack, at) {
		if at >= len(other) || frames.Identity(stack[at]) != frames.Identity(other[at]) {
			return stack[at].Brief()
		}
	}
	return frames.Lead(stack).Brief()
}

// useFix words the fix for whatever made the last release: the program itself, a C++ wrapper or a Python object.
func useFix(e *report.Finding) string {
	var released report.Stack
	if e.LastRelease != nil {
		released = e.LastRelease.Stack
	}
	until, reason := "this call", ""
	if e.Argument != nil && e.Argument.Set != nil {
		until, reason = "this launch", ", or set the argument again. A kernel does not keep its arguments alive"
	}
	switch place := frames.Lead(released).Brief(); {
	case hasPythonOwner(released):
		return fmt.Sprintf("keep a Python reference to it until %s (the last one ends at %s)%s", until, place, reason)
	case slices.ContainsFunc(callees(released), isCPlusPlusBinding):
		return fmt.Sprintf("keep the wrapper that owns it until %s (it is destroyed at %s)%s", until, place, reason)
	case isBlockOfMemory(e):
		return fmt.Sprintf("move the free at %s after %s%s", place, until, reason)
	default:
		return fmt.Sprintf("move the last release, at %s, after %s%s", place, until, reason)
	}
}
