package analyze

import (
	"slices"
	"strings"

	"cltrace/internal/notes"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// newMemoryError is for memory that died or changed while OpenCL had it.
func (b *Analysis) newMemoryError(p *traced, e snapshot.Error, key errorKey) *report.Finding {
	out := newFinding(report.ClassError, calls.Buffer, key.at.call, key.at.stack)
	out.Stack = withoutContainers(withoutBindings(out.Stack))
	out.Error = &report.Error{Type: report.ErrorTypes[e.Fault].Name}
	if e.Fault.HasCommand() {
		out.Command = b.command(p, e)
	} else {
		out.LastRelease = new(b.reference(p, e.Life.Released, 1))
		out.LastRelease.Stack = withoutContainers(out.LastRelease.Stack)
	}
	if key.site == nil {
		out.Kind, out.Created = report.KindHost, b.reference(p, e.Command.CallSite, 1)
		return out
	}
	out.Created = b.reference(p, p.Sites[e.Life.Site-1].CallSite, 1)
	if key.site.kind.Family() == calls.SVM {
		out.Kind = key.site.kind.String()
	}
	return out
}

func (b *Analysis) command(p *traced, e snapshot.Error) *report.Command {
	enqueue := b.reference(p, e.Command.CallSite, 1)
	c := &report.Command{
		Use:      report.Use{Call: enqueue.Call, Stack: withoutBindings(enqueue.Stack)},
		HasEvent: e.Command.HasEvent, OutOfOrder: e.Command.Unordered, Again: b.useKey(p, e.Again).use(),
	}
	if e.Command.QueueSite != 0 && b.Report.Processes[p.index].Created[calls.Queue.String()] > 1 {
		c.Queue = b.useKey(p, p.Sites[e.Command.QueueSite-1].CallSite).use()
	}
	return c
}

// withoutContainers starts the stack of a free outside the headers of C++'s library, where the container dies.
func withoutContainers(stack report.Stack) report.Stack {
	return stack[max(0, slices.IndexFunc(stack, func(f *report.Frame) bool { return !strings.Contains(f.File, "/include/c++/") })):]
}

func (b *Analysis) noteUnseenFrees(p *traced) {
	if p.Unwatched != 0 {
		b.note(p, report.NoteFreesUnseen, b.reference(p, p.Unwatched, 1).Stack, notes.FreesUnseen{})
	}
}
