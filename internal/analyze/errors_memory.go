package analyze

import (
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
		out.LastRelease = new(b.keyAt(p, e.Life.Released).reference(1))
		out.LastRelease.Stack = withoutContainers(out.LastRelease.Stack)
	}
	if key.site == nil {
		out.Kind, out.Created = report.KindHost, b.keyAt(p, e.Command.CallSite).reference(1)
		return out
	}
	out.Created = b.keyAt(p, p.Sites[e.Life.Site-1].CallSite).reference(1)
	if key.site.kind.Family() == calls.SVM {
		out.Kind = key.site.kind.String()
	}
	return out
}

func (b *Analysis) command(p *traced, e snapshot.Error) *report.Command {
	enqueue := b.use(p, e.Command.CallSite)
	enqueue.Stack = withoutBindings(enqueue.Stack)
	c := &report.Command{
		Use:      enqueue,
		HasEvent: e.Command.HasEvent, OutOfOrder: e.Command.Unordered, Again: b.keyIfAny(p, e.Again).use(),
	}
	if e.Command.QueueSite != 0 && b.Report.Processes[p.index].Created[calls.Queue.String()] > 1 {
		c.Queue = b.keyIfAny(p, p.Sites[e.Command.QueueSite-1].CallSite).use()
	}
	return c
}
