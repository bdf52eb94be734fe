package notes

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

const (
	lastFailuresNamed = 3 // to explain a bad end
	originsNamed      = 8 // to explain a bad handle
)

// failureKey is the same for failures that read the same.
type failureKey struct {
	stacks.Call
	calls.Status
}

func (p *process) keyOf(f snapshot.FailedCall) failureKey {
	return failureKey{p.Call(f.CallSite), f.Status}
}

// failedCalls tells of the calls that were given a bad handle, and of the last that failed before a bad end.
// A failure that the note on a bad handle names has no note of its own, unless it had a bad handle too.
func (p *process) failedCalls() {
	failures := p.failuresToTell()
	isOrigin, isWorded := map[failureKey]bool{}, map[failureKey]bool{}
	origins := make([][]snapshot.FailedCall, len(failures))
	for i, f := range failures {
		isWorded[p.keyOf(f)], origins[i] = p.isSurelyBad(f.Bad), p.originsOf(f)
		for _, origin := range origins[i] {
			isOrigin[p.keyOf(origin)] = true
		}
	}
	for i, f := range failures {
		if p.isSurelyBad(f.Bad) {
			p.badHandle(f, origins[i], isWorded)
		} else if !isOrigin[p.keyOf(f)] {
			p.note(report.NoteFailedCall, p.Call(f.CallSite).Frames, p.failure(f, true))
		}
	}
}

