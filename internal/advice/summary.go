package advice

import (
	"fmt"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// summary is a finding in a few words.
func summary(f *report.Finding) string {
	switch f.Class {
	case report.ClassError:
		return errorSummary(f)
	case report.ClassGrowth:
		return strings.TrimSuffix("growth to "+f.Words(f.Noun())+heldBy(f)+", "+f.LaunchRate(), ", ")
	}
	return leakSummary(f) + heldBy(f)
}

// heldBy is the end of a summary: ", held by lib.KEPT (list of 100)". A scan's tag names a kept leak's holder already.
func heldBy(f *report.Finding) string {
	switch {
	case f.MainHolder().Path == "" || f.IsKept():
		return ""
	case len(f.Holders) > 1:
		return ", held by " + f.Holders[0].Path + " and " + plain.Count(len(f.Holders)-1, "other")
	}
	return ", held by " + f.Holders[0].Path
}

// alongSummary counts the other objects that a leak's fix releases.
func alongSummary(f *report.Finding, along []*report.Finding) string {
	var others report.Amount
	for _, other := range along {
		others.Add(other.Count, other.Bytes)
	}
	if f.Leak == nil || others.Count == 0 {
		return ""
	}
	return ", with " + others.Words("other object")
}

func errorSummary(e *report.Finding) string {
	object := report.WithArticle(report.Noun(e.Kind, e.Created.Call))
	if e.Kind == report.KindHost {
		object = "host memory"
	} else if e.Type == report.FreedWhilePending && !isBlock(e) {
		object = "the host memory of " + object
	}
	text := e.Type + ": " + object + " " + report.ErrorTypeNamed(e.Type).Deed
	if argument := e.Argument.Words(); argument != "" {
		text += ", as " + argument
	}
	if e.Count > 1 {
		text += fmt.Sprintf(" (%s times)", plain.Number(e.Count))
	}
	return text
}

// quoted lists the commonest few of some names, and counts the rest.
func quoted(names []report.NameCount) string {
	var words []string
	for _, name := range names {
		words = append(words, `"`+name.Name+`"`)
	}
	return plain.Some(words)
}

func leakSummary(l *report.Finding) string {
	text := plain.Count(l.Count, l.Noun())
	if len(l.Names) > 0 {
		text += " named " + quoted(l.Names)
	}
	if len(l.Kernels) > 0 && l.Kind == calls.Event.String() {
		text += " of kernel " + quoted(l.Kernels)
	} else if len(l.Kernels) > 0 {
		text += " " + quoted(l.Kernels)
	}
	if size := l.Sizes(); size != "" {
		text += " (" + size + ")"
	}
	if l.LateRelease != nil {
		text += ", released too late"
	} else if isInCopy(l) {
		text += ", in a wrapper that is never destroyed"
	} else if len(l.Unbalanced) > 0 {
		text += ", retained and never released"
	}
	if held := l.HeldBytes(); held > 0 {
		text += fmt.Sprintf(", keeping %s of released memory alive", plain.Bytes(held))
	}
	return text
}
