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

// findings writes the entries that matter in full, and a line for each of the others.
func (t *writer) findings() {
	var known []string
	var listed []*report.Cause
	for _, e := range t.entries {
		if e.IsKnown() {
			known = append(known, brief(e)+change(e.Finding))
		} else {
			listed = append(listed, e)
			t.titles[e.Kind+e.Place().Title()]++
		}
	}
	full := t.countInFull(listed)
	if len(listed) > fewEntries && full > 0 && !t.report.Listing.ByStack {
		t.overview(listed)
	}
	some(t, 0, listed[:full], findingsShown, t.entry)
	t.number = full

	folded := listed[full:]
	kept := slices.IndexFunc(folded, func(e *report.Cause) bool { return e.Group == report.Kept })
	if kept < 0 {
		kept = len(folded)
	}
	section(t, "made once or at start-up (--frames all shows their stacks)", folded[:kept], t.foldedEntry)
	t.number = full + kept
	section(t, "kept: the program still had their handles at exit", folded[kept:], t.foldedEntry)
	section(t, "known from the baseline", known, func(line string) { t.line(2, "", "%s", line) })
}

// countInFull is how many of the first entries are written in full. Kept and one-off objects take a line each,
// but where nothing is worse, or where they are news since the baseline, the first few one-offs are shown.
func (t *writer) countInFull(listed []*report.Cause) int {
	full := slices.IndexFunc(listed, func(e *report.Cause) bool { return e.Group >= report.OneOff })
	if full < 0 || t.report.Listing.Frames == report.AllFrames {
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
	rows := [][3]string{{"#", "PLACE", "WHAT"}}
	for i, e := range listed[:min(len(listed), tableRows)] {
		rows = append(rows, [3]string{fmt.Sprint(i + 1), e.Place().Title(), clip(e.Summary, widestSummary)})
	}
	var widths [3]int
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
		text := fmt.Sprintf("%*s  %s  %s  %s",
			widths[0], row[0], padded(row[1], widths[1]), padded(row[2], widths[2]), standing)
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
	// One line of the user's may make a library build several programs, which only their kernels tell apart.
	detail := ""
	if objects := e.Leak.Objects; e.Count == 1 && len(objects) > 0 && objects[0].Details["kernels"] != "" {
		detail = " with " + clip(objects[0].Details["kernels"], widestAligned)
	}
	t.title(e, detail, true)
	for _, remark := range e.Remarks {
		if remark.OfScopes {
			t.line(bodyIndent, dim, "%s", remark.Text)
		}
	}
}

// title numbers an entry. It names the caller too if the title alone would not tell the entry from others.
func (t *writer) title(e *report.Cause, detail string, withCaller bool) {
	t.number++
	summary := e.Labelled() + detail
	if withCaller || t.titles[e.Kind+e.Place().Title()] > 1 {
		summary += fromCaller(e)
	}
	color := yellow
	if e.Fails {
		color = red
	}
	summary += e.ScanTag() + change(e.Finding)
	fmt.Fprintf(t, "%d. %s %s\n", t.number, t.paint(color, e.Place().Title()+":"), t.paint(bold, summary))
}

// brief is an entry in one line. The caller tells apart the entries of one helper.
func brief(e *report.Cause) string { return e.Place().Title() + ": " + e.Summary + fromCaller(e) }

func fromCaller(e *report.Cause) string {
	if len(e.Callers) == 0 || e.Callers[0].Line == 0 && e.Place().Line > 0 {
		return ""
	}
	text := ", from " + e.Callers[0].Title()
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
