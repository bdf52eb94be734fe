package analyze

import (
	"cmp"
	"slices"
	"strings"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// addErrors merges the errors of one type along one stack, on objects of one site. The host's memory has no site.
func (a *Analysis) addErrors() {
	type key struct {
		fault snapshot.Fault
		at    stacks.Call
		site  stacks.SiteID
	}
	type part struct {
		snapshot.Error
		process *traced
	}
	var all []part
	made := map[*traced]map[stacks.SiteID]uint64{}
	for _, p := range a.processes {
		if len(p.Errors) > 0 {
			made[p] = p.madeBySite()
		}
		for _, e := range p.Errors {
			all = append(all, part{e, p})
		}
	}
	keyOf := func(e part) key {
		k := key{fault: e.Fault, at: e.process.Call(e.At)}
		if e.Life.Site != 0 {
			k.site = e.process.SiteIDs[e.Life.Site-1]
		}
		return k
	}
	wholeStacks, faults := map[*report.Finding]report.Stack{}, map[*report.Finding]snapshot.Fault{}
	for _, parts := range tally.Groups(all, keyOf) {
		first := parts[0]
		f := first.process.newError(first.Error)
		f.Created.Count = max(1, made[first.process][keyOf(first).site])
		var scopes scopeTally
		for _, e := range parts {
			scopes.add(e.process, e.process.Scopes.Errors[e.Misuse], report.Amount{Count: e.Count})
			addShare(f, e.process, e.Count, 0)
		}
		f.Scopes, f.Tests = scopes.lists()
		wholeStacks[f], faults[f] = keyOf(first).at.Frames, first.Fault
		a.Report.Errors = append(a.Report.Errors, f)
	}
	slices.SortStableFunc(a.Report.Errors, func(a, b *report.Finding) int {
		return cmp.Or(cmp.Compare(faults[a], faults[b]), cmp.Compare(b.Count, a.Count),
			frames.CompareStacks(a.Stack, b.Stack), frames.CompareStacks(a.Created.Stack, b.Created.Stack))
	})
	fingerprint(a.Report.Errors, wholeStacks)
}

func (p *traced) madeBySite() map[stacks.SiteID]uint64 {
	made := map[stacks.SiteID]uint64{}
	for number, id := range p.SiteIDs {
		made[id] += p.Sites[number].Made
	}
	return made
}

func (p *traced) newError(e snapshot.Error) *report.Finding {
	f := newFinding(report.ClassError, calls.Buffer, p.Call(e.At))
	f.Error = &report.Error{Type: report.ErrorTypes[e.Fault].Name}
	isOfMemory := e.Fault.HasCommand() || e.Fault == snapshot.UseAfterFree
	if e.Life.Site == 0 {
		f.Kind, f.Created = report.KindHost, p.Call(e.Command.CallSite).Reference(1)
	} else {
		f.Created = p.Creation(e.Life.Site - 1).Reference(1)
		// The host memory under an image or a pipe goes as a buffer's.
		if kind := p.Sites[e.Life.Site-1].Kind; !isOfMemory || kind.Family() == calls.SVM {
			f.Kind = kind.String()
		}
	}
	if e.Life.Released != 0 && e.Fault != snapshot.StrandedUserEvent && !e.Fault.HasCommand() {
		f.LastRelease = new(p.Call(e.Life.Released).Reference(1))
	}
	if earlier := e.Earlier; earlier.Site != 0 && !isOfMemory {
		f.Earlier = &report.Life{
			Kind:    p.Sites[earlier.Site-1].Kind.String(),
			Created: p.Creation(earlier.Site - 1).Reference(1), Released: p.Call(earlier.Released).Reference(1),
		}
	}
	switch {
	case e.Fault == snapshot.UseAfterRelease:
		f.Stack, f.Argument, f.Repeated = withoutBindings(f.Stack), p.argumentOf(e), e.Argument.Repeated
	case e.Fault.HasCommand():
		f.Stack, f.Command = withoutContainers(withoutBindings(f.Stack)), p.commandOf(e)
	case e.Fault == snapshot.UseAfterFree && f.LastRelease != nil:
		f.Stack, f.LastRelease.Stack = withoutContainers(withoutBindings(f.Stack)), withoutContainers(f.LastRelease.Stack)
	}
	return f
}

// argumentOf is nil where the table's position may not be the program's: the calls that fill a command
// buffer have had two forms.
func (p *traced) argumentOf(e snapshot.Error) *report.Argument {
	switch a := e.Argument; {
	case a.Position == 0:
		return &report.Argument{Index: &a.Index, Kernel: a.Kernel, Name: a.Name, Set: p.UseIfAny(a.Set)}
	case calls.Table[e.At.Call()].Operation == calls.OpRecord:
		return nil
	default:
		return &report.Argument{Parameter: int(a.Position), Inside: a.Inside}
	}
}

func (p *traced) commandOf(e snapshot.Error) *report.Command {
	c := &report.Command{
		Use: p.Call(e.Command.CallSite).Use(), HasEvent: e.Command.HasEvent, OutOfOrder: e.Command.Unordered,
		Again: p.UseIfAny(e.Again),
	}
	c.Stack = withoutBindings(c.Stack)
	if e.Command.QueueSite != 0 && p.out.Created[calls.Queue.String()] > 1 {
		c.Queue = new(p.Creation(e.Command.QueueSite - 1).Use())
	}
	return c
}

// withoutBindings starts a stack at the caller of Khronos's C++ bindings. Their frames only repeat the call's
// name, and the handle was the caller's to keep alive.
func withoutBindings(stack report.Stack) report.Stack { return outside(stack, frames.IsKhronosBinding) }

// withoutContainers starts the stack of a free outside the headers of C++'s library, where the container dies.
func withoutContainers(stack report.Stack) report.Stack {
	return outside(stack, func(f *report.Frame) bool { return strings.Contains(f.File, "/include/c++/") })
}

// outside drops a stack's innermost frames of some sort, unless it has no others.
func outside(stack report.Stack, isDropped func(*report.Frame) bool) report.Stack {
	return stack[max(0, slices.IndexFunc(stack, func(f *report.Frame) bool { return !isDropped(f) })):]
}
