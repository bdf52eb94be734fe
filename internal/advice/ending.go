package advice

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/report"
)

// endingNotes are the types of note that are told with their process's ending, if it has one.
var endingNotes = []string{
	report.NoteUsedAfterFork, report.NoteWaitsForUserEvent, report.NoteInvalidHandle, report.NoteFailedCall,
}

// wordEndings gives the report its endings, the worst first. The notes must have their words.
func wordEndings(r *report.Report) {
	notesOf := map[int][]*report.Note{}
	for i := range r.Notes {
		if n := &r.Notes[i]; slices.Contains(endingNotes, n.Type) {
			notesOf[n.PID] = append(notesOf[n.PID], n)
		} else {
			n.InEnding = n.Type == report.NoteCrash
		}
	}
	r.Endings = nil
	alike := map[string]int{}
	for i := range r.Processes {
		p := &r.Processes[i]
		if !hasEnding(r, p, len(notesOf[p.PID]) > 0) {
			continue
		}
		e := ending(p, notesOf[p.PID])
		if alike[e.ID]++; alike[e.ID] == 1 {
			r.Endings = append(r.Endings, e)
		}
	}
	for _, e := range r.Endings {
		if others := alike[e.ID] - 1; others > 0 {
			e.Title += " (and " + plain.Count(others, "other process") + " likewise)"
		}
	}
	slices.SortStableFunc(r.Endings, func(a, b *report.Ending) int { return urgency(b) - urgency(a) })
	if r.Status != 0 && !slices.ContainsFunc(r.Processes, func(p report.Process) bool { return !p.Descendant }) {
		title := fmt.Sprintf("the command ended with status %d", r.Status)
		r.Endings = append(r.Endings, &report.Ending{Title: title, ID: "command"})
	}
	r.Sequel = sequel(r)
}

// hasEnding leaves out the descendants that end as they may well be meant to: by _exit or exec, with a status, or
// killed by a command that ends well, as a pool's workers are.
func hasEnding(r *report.Report, p *report.Process, hasNotes bool) bool {
	switch {
	case p.End == report.Running:
		return len(p.InCall) > 0
	case p.Crashed:
		return true
	case p.Signal != "":
		mayBeOutOfMemory := p.Signal == "SIGKILL"
		return r.ProgramFailed() || r.IsUnsure() || p.IsStalled() || mayBeOutOfMemory
	case p.Descendant:
		return p.Status != 0 && (hasNotes || len(p.InCall) > 0)
	}
	return p.Status != 0 || p.CutShort
}

// urgency puts the process that went wrong before the parent that only passed its status on.
func urgency(e *report.Ending) int {
	switch {
	case e.Process.Crashed:
		return 3
	case e.Process.IsStalled():
		return 2
	}
	return min(len(e.Details), 1)
}

// sequel is report.Report.Sequel. Objects that piled up are the likely reason for a kill or a crash,
// so they come first.
func sequel(r *report.Report) string {
	if len(r.Endings) == 0 || r.Endings[0].Process == nil || r.Endings[0].Process.IsStalled() {
		return ""
	}
	p := r.Endings[0].Process
	switch {
	case !hasHoard(r, p):
		return ""
	case len(r.Processes) > 1:
		return r.Endings[0].Title
	case p.End == report.Running:
		return "it " + p.Outcome()
	}
	return "then it " + p.Outcome()
}

// hasHoard reports whether objects piled up in a process until it was stopped.
func hasHoard(r *report.Report, p *report.Process) bool {
	return slices.ContainsFunc(r.Listed, func(c *report.Cause) bool {
		piledUp := c.Leak != nil && !c.Live && p.CutShort || c.Growth != nil && c.AmidWork && p.Signal != ""
		return piledUp && slices.ContainsFunc(c.Shares, func(s report.Share) bool { return s.PID == p.PID })
	})
}

