package notes

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// lastFailuresNamed is how many of the last failed calls a bad end is explained with.
const lastFailuresNamed = 3

// failedCalls tells of the calls that were given a bad handle, and of the last that failed before a bad end.
func (p *process) failedCalls() {
	for _, call := range p.Calls {
		if p.isSurelyBad(call.Bad) && p.out.Crashed {
			p.badHandle(snapshot.FailedCall{CallSite: call.CallSite, Bad: call.Bad})
		}
	}
	type key struct {
		stacks.Call
		calls.Status
	}
	told, suspects := map[key]bool{}, 0
	for _, f := range slices.Backward(p.FailedCalls) {
		isLast := p.mayExplainTheEnd(f) && suspects < lastFailuresNamed
		if isLast {
			suspects++
		}
		isError := slices.ContainsFunc(p.Errors, func(e snapshot.Error) bool { return e.At == f.CallSite })
		k := key{p.Call(f.CallSite), f.Status}
		if told[k] || !isLast && (f.Status.Blames() == calls.None || isError) {
			continue
		}
		told[k] = true
		if p.isSurelyBad(f.Bad) {
			p.badHandle(f)
		} else {
			p.failedCall(f)
		}
	}
}

// mayExplainTheEnd reports whether a failed call may have brought the process to a bad end.
func (p *process) mayExplainTheEnd(f snapshot.FailedCall) bool {
	// A signal from outside is no sign that anything had gone wrong.
	wentWrong := p.out.Crashed || p.out.Status != 0 || p.out.IsStalled()
	return !f.Survived && p.out.HasFailed() || wentWrong && !f.Status.AnswersProbe()
}

// isSurelyBad is false for a value that a forked child may have from its parent.
func (p *process) isSurelyBad(bad *snapshot.BadHandle) bool {
	return bad != nil && !(p.Forked && bad.Value != 0 && bad.Is == calls.None)
}

func failure(f snapshot.FailedCall, at string) string {
	text := fmt.Sprintf("%s at %s failed%s, giving %s", f.Call(), at, times(f.Count), f.Status)
	if f.Status == calls.InvalidOperation && strings.HasPrefix(f.Call().String(), "clCreateImage") {
		text += "\nthe device has no images, or as with PoCL this stands for CL_IMAGE_FORMAT_NOT_SUPPORTED: " +
			"see clGetSupportedImageFormats"
	}
	return text
}

func (p *process) failedCall(f snapshot.FailedCall) {
	var objects, contexts []report.Stack
	for _, in := range f.Contexts {
		objects, contexts = append(objects, p.Creation(in.Object).Frames), append(contexts, p.Creation(in.Context).Frames)
	}
	p.note(report.NoteFailedCall, p.Call(f.CallSite).Frames, func(at string) string {
		if len(f.Contexts) == 0 {
			return failure(f, at)
		}
		text, which := failure(f, at)+"\nits objects belong to different contexts:", "a"
		for i, in := range f.Contexts {
			line := which + " context made at " + whereFrom(contexts[i])
			if p.Sites[in.Object].Kind != calls.Context {
				line = fmt.Sprintf("the %s made at %s is of %s", p.nounAt(in.Object), whereFrom(objects[i]), line)
			}
			text, which = text+"\n  "+line, "another"
		}
		return text + "\nan object works only in its own context, so a cache of them needs the context in its key"
	})
}

// whereFrom adds the caller to where, in case the line is a helper's.
func whereFrom(stack report.Stack) string {
	if at := frames.CallerIndex(stack, frames.LeadIndex(stack)); at >= 0 && stack[at].Line > 0 {
		return where(stack) + " (from " + stack[at].Where() + ")"
	}
	return where(stack)
}

// badHandle tells of a call that was given a value that is no object of the kind that it takes. Its count is 0 if it
// never returned.
func (p *process) badHandle(f snapshot.FailedCall) {
	bad, wanted := f.Bad, familyNoun(f.Bad.Wanted)
	value := fmt.Sprintf("%#x, which is no %s that cltrace saw created,", bad.Value, wanted)
	switch {
	case bad.Value == 0:
		value = "a null " + wanted
	case bad.Is != calls.None:
		value = report.WithArticle(report.Noun(bad.Is.String(), "")) + " for " + report.WithArticle(wanted)
	}
	var creation *snapshot.FailedCall // the latest of that kind that failed
	var createdAt report.Stack
	for _, other := range p.FailedCalls {
		made := calls.Table[other.Call()]
		if bad.Is == calls.None && other.CallSite != f.CallSite &&
			made.Kind.Family() == bad.Wanted && made.Operation.Makes() {
			creation, createdAt = &other, p.Call(other.CallSite).Frames
		}
	}
	p.note(report.NoteInvalidHandle, p.Call(f.CallSite).Frames, func(at string) string {
		text := fmt.Sprintf("%s at %s was given %s in parameter %d", f.Call(), at, value, bad.Position)
		if f.Count > 0 {
			text += fmt.Sprintf(", and failed%s with %s", times(f.Count), f.Status)
		}
		switch {
		case creation != nil:
			text += "\nit may come from a creation that failed: " + failure(*creation, where(createdAt))
		case bad.Value != 0 && bad.Is == calls.None:
			text += "\nlook for a variable that was never set, or memory that was freed or overwritten"
		}
		return text
	})
}
