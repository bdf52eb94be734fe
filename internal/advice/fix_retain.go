package advice

import (
	"fmt"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// The leaks in which a retain has no release. The advice is on the commonest such retain.

// isInCopy reports whether a leak's retain only copied a sound wrapper, so that the fault is that of the copy's owner.
// A wrapper is sound if it is a binding's, or if it has been seen to release.
func isInCopy(l *report.Finding) bool {
	if len(l.Unbalanced) == 0 {
		return false
	}
	retain := l.Unbalanced[0].Stack
	if isUnderBinding(retain) && isUnderBinding(l.Stack) {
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
	retainer, isWrapped := frames.Retainer(s.Unbalanced[0].Stack)
	if !isWrapped {
		return ""
	}
	return fmt.Sprintf("destroy the wrapper made at %s; if it is destroyed, it retains a handle that it should adopt, "+
		"or lacks a %s%s", retainer.Where(), s.release(), s.andTheCreation())
}

func libraryRetain(s *subject) string {
	retain := s.Unbalanced[0]
	retainer, _ := frames.Retainer(retain.Stack)
	library := makingBinary(retain.Stack)
	if maker := frames.MakingPackage(retain.Stack, retain.Call); library == "" && maker != nil {
		library = whereIn(maker)
	}
	switch {
	case hasPythonOwner(retain.Stack):
		return fmt.Sprintf("drop the Python object that the call at %s gives; if it is gone, the binding lacks a %s "+
			"for its %s, and only the binding can mend that%s",
			retainer.Where(), s.release(), retain.Call, s.andTheCreation())
	case library != "":
		return fmt.Sprintf("%s made the %s for the call at %s: call the library's own clean-up, or it lacks a %s%s",
			library, retain.Call, retainer.Where(), s.release(), s.andTheCreation())
	}
	return ""
}

func unmatchedRetain(s *subject) string {
	retainer, _ := frames.Retainer(s.Unbalanced[0].Stack)
	return fmt.Sprintf("match the %s at %s with a %s, or drop it%s",
		s.Unbalanced[0].Call, retainer.Where(), s.release(), s.andTheCreation())
}

// andTheCreation ends the advice on a retain, if the objects' first reference has no release either.
func (s *subject) andTheCreation() string {
	if s.CreationsOwed() == 0 {
		return ""
	}
	return "; the reference from " + s.Call + " needs its release too"
}
