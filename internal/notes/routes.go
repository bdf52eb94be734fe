package notes

import (
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// untracedRoutes tells of signs that some calls went past the tracer.
func (p *process) untracedRoutes() {
	if len(p.UnknownFunctions) > 0 {
		p.say(report.NoteUnknownFunction, "the program fetched "+strings.Join(p.UnknownFunctions, ", ")+
			", which cltrace does not know: objects made that way are not tracked")
	}
	var unseen []string
	for family, count := range p.Unseen {
		if count > 0 {
			unseen = append(unseen, plain.Count(count, familyNoun(calls.Kind(family))))
		}
	}
	// A forked child releases what its parent made as a matter of course.
	if len(unseen) > 0 && !p.Forked {
		p.say(report.NoteUnknownHandle, "the program released "+strings.Join(unseen, ", ")+
			" that cltrace never saw created, so it may be making objects by a route that is not traced")
	}
	if p.Replaced > 0 {
		p.say(report.NoteUnseenRelease, "the driver reused the address of "+plain.Count(p.Replaced, "object")+
			" that cltrace never saw released, so the program may be releasing objects by a route that is not traced")
	}
}

func familyNoun(family calls.Kind) string {
	if family == calls.Buffer {
		return "memory object"
	}
	return report.Noun(family.String(), "")
}

// unseenFrees says that the program's frees do not pass through the library.
func (p *process) unseenFrees() {
	if p.Unwatched == 0 {
		return
	}
	p.note(report.NoteFreesUnseen, p.Call(p.Unwatched).Frames, func(at string) string {
		return "the program's calls of free are not seen, so host memory that is freed under a pending command is not " +
			"reported, starting with that of the call at " + at + ":\n" +
			"cltrace must be in LD_PRELOAD, before any allocator. It cannot see past Valgrind, or one in the executable"
	})
}
