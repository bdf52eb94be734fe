package tracker

import (
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// This file tells observe.Ending what the table knows of the handles of a call that fails or never returns.

// DiedIn says that the process died while a thread was in a call.
func (t *Table) DiedIn(a record.Activity) {
	t.confirmSuspects(a.Site)
	if call, valid := t.Explain(a); valid {
		t.observed.ending.InCall = append(t.observed.ending.InCall, call)
		t.confirmBad(call.CallSite, call.Bad)
	}
}

// doubt is told of a handle that may be no object of the family that a call takes. Its record may be nil.
func (t *Table) doubt(handle uint64, o *object, family calls.Kind, callSite snapshot.CallSite, position uint8) {
	bad := snapshot.BadHandle{Value: handle, Position: position, Wanted: family}
	switch {
	case o == nil && (family != calls.Device || handle == 0): // root devices are never created
	case o != nil && o.exists() && o.kind.Family() != family:
		bad.Is = o.kind
	default:
		t.observed.ending.Forget(callSite, position)
		return
	}
	t.observed.ending.Doubt(callSite, bad)
}

// confirmBad ends the doubt about a handle, which may be nil. Its release was no sign of an untraced route.
func (t *Table) confirmBad(callSite snapshot.CallSite, bad *snapshot.BadHandle) {
	if bad == nil {
		return
	}
	t.observed.ending.Forget(callSite, bad.Position)
	if bad.Value != 0 && (snapshot.Step{CallSite: callSite}).IsRelease() && t.unseen[bad.Wanted] > 0 {
		t.unseen[bad.Wanted]--
	}
}

func (t *Table) applyFailure(position uint64, f record.Failure, handles []uint64) bool {
	callSite, valid := callSiteOf(f.Site)
	if !valid {
		return false
	}
	failed := snapshot.FailedCall{CallSite: callSite, Status: calls.Status(f.Status), Position: position}
	if family := failed.Status.Blames(); family != calls.None {
		failed.Bad = t.observed.ending.Doubted(callSite, family)
		t.confirmBad(callSite, failed.Bad)
	}
	if contexts := t.contextsOf(handles); len(contexts) > 1 {
		failed.Contexts = contexts
	}
	t.observed.ending.AddFailure(failed)
	return true
}

// contextsOf picks one object for each context, among those with these handles and the arguments of their kernels.
func (t *Table) contextsOf(handles []uint64) (picked []snapshot.InContext) {
	var objects, contexts []*object
	for _, handle := range handles {
		if _, o := t.existing(handle); o != nil {
			objects = append(objects, o)
			for _, b := range t.arguments.all[o.arguments].bound {
				objects = append(objects, t.objects.at(b.object))
			}
		}
	}
	for _, o := range objects {
		context := o
		if o.kind != calls.Context {
			context = t.contextOf(o)
		}
		if context != nil && !slices.Contains(contexts, context) {
			contexts = append(contexts, context)
			picked = append(picked, snapshot.InContext{Object: o.site, Context: context.site})
		}
	}
	return picked
}

func (t *Table) failedCalls() []snapshot.FailedCall {
	all := slices.Clone(t.observed.ending.Failed)
	if len(all) > 0 {
		lastWork := max(t.LastCreation(), t.observed.lastCommand)
		for i := range all {
			all[i].Survived = all[i].Position < lastWork
		}
	}
	// A driver may take any value for a kernel's argument, and crash on it only at the launch.
	if slices.ContainsFunc(t.observed.ending.InCall, func(call snapshot.Call) bool { return call.Launch != nil }) {
		return append(all, t.observed.ending.DoubtedArguments()...)
	}
	return all
}

func (t *Table) markDriver(id uint32) {
	if module, known := t.modules[id]; known {
		module.IsDriver = true
		t.modules[id] = module
	}
}