// failuresToTell lists them as they happened, since one failure leads to the next. But those that the program went on
// from come last. A call whose bad handle caused a crash, and no failure, has a count of 0.
func (p *process) failuresToTell() []snapshot.FailedCall {
	var last, survived []snapshot.FailedCall
	for _, call := range p.Calls {
		if p.isSurelyBad(call.Bad) && p.out.Crashed {
			last = append(last, snapshot.FailedCall{CallSite: call.CallSite, Bad: call.Bad, Position: math.MaxUint64})
		}
	}
	listed, suspects := map[failureKey]bool{}, 0
	for _, f := range slices.Backward(p.FailedCalls) {
		isError := slices.ContainsFunc(p.Errors, func(e snapshot.Error) bool { return e.At == f.CallSite })
		switch {
		case listed[p.keyOf(f)], f.Count == 0 && !(p.out.Crashed && p.isSurelyBad(f.Bad)):
			continue
		case f.Count == 0:
		case f.Status.Blames() != calls.None && !isError: // a clean-up of null handles must not crowd out its cause
		case p.mayExplainTheEnd(f) && suspects < lastFailuresNamed:
			suspects++
		default:
			continue
		}
		listed[p.keyOf(f)] = true
		if f.Survived {
			survived = slices.Insert(survived, 0, f)
		} else {
			last = slices.Insert(last, 0, f)
		}
	}
	return append(last, survived...)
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

// failure gives the words for a failed call, alone or within another's note. See report.Note.Word.
func (p *process) failure(f snapshot.FailedCall, standsAlone bool) func(at string) string {
	var objects, contexts []report.Stack
	for _, in := range f.Contexts {
		objects = append(objects, p.Creation(in.Object).Frames)
		contexts = append(contexts, p.Creation(in.Context).Frames)
	}
	return func(at string) string {
		text := fmt.Sprintf("%s at %s failed%s, giving %s", f.Call(), at, times(f.Count), f.Status)
		if f.Survived && standsAlone {
			text += ", but the program went on"
		}
		if f.Status == calls.InvalidOperation && strings.HasPrefix(f.Call().String(), "clCreateImage") {
			text += "\nthe device has no images, or as with PoCL this stands for CL_IMAGE_FORMAT_NOT_SUPPORTED: " +
				"see clGetSupportedImageFormats"
		}
		if len(f.Contexts) == 0 {
			return text
		}
		text, which := text+"\nits objects belong to different contexts:", "a"
		for i, in := range f.Contexts {
			line := which + " context made at " + whereFrom(contexts[i])
			if p.Sites[in.Object].Kind != calls.Context {
				line = fmt.Sprintf("the %s made at %s is of %s", p.nounAt(in.Object), whereFrom(objects[i]), line)
			}
			text, which = text+"\n  "+line, "another"
		}
		return text + "\nan object works only in its own context, so a cache of them needs the context in its key"
	}
}

// whereFrom adds the caller to where, in case the line is a helper's.
func whereFrom(stack report.Stack) string {
	if at := frames.CallerIndex(stack, frames.LeadIndex(stack)); at >= 0 && stack[at].Line > 0 {
		return where(stack) + " (from " + stack[at].Where() + ")"
	}
	return where(stack)
}

// originsOf lists the latest failed calls that may have left a call with its bad handle. The trace cannot tell which of
// them the program handled.
func (p *process) originsOf(f snapshot.FailedCall) (origins []snapshot.FailedCall) {
	if !p.isSurelyBad(f.Bad) || f.Bad.Is != calls.None {
		return nil
	}
	for _, other := range p.FailedCalls {
		made := calls.Table[other.Call()]
		mayBeEarlier := other.Position < f.Position || other.Count > 1
		// A handle that is returned is null after a failure. One that is stored through a pointer stays as it was.
		fitsValue := f.Bad.Value == 0 || made.Operation == calls.OpEnqueue || made.Operation == calls.OpArray
		if made.Operation.Makes() && takes(f, made.Kind) && other.CallSite != f.CallSite && mayBeEarlier && fitsValue {
			origins = append(origins, other)
		}
	}
	return origins[max(0, len(origins)-originsNamed):]
}

// takes reports whether the bad handle of a call can stand for a kind. Only its name tells buffers from images.
func takes(f snapshot.FailedCall, kind calls.Kind) bool {
	name := f.Call().String()
	ofBuffer, ofImage := strings.Contains(name, "Buffer"), strings.Contains(name, "Image")
	if f.Bad.Wanted != calls.Buffer || ofBuffer == ofImage || strings.HasPrefix(name, "clCreateImage") {
		return kind.Family() == f.Bad.Wanted
	}
	return ofBuffer && kind == calls.Buffer || ofImage && kind == calls.Image
}

// badHandle tells of a call that was given a value that is no object of the kind that it takes. It only points to the
// failures that other notes word.
func (p *process) badHandle(f snapshot.FailedCall, origins []snapshot.FailedCall, isWorded map[failureKey]bool) {
	bad, wanted := f.Bad, strings.TrimPrefix(familyNoun(f.Bad.Wanted), "sub-") // any device will do
	value := fmt.Sprintf("%#x, which is no %s that cltrace saw created,", bad.Value, wanted)
	switch {
	case bad.Value == 0:
		value = "a null " + wanted
	case bad.Is != calls.None:
		value = report.WithArticle(report.Noun(bad.Is.String(), "")) + " for " + report.WithArticle(wanted)
	}
	var originWords []func() string
	for _, origin := range origins {
		stack, word := p.Call(origin.CallSite).Frames, p.failure(origin, false)
		if isWorded[p.keyOf(origin)] {
			word = func(at string) string { return origin.Call().String() + " at " + at }
		}
		isWorded[p.keyOf(origin)] = true
		originWords = append(originWords, func() string { return word(where(stack)) })
	}
	p.note(report.NoteInvalidHandle, p.Call(f.CallSite).Frames, func(at string) string {
		text := fmt.Sprintf("%s at %s was given %s in parameter %d", f.Call(), at, value, bad.Position)
		if f.Count > 0 {
			text += fmt.Sprintf(", and failed%s with %s", times(f.Count), f.Status)
		}
		from := "\nit may come from a call that failed: "
		for _, origin := range originWords {
			text, from = text+from+origin(), "\nor from another: "
		}
		if len(origins) == 0 && bad.Value != 0 && bad.Is == calls.None {
			text += "\nlook for a variable that was never set, or memory that was freed or overwritten"
			if f.Call().String() == "clSetKernelArg" && bad.Position > 1 {
				text += ". The call takes the handle's address, as in &buffer"
			}
		}
		return text
	})
}
