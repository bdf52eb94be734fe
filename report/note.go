package report

import (
	"fmt"
	"slices"
	"strings"
)

// The types of note that a run gives.
const (
	NoteUnknownFunction     = "unknown-function"
	NoteUnknownHandle       = "unknown-handle"
	NoteUnseenRelease       = "unseen-release"
	NoteFreesUnseen         = "frees-unseen"
	NotePileUp              = "pile-up"
	NoteResidentMemory      = "resident-memory"
	NoteUnusedPattern       = "unused-pattern"
	NoteSymbols             = "symbols"
	NoteAllocationFailed    = "allocation-failed"
	NoteReleasedButQueued   = "released-but-queued"
	NoteDriverMemory        = "driver-memory"
	NoteDeviceMemory        = "device-memory"
	NoteBuildFailed         = "build-failed"
	NoteReleasedByCollector = "released-by-collector"
	NoteCrash               = "crash"
	NoteFailedCall          = "failed-call"
	NoteInvalidHandle       = "invalid-handle"
	NoteUsedAfterFork       = "used-after-fork"
	NoteWaitsForUserEvent   = "waits-for-user-event"
)

// Note is an observation that does not affect the gate.
type Note struct {
	Type    string `json:"type"`
	Message string `json:"message"` // further lines, if it has any, give details or advice
	PID     int    `json:"pid,omitempty"`
	// Stack is that of the call to blame. For NoteReleasedButQueued and NoteWaitsForUserEvent it is the creation's.
	Stack Stack `json:"stack"`
	// Module is the binary that a note on symbols is about, and Problem is what is wrong with it: "is missing".
	Module  string `json:"module,omitempty"`
	Problem string `json:"problem,omitempty"`
	// InEnding says that one of Report.Endings tells it.
	InEnding bool `json:"-"`
	// Lead is the frame by which to name Stack. It is nil if there is none, or if Message names it already.
	Lead *Frame `json:"-"`
	// Word gives the Message, once it is known whose code each frame is. It takes where Stack leads, such as
	// "blur.c:12". It is nil in a note that came with its message.
	Word func(at string) string `json:"-"`
}

// IsSerious reports whether a note tells of trouble in the program, or of a reason to distrust the gate.
// The others only say how to get a better report, or repeat what the report opens with.
func (n Note) IsSerious() bool {
	return !slices.Contains([]string{NoteSymbols, NoteUnusedPattern, NoteCrash}, n.Type)
}

// OtherNotes lists the notes that no ending tells.
func (r *Report) OtherNotes() []Note {
	return slices.DeleteFunc(slices.Clone(r.Notes), func(n Note) bool { return n.InEnding })
}

// DropNotes takes out the notes of some types, which a step is about to give again.
func (r *Report) DropNotes(types ...string) {
	r.Notes = slices.DeleteFunc(r.Notes, func(n Note) bool { return slices.Contains(types, n.Type) })
}

// SymbolsAdvice is what to do about a SymbolsProblem.
const SymbolsAdvice = "give --debug-dir a folder with the binary or its debug file"

// SymbolsProblem says what is wrong with a binary's symbols, such as "/src/app is missing". It is empty if nothing is.
func (r *Report) SymbolsProblem(module string) string {
	for _, n := range r.Notes {
		if n.Module != "" && n.Module == module {
			return n.Module + " " + n.Problem
		}
	}
	return ""
}

// NoteText is a note's message, with its process if the report has several.
func (r *Report) NoteText(n Note) string {
	if n.PID != 0 && len(r.Processes) > 1 {
		return fmt.Sprintf("pid %d: %s", n.PID, n.Message)
	}
	return n.Message
}

// NoteInALine is NoteText with its lines joined.
func (r *Report) NoteInALine(n Note) string {
	return strings.NewReplacer(":\n", ": ", "\n  ", "; ", "\n", ". ").Replace(r.NoteText(n))
}

// NoteWithLead is NoteInALine for the formats that have no room for a stack.
func (r *Report) NoteWithLead(n Note) string {
	if n.Lead == nil {
		return r.NoteInALine(n)
	}
	return r.NoteInALine(n) + " (" + n.Lead.Label() + ")"
}