func ending(p *report.Process, notes []*report.Note) *report.Ending {
	e := &report.Ending{Process: p, Title: p.Title() + " " + p.Outcome(), Fix: exitFix(p, notes)}
	say := func(stack report.Stack, text string) {
		e.Details = append(e.Details, report.Remark{Text: text, Stack: stack})
	}
	identity := []string{p.Outcome()}
	if p.Crashed && p.Signal == "" {
		say(nil, "no signal was seen: a handler of faults may have ended it, or another thread or process")
	}
	if p.Crashed && p.Fault == nil && len(p.InCall) > 1 {
		say(nil, "several threads were in calls, and any thread may have faulted")
	}
	launches := p.InFlight
	for _, calls := range AlikeCalls(p.InCall) {
		call := calls[0]
		say(call.Stack, CallText(p, call, len(calls)))
		identity = append(identity, call.Call+" "+frames.Lead(call.Stack).Function)
		if call.Launch != nil {
			launches = nil
		}
	}
	if p.Fault != nil && len(p.InCall) == 0 {
		say(p.Fault.Stack, "the fault, after main had returned or exit was called")
	}
	for _, launch := range launches[:min(len(launches), 3)] {
		say(nil, "in flight: "+launchText(launch))
	}
	for _, n := range notes {
		n.InEnding = true
		// The first call's callers are enough to find one's way.
		if len(e.Stacks()) == 0 {
			say(n.Stack, n.Message)
		} else {
			say(nil, n.Message)
		}
		identity = append(identity, n.Type+" "+frames.Lead(n.Stack).Function)
	}
	e.ID = frames.Hash(identity, nil)
	return e
}

// AlikeCalls gathers the threads that are in the same call.
func AlikeCalls(all []report.Call) [][]report.Call {
	numbers := frames.NewNumbers()
	return tally.Groups(all, func(c report.Call) [2]string { return [2]string{c.Call, numbers.Key(c.Stack)} })
}

// CallText is a call that some threads of a process are in: "in clFinish at blur.c:12, which has waited 4.1 s".
func CallText(p *report.Process, call report.Call, threads int) string {
	text := "in " + call.Call + " at " + where(call.Stack)
	if call.ByCltrace {
		text = "in " + call.Call + ", which cltrace called to describe an object"
	}
	if threads > 1 {
		text += " (" + plain.Count(threads, "thread") + ")"
	}
	if call.InCallback {
		text += ", inside a callback"
	}
	if verb := "had"; call.WaitedSeconds > 0 {
		if p.End == report.Running {
			verb = "has"
		}
		text += fmt.Sprintf(", which %s waited %.1f s", verb, call.WaitedSeconds)
	}
	switch launch := call.Launch; {
	case call.RunsCallback:
		text += ", running one of the program's callbacks"
	case launch != nil && launch.Call == call.Call && slices.Equal(launch.Stack, call.Stack):
		text += fmt.Sprintf(", launching kernel %q", launch.Kernel)
	case launch != nil:
		text += "; in flight: " + launchText(launch)
	}
	return text
}

func launchText(l *report.Launch) string {
	text := fmt.Sprintf("kernel %q, launched at %s", l.Kernel, where(l.Stack))
	if l.Count > 1 {
		text += ", the last of " + plain.Count(l.Count, "launch") + " since the queue was waited for"
	}
	return text
}

// exitFix says what to do about a crash or a hang that a call of ours, or the order of clean-up at exit, explains.
func exitFix(p *report.Process, notes []*report.Note) string {
	isExplained := slices.ContainsFunc(notes, func(n *report.Note) bool {
		isBlamed := func(c report.Call) bool { return slices.Equal(c.Stack, n.Stack) }
		return n.Type == report.NoteWaitsForUserEvent ||
			n.Type != report.NoteFailedCall && slices.ContainsFunc(p.InCall, isBlamed)
	})
	waitsInCallback := slices.ContainsFunc(p.InCall, func(c report.Call) bool {
		waits := c.Call == "clFinish" || c.Call == "clWaitForEvents" || strings.HasPrefix(c.Call, "clEnqueue")
		return waits && c.InCallback && c.IsStalled()
	})
	switch {
	case p.Crashed && len(p.InCall) == 1 && p.InCall[0].ByCltrace:
		return "the program did not make this call, and may well run untraced. " +
			"Please report it as a bug in cltrace, with the driver's name and version"
	case waitsInCallback:
		return "a callback must not wait for commands: hand that work to a thread of the program's own"
	case isExplained || !p.DuringExit || !p.Crashed && !p.IsStalled():
		return ""
	case len(p.InCall) > 0:
		return "release OpenCL objects, and end the threads that use them, before main returns. " +
			"By the time of a static destructor or an exit handler, the driver may have shut down"
	case len(p.InFlight) > 0:
		return "call clFinish on each queue before main returns, so that the driver is idle when it shuts down"
	case p.Fault != nil && p.Fault.Driver != "":
		return "the driver crashed in its own clean-up. Update " + filepath.Base(p.Fault.Driver) +
			", or if the program does not need it, leave its .icd file out of OCL_ICD_VENDORS"
	}
	return ""
}
