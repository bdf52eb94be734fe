package analyze

import (
	"cmp"
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

type errorDraft struct {
	*report.Finding
	key    errorKey
	scopes *scopeTally
}

// errorKey merges errors of one type along one stack, on objects of one site. The host's memory has no site.
type errorKey struct {
	fault snapshot.Fault
	at    callKey
	site  *site
}

func (b *Analysis) addErrors(p *traced) {
	drafts := map[errorKey]*errorDraft{}
	for _, draft := range b.errors {
		drafts[draft.key] = draft
	}
	for _, e := range p.Errors {
		key := errorKey{fault: e.Fault, at: b.keyAt(p, e.At)}
		if e.Life.Site != 0 {
			key.site = b.site(p, e.Life.Site-1)
		}
		draft := drafts[key]
		if draft == nil {
			draft = &errorDraft{Finding: b.newError(p, e, key), key: key}
			drafts[key], b.errors = draft, append(b.errors, draft)
		}
		draft.scopes = draft.scopes.with(p, p.Scopes.Errors[e.Misuse], report.Amount{Count: e.Count})
		addShare(draft.Finding, p, e.Count, 0)
	}
}

func (b *Analysis) newError(p *traced, e snapshot.Error, key errorKey) *report.Finding {
	if e.Fault.HasCommand() || e.Fault == snapshot.UseAfterFree {
		return b.newMemoryError(p, e, key)
	}
	life := b.life(p, e.Life)
	out := newFinding(report.ClassError, key.site.kind, key.at.call, key.at.stack)
	out.Error = &report.Error{Type: report.ErrorTypes[e.Fault].Name, Created: life.Created}
	if e.Fault != snapshot.StrandedUserEvent && e.Life.Released != 0 {
		out.LastRelease = &life.Released
	}
	if e.Earlier.Site != 0 {
		out.Earlier = new(b.life(p, e.Earlier))
	}
	if e.Fault == snapshot.UseAfterRelease {
		out.Stack, out.Argument = withoutBindings(out.Stack), b.argumentOf(p, e)
		out.Repeated = e.Argument.Repeated
	}
	return out
}

func (b *Analysis) life(p *traced, life snapshot.Life) report.Life {
	made := p.Sites[life.Site-1]
	return report.Life{
		Kind: made.Kind.String(), Created: b.keyAt(p, made.CallSite).reference(1),
		Released: b.keyAt(p, life.Released).reference(1),
	}
}

func (b *Analysis) finishErrors() {
	slices.SortStableFunc(b.errors, func(a, b *errorDraft) int {
		return cmp.Or(cmp.Compare(a.key.fault, b.key.fault), cmp.Compare(b.Count, a.Count),
			frames.CompareStacks(a.Stack, b.Stack),
			frames.CompareStacks(a.Created.Stack, b.Created.Stack))
	})
	b.fingerprints(len(b.errors), func(i int) (string, *report.Finding, *stack) {
		return b.errors[i].Type, b.errors[i].Finding, b.errors[i].key.at.stack
	})
	for _, draft := range b.errors {
		draft.Scopes, draft.Tests = draft.scopes.lists()
		b.Report.Errors = append(b.Report.Errors, draft.Finding)
	}
}

// argumentOf is nil where the table's position may not be the program's: the calls that fill a command
// buffer have had two forms.
func (b *Analysis) argumentOf(p *traced, e snapshot.Error) *report.Argument {
	a := e.Argument
	switch {
	case a.Position == 0:
		return &report.Argument{Index: &a.Index, Kernel: a.Kernel, Name: a.Name, Set: b.keyIfAny(p, a.Set).use()}
	case calls.Table[e.At.Call()].Operation == calls.OpRecord:
		return nil
	}
	return &report.Argument{Parameter: int(a.Position), Inside: a.Inside}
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
