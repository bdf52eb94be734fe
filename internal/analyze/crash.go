package analyze

import (
	"slices"

	"cltrace/report"
)

// faults are the signals that a process brings on itself.
var faults = []string{"SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP", "SIGSYS"}

// addCrashes says which processes crashed and in which calls, and marks the leaks that were merely live then.
func (b *Analysis) addCrashes() {
	for _, p := range b.processes {
		out := &b.Report.Processes[p.index]
		for _, place := range p.InCall {
			call := b.reference(p, place, 1)
			out.InCall = append(out.InCall, report.Use{Call: call.Call, Stack: call.Stack})
		}
		// An unfinished call is the only sign of a crash whose signal nobody saw, or a handler turned into _exit.
		isUnexplained := out.End == report.Abrupt && !p.EndedWell
		out.Crashed = slices.Contains(faults, p.Signal) || isUnexplained && len(p.InCall) > 0
		if out.Crashed {
			b.Report.Notes = slices.Insert(b.Report.Notes, 0, crashNote(out))
		}
	}
	// A site that was growing is no exception: loading data before the first launch looks the same.
	survived := func(s report.Share) bool { return !b.Report.Processes[s.Process].Crashed }
	for _, leak := range b.Report.Leaks {
		leak.LiveAtCrash = !slices.ContainsFunc(leak.Shares, survived)
	}
}

// crashNote tells of a crash in the formats that have no better room for it.
func crashNote(p *report.Process) report.Note {
	note := report.Note{Type: report.NoteCrash, PID: p.PID, Message: p.CrashText()}
	if len(p.InCall) > 0 {
		note.Stack = p.InCall[0].Stack
	}
	return note
}
