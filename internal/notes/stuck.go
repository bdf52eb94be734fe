package notes

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// userEvents tells of the user events with no status that hold up a call in progress.
func (p *process) userEvents() {
	told := map[stacks.SiteID]bool{}
	for _, call := range p.Calls {
		for _, number := range call.UserEvents {
			if told[p.SiteIDs[number]] || p.EndedWell {
				continue
			}
			told[p.SiteIDs[number]] = true
			p.note(report.NoteWaitsForUserEvent, p.Creation(number).Frames, func(at string) string {
				return fmt.Sprintf("%s is held up by the user event made at %s, which has no status\n"+
					"call clSetUserEventStatus before the wait or from another thread, on error paths too",
					call.Call(), at)
			})
		}
	}
}

// useAfterFork tells a forked child whose calls fail or never return that its driver was started in its parent.
func (p *process) useAfterFork() {
	if !p.Forked {
		return
	}
	var blamed []report.Use
	for _, call := range p.out.InCall {
		if p.out.Crashed || call.IsStalled() {
			blamed = append(blamed, call.Use)
		}
	}
	for _, f := range slices.Backward(p.FailedCalls) {
		// A pool's worker hands its failure to its parent, and ends well.
		matters := !f.Status.AnswersProbe() && (p.out.HasFailed() || !f.Survived) || !f.Survived && p.out.HasFailed()
		if f.Count > 0 && matters && !p.hasWrongArguments(f) {
			blamed = append(blamed, p.Call(f.CallSite).Use())
		}
	}
	if len(blamed) == 0 {
		return
	}
	p.note(report.NoteUsedAfterFork, blamed[0].Stack, func(at string) string {
		return fmt.Sprintf("%s at %s calls a driver that the parent had started before the fork\n"+
			"a child has none of a driver's threads or connections. Fork before the first OpenCL call, or start a new "+
			`program: exec, or Python's "spawn" method`, blamed[0].Call, at)
	})
}

// hasWrongArguments reports whether a call would have failed without a fork too. A driver that refuses a child may
// well call its handles, its platform or the operation invalid, but not a size or a flag.
func (p *process) hasWrongArguments(f snapshot.FailedCall) bool {
	what, isInvalid := strings.CutPrefix(f.Status.String(), "CL_INVALID_")
	return p.isSurelyBad(f.Bad) ||
		isInvalid && f.Status.Blames() == calls.None && what != "PLATFORM" && what != "OPERATION"
}
