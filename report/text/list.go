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
	for _, e := range t.entries {
		if e.IsKnown() {
			known = append(known, brief(e)+change(e.Finding))
		} else {
			listed = append(listed, e)
			t.titles[e.Kind+e.Place().Where()]++
		}
	}
	full := t.countInFull(listed)
	if len(listed) > fewEntries && full > 0 && !t.report.Listing.ByStack {
		t.overview(listed)
	}
	some(t, 0, listed[:full], findingsShown, t.entry)

	folded := listed[full:]
	kept := slices.IndexFunc(folded, func(e *report.Cause) bool { return e.Group == report.Kept })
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
	full := slices.IndexFunc(listed, func(e *report.Cause) bool { return e.Group >= report.OneOff })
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
	for _, e := range listed[:min(len(listed), tableRows)] {
		rows = append(rows, [2]string{e.Place().Where(), clip(e.Summary, widestSummary)})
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
			color, standing = "", standingOf(listed[i-1])+change(listed[i-1].Finding)
		}
		text := padded(row[0], widths[0]) + "  " + padded(row[1], widths[1]) + "  " + standing
		t.line(2, color, "%s", strings.TrimRight(text, " "))
	}
	if rest := len(listed) - tableRows; rest > 0 {
		t.line(2, dim, "… and %s more", plain.Number(rest))
	}
}

// standingOf says in a word or two why an entry stands where it does.
func standingOf(e *report.Cause) string {
	switch e.Group {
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
	return e.Rule()
}

func (t *writer) foldedEntry(e *report.Cause) {
	t.title(e, true)
	for _, remark := range e.Remarks {
		if remark.OfScopes || remark.Text == e.Patch.Note() {
			t.line(bodyIndent, dim, "%s", remark.Text)
		}
	}
	t.fix(e)
}

// title has the form of a compiler's diagnostic, so that editors can open it. It names the caller too if the title
// alone would not tell the entry from others.
func (t *writer) title(e *report.Cause, withCaller bool) {
	summary := e.Labelled() + kernelsOf(e)
	if withCaller || t.titles[e.Kind+e.Place().Where()] > 1 {
		summary += fromCaller(e)
	}
	color, severity := yellow, "warning"
	if e.Fails {
		color, severity = red, "error"
	}
	summary += e.ScanTag() + change(e.Finding)
	fmt.Fprintf(t, "%s %s\n", t.paint(color, e.Place().Where()+": "+severity+":"), t.paint(bold, summary))
}

// kernelsOf tells apart the programs that one line of the user's makes a library build.
func kernelsOf(e *report.Cause) string {
	if e.Leak == nil || e.Count != 1 || len(e.Objects) == 0 || e.Objects[0].Details["kernels"] == "" {
		return ""
	}
	return " with " + clip(e.Objects[0].Details["kernels"], widestAligned)
}

// brief is an entry in one line. The caller tells apart the entries of one helper.
func brief(e *report.Cause) string { return e.Place().Where() + ": " + e.Summary + fromCaller(e) }

func fromCaller(e *report.Cause) string {
	if len(e.Callers) == 0 || e.Callers[0].Line == 0 && e.Place().Line > 0 {
		return ""
	}
	text := ", from " + e.Callers[0].Where()
	if others := len(e.Callers) - 1; others > 0 {
		text += " and " + plain.Count(others, "other caller")
	}
	return text
}

func change(f *report.Finding) string {
	switch {
	case f.Baseline == report.New:
		return " [new]"
	case f.Was != nil && f.Baseline != report.Same:
		return fmt.Sprintf(" [%s from %s]", f.Baseline, f.Was.Words(report.Noun(f.Kind, "")))
	}
	return ""
}
