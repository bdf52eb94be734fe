// Package notes has the facts of each sort of note, and the words for them. The analysis gathers the facts. They are
// worded last, when it is known whose code each frame is.
package notes

import (
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/report"
)

// NeedsStack reports whether a note has a stack whose line its message does not name.
func NeedsStack(n report.Note) bool {
	return len(n.Stack) > 0 && !strings.Contains(n.Message, where(n.Stack))
}

// Line is a note for the formats that have no room for its stack.
func Line(r *report.Report, n report.Note) string {
	if NeedsStack(n) {
		return r.NoteInALine(n) + " (" + frames.Lead(n.Stack).Label() + ")"
	}
	return r.NoteInALine(n)
}

// Objects is some objects of one site.
type Objects struct {
	report.Amount
	Noun string
	Made report.Stack
}

// words is "3 buffers (1.5 KiB) made at blur.c:12".
func (o Objects) words() string { return o.Amount.Words(o.Noun) + " made at " + where(o.Made) }

func (o Objects) withoutBytes() Objects {
	o.Bytes = 0
	return o
}

func where(stack report.Stack) string { return frames.Lead(stack).Where() }

// whereFrom adds the caller, in case the line is a helper's.
func whereFrom(stack report.Stack) string {
	if at := frames.CallerIndex(stack, frames.LeadIndex(stack)); at >= 0 && stack[at].Line > 0 {
		return where(stack) + " (from " + stack[at].Where() + ")"
	}
	return where(stack)
}

// times is " 3 times", and nothing for once.
func times(count uint64) string {
	if count == 1 {
		return ""
	}
	return " " + plain.Count(count, "time")
}
