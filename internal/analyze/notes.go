package analyze

import (
	"cltrace/internal/notes"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// noteSteps each look at one process for one sort of note. Their order is that of the notes.
var noteSteps = []func(*Analysis, *traced){
	(*Analysis).noteUntracedRoutes,
	(*Analysis).noteUnseenFrees,
	(*Analysis).noteFork,
	(*Analysis).noteUserEvents,
	(*Analysis).noteFailedCalls,
	(*Analysis).notePileUps,
	(*Analysis).noteShortages,
	(*Analysis).noteFailedBuilds,
	(*Analysis).noteQueued,
	(*Analysis).noteCollectors,
	(*Analysis).noteClimbs,
}

func (b *Analysis) addNotes(p *traced) {
	for _, step := range noteSteps {
		step(b, p)
	}
}

// note adds a note on a process.
func (b *Analysis) note(p *traced, noteType string, stack report.Stack, facts report.Facts) {
	b.Report.Notes = append(b.Report.Notes, report.Note{Type: noteType, PID: p.PID, Stack: stack, Facts: facts})
}

// noteUntracedRoutes tells of signs that some calls went past the tracer.
func (b *Analysis) noteUntracedRoutes(p *traced) {
	if len(p.UnknownFunctions) > 0 {
		b.note(p, report.NoteUnknownFunction, nil, notes.UnknownFunctions(p.UnknownFunctions))
	}
	var unseen notes.UnknownHandles
	for family, count := range p.Unseen {
		if count > 0 {
			unseen = append(unseen, report.NameCount{Name: calls.Kind(family).String(), Count: count})
		}
	}
	// A forked child releases what its parent made as a matter of course.
	if len(unseen) > 0 && !p.Forked {
		b.note(p, report.NoteUnknownHandle, nil, unseen)
	}
	if p.Replaced > 0 {
		b.note(p, report.NoteUnseenRelease, nil, notes.UnseenReleases(p.Replaced))
	}
}

// noteSymbols tells what is wrong with the binaries, if there is a finding whose stack might suffer.
func (b *Analysis) noteSymbols() {
	if len(b.Report.All()) == 0 {
		return
	}
	for _, w := range b.stacks.resolver.Warnings() {
		b.Report.Notes = append(b.Report.Notes,
			report.Note{Type: report.NoteSymbols, Message: w.String(), Module: w.Module, Problem: w.Problem})
	}
}

func (b *Analysis) noteUnseenFrees(p *traced) {
	if p.Unwatched != 0 {
		b.note(p, report.NoteFreesUnseen, b.use(p, p.Unwatched).Stack, notes.FreesUnseen{})
	}
}
