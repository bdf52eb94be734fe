package analyze

import (
	"slices"

	"cltrace/internal/notes"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// lastFailuresNamed is how many of the last failed calls a bad end is explained with.
const lastFailuresNamed = 3

// lastFailures picks the failed calls that may have brought a process to a bad end, the latest first.
func lastFailures(p *traced, out *report.Process) (last []snapshot.FailedCall) {
	// A signal from outside is no sign that anything had gone wrong.
	wentWrong := out.Crashed || out.Status != 0 || out.IsStalled()
	for _, f := range slices.Backward(p.FailedCalls) {
		isSuspect := !f.Survived && out.HasFailed() || wentWrong && !f.Status.AnswersProbe()
		if isSuspect && len(last) < lastFailuresNamed {
			last = append(last, f)
		}
	}
	return last
}

// noteFailedCalls tells of the calls that were given a bad handle, and of the last that failed before a bad end.
func (b *Analysis) noteFailedCalls(p *traced) {
	out := &b.Report.Processes[p.index]
	last := lastFailures(p, out)
	for _, call := range p.Calls {
		if bad := p.badHandle(call.Bad); bad != nil && out.Crashed {
			b.noteBadHandle(p, call.CallSite, notes.FailedCall{Call: call.Call().String()}, bad)
		}
	}
	type key struct {
		callKey
		calls.Status
	}
	told := map[key]bool{}
	for _, f := range slices.Backward(p.FailedCalls) {
		isLast := slices.ContainsFunc(last, func(l snapshot.FailedCall) bool { return l.Position == f.Position })
		isError := slices.ContainsFunc(p.Errors, func(e snapshot.Error) bool { return e.At == f.CallSite })
		k := key{b.keyAt(p, f.CallSite), f.Status}
		if told[k] || !isLast && (f.Status.Blames() == calls.None || isError) {
			continue
		}
		told[k] = true
		facts := notes.FailedCall{Call: f.Call().String(), Times: f.Count, Status: f.Status}
		if bad := p.badHandle(f.Bad); bad != nil {
			b.noteBadHandle(p, f.CallSite, facts, bad)
			continue
		}
		for _, in := range f.Contexts {
			facts.Contexts = append(facts.Contexts, notes.InContext{
				Object: b.site(p, in.Object).objects(report.Amount{}), Context: b.site(p, in.Context).stack.shown(),
			})
		}
		b.note(p, report.NoteFailedCall, k.stack.shown(), facts)
	}
}

// badHandle drops the doubt about a value that a forked child may have from its parent.
func (p *traced) badHandle(bad *snapshot.BadHandle) *snapshot.BadHandle {
	if bad != nil && p.Forked && bad.Value != 0 && bad.Is == calls.None {
		return nil
	}
	return bad
}

func (b *Analysis) noteBadHandle(p *traced, at snapshot.CallSite, call notes.FailedCall, bad *snapshot.BadHandle) {
	facts := notes.BadHandle{FailedCall: call, BadHandle: *bad}
	for _, f := range p.FailedCalls {
		made := calls.Table[f.Call()]
		if bad.Is == calls.None && f.CallSite != at && made.Kind.Family() == bad.Wanted && made.Operation.Makes() {
			facts.Creation = &notes.FailedCall{Call: made.Name, Times: f.Count, Status: f.Status}
			facts.CreationStack = b.stacks.of(p, f.Stack()).shown()
		}
	}
	b.note(p, report.NoteInvalidHandle, b.stacks.of(p, at.Stack()).shown(), facts)
}

// noteUserEvents tells of the user events with no status that hold up a call in progress.
func (b *Analysis) noteUserEvents(p *traced) {
	told := map[*site]bool{}
	for _, call := range p.Calls {
		for _, number := range call.UserEvents {
			if s := b.site(p, number); !told[s] && !p.EndedWell {
				told[s] = true
				b.note(p, report.NoteWaitsForUserEvent, s.stack.shown(), notes.UserEvent{Call: call.Call().String()})
			}
		}
	}
}

// noteFork tells a forked child whose calls fail or never return that its driver was started in its parent.
func (b *Analysis) noteFork(p *traced) {
	if !p.Forked {
		return
	}
	out := &b.Report.Processes[p.index]
	var blamed []report.Use
	for _, call := range out.InCall {
		if out.Crashed || call.IsStalled() {
			blamed = append(blamed, call.Use)
		}
	}
	for _, f := range slices.Backward(p.FailedCalls) {
		// A pool's worker hands its failure to its parent, and ends well.
		if !f.Status.AnswersProbe() && (out.HasFailed() || !f.Survived) || !f.Survived && out.HasFailed() {
			blamed = append(blamed, b.use(p, f.CallSite))
		}
	}
	if len(blamed) > 0 {
		b.note(p, report.NoteUsedAfterFork, blamed[0].Stack, notes.AfterFork{Call: blamed[0].Call})
	}
}
