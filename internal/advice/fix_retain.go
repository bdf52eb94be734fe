package advice

import (
	"fmt"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// The leaks in which a retain has no release.

// isInCopy reports whether a leak's retain only copied a sound wrapper, so that the fault is that of the copy's owner.
// A wrapper is sound if it is a binding's, or if it has been seen to release.
func isInCopy(l *report.Finding) bool {
	if len(l.Unbalanced) == 0 {
		return false
	}
	retain := l.Unbalanced[0].Stack
	inBinding := func(stack report.Stack) bool { return slices.ContainsFunc(callees(stack), isBinding) }
	if inBinding(retain) && inBinding(l.Stack) {
		return true
	}
	copier, isWrapped := frames.Retainer(retain)
	maker, wasWrapped := frames.Retainer(l.Stack)
	return isWrapped && wasWrapped && !frames.SameLine(copier, maker) && l.CreationsOwed() == 0 &&
		slices.ContainsFunc(l.History, func(r report.Reference) bool { return frames.DestructorIndex(r.Stack) >= 0 })
}

func wrapperCopy(s *subject) string {
	if !isInCopy(s.Finding) {
		return ""
	}
	made := "made at " + s.Blame.Place().Where()
	if len(s.Candidates) > 0 || s.CreationsOwed() > 0 {
		made += ", or another that shares its handle"
	}
	return fmt.Sprintf("%s that is a copy, %s: %s", s.language().destroy, made, s.language().lostBy)
}

func wrapperRetain(s *subject) string {
	return s.onRetain(func(retain report.Reference, lead *report.Frame, isWrapped bool) string {
		if !isWrapped {
			return ""
		}
		return fmt.Sprintf("destroy the wrapper made at %s; if it is destroyed, "+
			"it retains a handle that it should adopt, or lacks a %s", lead.Where(), s.release())
	})
}

func libraryRetain(s *subject) string {
	return s.onRetain(func(retain report.Reference, lead *report.Frame, _ bool) string {
		library := makingBinary(retain.Stack)
		if maker := frames.MakingPackage(retain.Stack, retain.Call); library == "" && maker != nil {
			library = whereIn(maker)
		}
		switch {
		case hasPythonOwner(retain.Stack):
			return fmt.Sprintf("drop the Python object that the call at %s gives; if it is gone, the binding lacks a %s "+
				"for its %s, and only the binding can mend that", lead.Where(), s.release(), retain.Call)
		case library != "":
			return fmt.Sprintf("%s made the %s for the call at %s: call the library's own clean-up, or it lacks a %s",
				library, retain.Call, lead.Where(), s.release())
		}
		return ""
	})
}

func unmatchedRetain(s *subject) string {
	return s.onRetain(func(retain report.Reference, lead *report.Frame, _ bool) string {
		return fmt.Sprintf("match the %s at %s with a %s, or drop it", retain.Call, lead.Where(), s.release())
	})
}

// onRetain gives advice on the commonest retain with no release, if there is one.
func (s *subject) onRetain(advise func(retain report.Reference, lead *report.Frame, isWrapped bool) string) string {
	if len(s.Unbalanced) == 0 {
		return ""
	}
	lead, isWrapped := frames.Retainer(s.Unbalanced[0].Stack)
	text := advise(s.Unbalanced[0], lead, isWrapped)
	if text != "" && s.CreationsOwed() > 0 {
		text += "; the reference from " + s.Call + " needs its release too"
	}
	return text
}
