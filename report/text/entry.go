package text

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

const (
	bodyIndent      = 3
	referencesShown = 3
	historyShown    = 8
)

// entry writes an entry in full: its title, its stack, its evidence and its fix.
func (t *writer) entry(e *report.Cause) {
	t.WriteString("\n")
	t.title(e, false)
	t.place = e.Place()
	t.isLesser = e.Group == report.Repeated && len(t.entries) > fewEntries && t.entries[0].Group < e.Group && !t.showsAll()
	switch e.Class {
	case report.ClassError:
		t.error(e)
	case report.ClassLeak:
		t.leak(e)
	default:
		t.call(e.Stack, e.StackCut, "created by %s", e.Call)
		if t.showsAll() {
			t.rising(e)
		}
	}
	t.remedy(e)
	t.place, t.isLesser = nil, false
}

// remedy writes the remarks on a finding, in which processes it happened, and how to fix it.
func (t *writer) remedy(v *report.Cause) {
	for _, remark := range v.Remarks {
		if len(remark.Stack) > 0 {
			remark.Text += " " + t.where(remark.Stack)
		}
		t.line(bodyIndent, "", "%s", remark.Text)
	}
	t.spread(v)
	t.fix(v)
}

func (t *writer) fix(c *report.Cause) {
	if c.Fix != "" {
		t.line(bodyIndent, green, "fix: %s", c.Fix)
	}
	t.edits(c)
}

func (t *writer) rising(g *report.Cause) {
	rates := g.LaunchRate()
	if t.showsAll() {
		rates = g.Rates()
	}
	t.line(bodyIndent, "", "%s", strings.TrimSuffix("growing through the run, by "+rates, ", by "))
}

func (t *writer) leak(v *report.Cause) {
	l := v.Finding
	created := "created by " + l.Call
	if l.Made > 1 {
		created += fmt.Sprintf(" (%s made here, %s fully released)", plain.Number(l.Made), plain.Number(l.Released))
	}
	some(t, bodyIndent, l.Unbalanced, referencesShown, func(r report.Reference) {
		t.call(r.Stack, "", "%s × %s with no release", plain.Number(r.Count), r.Call)
	})
	if len(l.Unbalanced) > 0 && !t.showsAll() {
		t.mention(l.Stack, "%s", created)
	} else {
		t.call(l.Stack, l.StackCut, "%s", created)
	}
	if len(l.Candidates) > 0 {
		t.line(bodyIndent, "", "the pairing is a guess; the missing release may instead be that of")
		some(t, stackIndent, l.Candidates, referencesShown, func(r report.Reference) {
			t.line(stackIndent, "", "%s %s", r.Call, t.where(r.Stack))
		})
	}
	if v.Grows != nil {
		t.rising(v.Grows)
	}
	t.holds(l)
	if len(l.History) > 0 && (len(l.Candidates) > 0 || t.showsAll()) {
		t.line(bodyIndent, "", "all retains and releases%s", ofOneStack(v))
		some(t, stackIndent, l.History, historyShown, func(r report.Reference) {
			t.line(stackIndent, "", "%s × %s %s", plain.Number(r.Count), r.Call, t.where(r.Stack))
		})
	}
	t.object(l)
}

// ofOneStack marks figures that are not the totals of an entry.
func ofOneStack(e *report.Cause) string {
	if len(e.Members) > 1 {
		return " of the objects from that stack"
	}
	return ""
}

// holds names what a leak keeps alive, unless an earlier entry has named that.
func (t *writer) holds(l *report.Finding) {
	news := slices.DeleteFunc(slices.Clone(l.Holds), func(hold report.Hold) bool { return t.heldShown[hold.Of] })
	some(t, bodyIndent, news, historyShown, func(hold report.Hold) {
		held := hold.Of
		t.heldShown[held] = !t.showsAll()
		text := fmt.Sprintf("keeps alive %s made %s",
			hold.Words("released "+report.Noun(held.Kind, held.Call)), t.where(held.Stack))
		if hold.Shared {
			text += ", as other leaks do"
		}
		t.line(bodyIndent, "", "%s", text)
	})
}

// askedFor are the details that an object has only if an option asked for them.
var askedFor = []string{"status", "binary_sizes", "driver_references", "source"}

func (t *writer) object(l *report.Finding) {
	if len(l.Objects) == 0 {
		return
	}
	o, which, names := l.Objects[0], "object", report.DetailOrder
	if !t.showsAll() {
		if !slices.ContainsFunc(askedFor, func(name string) bool { return o.Details[name] != "" }) {
			return
		}
		names = askedFor
	}
	if l.Count > 1 {
		which = "oldest"
	}
	t.line(bodyIndent, dim, "%s: %s, made by thread %d, %.1f s old, %s owed",
		which, o.Handle, o.Thread, o.AgeSeconds, plain.Count(o.References, "reference"))
	for _, name := range names {
		if value := o.Details[name]; name == "source" && value != "" {
			t.line(stackIndent, dim, "source:")
			for line := range strings.Lines(value) {
				t.line(stackIndent+2, dim, "%s", strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
			}
		} else if value != "" && name != "kernel" {
			t.line(stackIndent, dim, "%s: %s", strings.ReplaceAll(name, "_", " "), value)
		}
	}
}

func (t *writer) error(v *report.Cause) {
	e := v.Finding
	t.call(e.Stack, e.StackCut, "in %s", e.Call)
	for _, earlier := range e.EarlierCalls() {
		t.mention(earlier.Frames, "%s", earlier.Title)
	}
	if life := e.Earlier; life != nil {
		t.line(bodyIndent, "", "its address was %s's before, and a stale handle to that may be the cause",
			report.WithArticle(report.Noun(life.Kind, life.Created.Call)))
		t.line(stackIndent, "", "%s %s", life.Created.Call, t.where(life.Created.Stack))
		t.line(stackIndent, "", "%s %s", life.Released.Call, t.where(life.Released.Stack))
	}
}
