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
func (t *writer) entry(c *report.Cause) {
	t.WriteString("\n")
	t.title(c, false)
	t.place = c.Place()
	t.isLesser = c.Group == report.Repeated && len(t.entries) > fewEntries && t.entries[0].Group < c.Group && !t.showsAll()
	switch c.Class {
	case report.ClassError:
		t.error(c)
	case report.ClassLeak:
		t.leak(c)
	default:
		t.call("created by "+c.Call, c.Stack, c.StackCut)
		if t.showsAll() {
			t.rising(c)
		}
	}
	for _, remark := range c.Remarks {
		if len(remark.Stack) > 0 {
			remark.Text += " " + where(remark.Stack)
		}
		t.line(bodyIndent, "", "%s", remark.Text)
	}
	some(t, bodyIndent, c.Spread, historyShown, func(a report.Alike) { t.line(bodyIndent, "", "%s", t.shareOf(a)) })
	t.fix(c)
	t.place, t.isLesser = nil, false
}

func (t *writer) fix(c *report.Cause) {
	if c.Fix != "" {
		t.line(bodyIndent, green, "fix: %s", c.Fix)
	}
	t.edits(c)
}

func (t *writer) rising(c *report.Cause) {
	rates := c.LaunchRate()
	if t.showsAll() {
		rates = c.Rates()
	}
	t.line(bodyIndent, "", "%s", strings.TrimSuffix("growing through the run, by "+rates, ", by "))
}

func (t *writer) leak(c *report.Cause) {
	created := "created by " + c.Call
	if c.Made > 1 {
		created += fmt.Sprintf(" (%s made here, %s fully released)", plain.Number(c.Made), plain.Number(c.Released))
	}
	some(t, bodyIndent, c.Unbalanced, referencesShown, func(r report.Reference) {
		t.call(plain.Number(r.Count)+" × "+r.Call+" with no release", r.Stack, "")
	})
	if len(c.Unbalanced) > 0 && !t.showsAll() {
		t.mention(created, c.Stack)
	} else {
		t.call(created, c.Stack, c.StackCut)
	}
	if len(c.Candidates) > 0 {
		t.line(bodyIndent, "", "the pairing is a guess; the missing release may instead be that of")
		some(t, stackIndent, c.Candidates, referencesShown, func(r report.Reference) {
			t.line(stackIndent, "", "%s %s", r.Call, where(r.Stack))
		})
	}
	if c.Grows != nil {
		t.rising(c.Grows)
	}
	t.holds(c)
	if len(c.History) > 0 && (len(c.Candidates) > 0 || t.showsAll()) {
		heading := "all retains and releases"
		if len(c.Members) > 1 {
			heading += " of the objects from that stack"
		}
		t.line(bodyIndent, "", "%s", heading)
		some(t, stackIndent, c.History, historyShown, func(r report.Reference) {
			t.line(stackIndent, "", "%s × %s %s", plain.Number(r.Count), r.Call, where(r.Stack))
		})
	}
	t.object(c)
}

// holds names what a leak keeps alive, unless an earlier entry has named that.
func (t *writer) holds(c *report.Cause) {
	news := slices.DeleteFunc(slices.Clone(c.Holds), func(hold report.Hold) bool { return t.heldShown[hold.Of] })
	some(t, bodyIndent, news, historyShown, func(hold report.Hold) {
		held := hold.Of
		t.heldShown[held] = !t.showsAll()
		text := fmt.Sprintf("keeps alive %s made %s",
			hold.Words("released "+report.Noun(held.Kind, held.Call)), where(held.Stack))
		if hold.Shared {
			text += ", as other leaks do"
		}
		t.line(bodyIndent, "", "%s", text)
	})
}

// askedFor are the details that an object has only if an option asked for them.
var askedFor = []string{"status", "binary_sizes", "driver_references", "source"}

func (t *writer) object(c *report.Cause) {
	if len(c.Objects) == 0 {
		return
	}
	o, which, names := c.Objects[0], "object", report.DetailOrder
	if !t.showsAll() {
		if !slices.ContainsFunc(askedFor, func(name string) bool { return o.Details[name] != "" }) {
			return
		}
		names = askedFor
	}
	if c.Count > 1 {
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

func (t *writer) error(c *report.Cause) {
	t.call("in "+c.Call, c.Stack, c.StackCut)
	for _, earlier := range c.EarlierCalls() {
		t.mention(earlier.Title, earlier.Frames)
	}
	if life := c.Earlier; life != nil {
		t.line(bodyIndent, "", "its address was %s's before, and a stale handle to that may be the cause",
			report.WithArticle(report.Noun(life.Kind, life.Created.Call)))
		t.line(stackIndent, "", "%s %s", life.Created.Call, where(life.Created.Stack))
		t.line(stackIndent, "", "%s %s", life.Released.Call, where(life.Released.Stack))
	}
}
