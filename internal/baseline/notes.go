package baseline

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/suppress"
	"cltrace/report"
)

const (
	noteUnsureBaseline = "unsure-baseline"
	noteHiddenBefore   = "suppressed-in-baseline"
	noteBeyondBaseline = "beyond-baseline"
)

// addNotes explains the findings that may be new for no fault of the run's.
func (c *comparison) addNotes(exceeded []*entry) {
	c.r.DropNotes(noteUnsureBaseline, noteHiddenBefore, noteBeyondBaseline)
	add := func(noteType, message string) {
		c.r.Notes = append(c.r.Notes, report.Note{Type: noteType, Message: message})
	}
	if hidden := c.countHiddenBefore(); hidden > 0 {
		add(noteHiddenBefore, "the baseline was written with suppressions that would hide "+
			plain.Count(hidden, "new finding")+"; give the same --suppressions, or write it again without them")
	}
	if c.Incomplete {
		add(noteUnsureBaseline, "the baseline's run was not fully traced, so findings marked new or grown "+
			"may be older; write it again from a complete run")
	}
	if len(exceeded) > 0 && !c.SameWork {
		add(noteBeyondBaseline, c.howToAllow(exceeded))
	}
}

func (c *comparison) countHiddenBefore() int {
	if c.stored == nil {
		return 0
	}
	added := slices.DeleteFunc(c.r.Judged(), func(f *report.Finding) bool { return f.Baseline != report.New })
	wouldHide := suppress.WouldHide(suppress.Used(c.stored), added)
	return len(slices.DeleteFunc(wouldHide, func(hides bool) bool { return !hides }))
}

const mostLinesShown = 5

func (c *comparison) howToAllow(exceeded []*entry) string {
	where := "in the file that --gen-baseline writes"
	if c.stored == nil {
		var lines []string
		for _, e := range exceeded[:min(len(exceeded), mostLinesShown)] {
			lines = append(lines, fmt.Sprintf("%s:%d", c.path, e.line))
		}
		where = "at " + strings.Join(lines, ", ")
	}
	message := "the baseline knows " + plain.Count(len(exceeded), "cause") + " above, with fewer or smaller objects. " +
		"To accept any number, set `allow: any` in the entry " + where + ". " +
		"For a singleton, set `each_process` to its amount instead"
	if c.isShard && slices.ContainsFunc(exceeded, func(e *entry) bool { return !c.ranAllOf(e) }) {
		message += ". This run lacks some of the baseline's tests, so it is taken for a shard. " +
			"If those were deleted or renamed, delete the baseline and write it again"
	}
	return message
}
