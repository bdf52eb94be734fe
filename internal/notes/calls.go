package notes

import (
	"fmt"
	"strings"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// FailedCall is the calls from one line that a driver refused.
type FailedCall struct {
	Call     string
	Times    uint64 // 0 for a call that never returned
	Status   calls.Status
	Contexts []InContext // if its objects were of several
}

// InContext is one of a call's objects, and where its context was made.
type InContext struct {
	Object  Objects
	Context report.Stack
}

// Words implements report.Facts.
func (n FailedCall) Words(at string) string {
	text := fmt.Sprintf("%s at %s failed%s, giving %s", n.Call, at, times(n.Times), n.Status)
	if n.Status == calls.InvalidOperation && strings.HasPrefix(n.Call, "clCreateImage") {
		text += "\nthe device has no images, or as with PoCL this stands for CL_IMAGE_FORMAT_NOT_SUPPORTED: " +
			"see clGetSupportedImageFormats"
	}
	if len(n.Contexts) == 0 {
		return text
	}
	text += "\nits objects belong to different contexts:"
	for i, in := range n.Contexts {
		context := "a context"
		if i > 0 {
			context = "another context"
		}
		context += " made at " + whereFrom(in.Context)
		if in.Object.Noun != calls.Context.String() {
			context = fmt.Sprintf("the %s made at %s is of %s", in.Object.Noun, whereFrom(in.Object.Made), context)
		}
		text += "\n  " + context
	}
	return text + "\nan object works only in its own context, so a cache of them needs the context in its key"
}

// BadHandle is a call that was given a value that is no object of the kind that it takes.
type BadHandle struct {
	FailedCall
	snapshot.BadHandle
	Creation      *FailedCall // the latest of that kind that failed, if any did
	CreationStack report.Stack
}

// Words implements report.Facts.
func (n BadHandle) Words(at string) string {
	wanted := familyNoun(n.Wanted.String())
	value := fmt.Sprintf("%#x, which is no %s that cltrace saw created,", n.Value, wanted)
	switch {
	case n.Value == 0:
		value = "a null " + wanted
	case n.Is != calls.None:
		value = report.WithArticle(report.Noun(n.Is.String(), "")) + " for " + report.WithArticle(wanted)
	}
	text := fmt.Sprintf("%s at %s was given %s in parameter %d", n.Call, at, value, n.Position)
	if n.Times > 0 {
		text += fmt.Sprintf(", and failed%s with %s", times(n.Times), n.Status)
	}
	switch {
	case n.Creation != nil:
		text += "\nit may come from a creation that failed: " + n.Creation.Words(where(n.CreationStack))
	case n.Value != 0 && n.Is == calls.None:
		text += "\nlook for a variable that was never set, or memory that was freed or overwritten"
	}
	return text
}

// UserEvent is a user event that holds up a call.
type UserEvent struct{ Call string }

// Words implements report.Facts.
func (n UserEvent) Words(at string) string {
	return fmt.Sprintf("%s is held up by the user event made at %s, which has no status\n"+
		"whatever is behind it waits until clSetUserEventStatus is called, so call that on error paths too", n.Call, at)
}

// AfterFork is a call that failed or never returned, in a child of a process that had used OpenCL.
type AfterFork struct{ Call string }

// Words implements report.Facts.
func (n AfterFork) Words(at string) string {
	return fmt.Sprintf("%s at %s calls a driver that the parent had started before the fork\n"+
		"a child has none of a driver's threads or connections. Fork before the first OpenCL call, or start a new "+
		`program: exec, or Python's "spawn" method`, n.Call, at)
}
