// Package notes finds what is worth saying of a process besides its findings. Each note's words are a function,
// since the lines that they name can be chosen only when it is known whose code each frame is.
package notes

import (
	"cltrace/internal/analyze/stacks"
	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/internal/symbols"
	"cltrace/report"
)

// process is one on which notes are being made.
type process struct {
	*stacks.Process
	out   *report.Process
	notes []report.Note
}

// Part makes of some objects of one of the tracker's sites a finding, as cause.Parts takes them.
type Part func(number uint32, amount report.Amount) *report.Finding

// Of gives the notes on a process. Out is what the report says of it.
func Of(traced *stacks.Process, out *report.Process, part Part) []report.Note {
	p := &process{Process: traced, out: out}
	p.untracedRoutes()
	p.unseenFrees()
	p.useAfterFork()
	p.userEvents()
	p.failedCalls()
	p.pileUps()
	p.shortages(part)
	p.failedBuilds()
	p.queued()
	p.collectors()
	p.climbs()
	return p.notes
}

// OfSymbols tells what is wrong with the binaries.
func OfSymbols(warnings []symbols.Warning) (notes []report.Note) {
	for _, w := range warnings {
		notes = append(notes,
			report.Note{Type: report.NoteSymbols, Message: w.String(), Module: w.Module, Problem: w.Problem})
	}
	return notes
}

// say adds a note that names no line.
func (p *process) say(noteType, message string) {
	p.notes = append(p.notes, report.Note{Type: noteType, PID: p.PID, Message: message})
}

// note adds a note on a stack. See report.Note.Word.
func (p *process) note(noteType string, stack report.Stack, word func(at string) string) {
	p.notes = append(p.notes, report.Note{Type: noteType, PID: p.PID, Stack: stack, Word: word})
}

// nounAt is what the objects of one of the tracker's sites are called.
func (p *process) nounAt(number uint32) string {
	return report.Noun(p.Sites[number].Kind.String(), p.Sites[number].Call().String())
}

func where(stack report.Stack) string { return frames.Lead(stack).Where() }

// times is " 3 times", and nothing for once.
func times(count uint64) string {
	if count == 1 {
		return ""
	}
	return " " + plain.Count(count, "time")
}
