package text

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

const (
	fewEntries    = 3 // a report with more opens with a table
	tableRows     = 30
	widestSummary = 64
)

// findings writes the entries that matter in full, and the title and fix of the others.
func (t *writer) findings() {
	var known []string
	var listed []*report.Cause
	for _, c := range t.entries {
		if c.IsKnown() {
			known = append(known, brief(c)+change(c))
		} else {
			listed = append(listed, c)
			t.titles[c.Kind+c.Place().Where()]++
		}
	}
	full := t.countInFull(listed)
	if len(listed) > fewEntries && full > 0 && !t.report.Listing.ByStack {
		t.overview(listed)
	}
	some(t, 0, listed[:full], findingsShown, t.entry)

	folded := listed[full:]
	kept := slices.IndexFunc(folded, func(c *report.Cause) bool { return c.Group == report.Kept })
	if kept < 0 {
		kept = len(folded)
	}
	section(t, "made once or at start-up (--frames all shows their stacks)", folded[:kept], t.foldedEntry)
	section(t, "kept: the program still had their handles at exit", folded[kept:], t.foldedEntry)
	section(t, "known from the baseline", known, func(line string) { t.line(2, "", "%s", line) })
}

// countInFull is how many of the first entries are written in full. Kept and one-off objects are folded,
// but where nothing is worse, or where they are news since the baseline, the first few one-offs are shown.
func (t *writer) countInFull(listed []*report.Cause) int {
	full := slices.IndexFunc(listed, func(c *report.Cause) bool { return c.Group >= report.OneOff })
	if full < 0 || t.showsAll() {
		return len(listed)
	}
	if full == 0 || listed[full].Baseline != "" {
		for last := full + fewEntries; full < min(last, len(listed)) && listed[full].Group == report.OneOff; {
			full++
		}
	}
	return full
}

// overview is a table with a line for each entry.
func (t *writer) overview(listed []*report.Cause) {
	rows := [][2]string{{"PLACE", "WHAT"}}
	for _, c := range listed[:min(len(listed), tableRows)] {
		rows = append(rows, [2]string{c.Place().Where(), clip(c.Summary, widestSummary)})
	}
	var widths [2]int
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], min(width(cell), widestSummary+1))
		}
	}
	t.WriteString("\n")
	for i, row := range rows {
		color, standing := dim, ""
		if i > 0 {
			color, standing = "", standingOf(listed[i-1])+change(listed[i-1])
		}
		text := padded(row[0], widths[0]) + "  " + padded(row[1], widths[1]) + "  " + standing
		t.line(2, color, "%s", strings.TrimRight(text, " "))
	}
	if rest := len(listed) - tableRows; rest > 0 {
		t.line(2, dim, "… and %s more", plain.Number(rest))
	}
}

// standingOf says in a word or two why an entry stands where it does.
func standingOf(c *report.Cause) string {
	switch c.Group {
	case report.Misuse:
		return "error"
	case report.Worsening:
		return "grows with the work"
	case report.Lost:
		return "lost"
	case report.OneOff:
		return "one-off"
	case report.Kept:
		return "kept"
	}
	return c.Rule()
}

func (t *writer) foldedEntry(c *report.Cause) {
	t.title(c, true)
	for _, remark := range c.Remarks {
		if remark.EvenIfFolded {
			t.line(bodyIndent, dim, "%s", remark.Text)
		}
	}
	t.fix(c)
}

// title has the form of a compiler's diagnostic, so that editors can open it. It names the caller too if the title
// alone would not tell the entry from others.
func (t *writer) title(c *report.Cause, withCaller bool) {
	summary := c.Labelled() + kernelsOf(c)
	if withCaller || t.titles[c.Kind+c.Place().Where()] > 1 {
		summary += fromCaller(c)
	}
	color, severity := yellow, "warning"
	if c.Fails {
		color, severity = red, "error"
	}
	summary += c.ScanTag() + change(c)
	fmt.Fprintf(t, "%s %s\n", t.paint(color, c.Place().Where()+": "+severity+":"), t.paint(bold, summary))
}

// kernelsOf tells apart the programs that one line of the user's makes a library build.
func kernelsOf(c *report.Cause) string {
	if c.Leak == nil || c.Count != 1 || len(c.Objects) == 0 || c.Objects[0].Details["kernels"] == "" {
		return ""
	}
	return " with " + clip(c.Objects[0].Details["kernels"], widestAligned)
}

// brief is an entry in one line. The caller tells apart the entries of one helper.
func brief(c *report.Cause) string { return c.Place().Where() + ": " + c.Summary + fromCaller(c) }

func fromCaller(c *report.Cause) string {
	if len(c.Callers) == 0 || c.Callers[0].Line == 0 && c.Place().Line > 0 {
		return ""
	}
	text := ", from " + c.Callers[0].Where()
	if others := len(c.Callers) - 1; others > 0 {
		text += " and " + plain.Count(others, "other caller")
	}
	return text
}

// change is how a cause differs from the baseline, for the end of a title.
func change(c *report.Cause) string {
	switch {
	case c.Baseline == report.New:
		return " [new]"
	case c.Was != nil && c.Baseline != report.Same:
		return fmt.Sprintf(" [%s from %s]", c.Baseline, c.Was.Words(report.Noun(c.Kind, "")))
	}
	return ""
}
