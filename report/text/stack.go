package text

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/report"
)

const (
	stackIndent   = 5
	rowsShown     = 12
	rowsOfLesser  = 4 // for a leak that stands below worse ones
	widestAligned = 40
	sourceShown   = 100
)

// location stands beside the function's name, which is all that Frame.Opened has for JIT-compiled code.
func location(f *report.Frame) string {
	if f.Language != "" && f.Module != "" {
		return filepath.Base(f.Module)
	}
	return f.Opened()
}

// where names a stack in a few words: its leading frame, and that one's caller, in case the first is a helper.
func where(stack report.Stack) string {
	list := rows(stack, frames.LeadIndex(stack))
	list = list[max(0, slices.IndexFunc(list, func(r stackRow) bool { return r.isLead })):]
	if len(list) == 0 {
		return "in unknown code"
	}
	text := "at " + location(list[0].Frame)
	if list[0].Function != "" {
		text += " in " + list[0].Function
	}
	for _, caller := range list[1:] {
		if caller.Line > 0 && (caller.isOwn || !list[0].isOwn) && caller.Where() != list[0].Where() {
			return text + ", from " + caller.Where()
		}
	}
	return text
}

// call writes a heading and the stack under it. A stack that the report has shown already is only named.
func (t *writer) call(heading string, stack report.Stack, cut string) {
	if !t.showsAll() && slices.ContainsFunc(t.stacksShown, func(s report.Stack) bool { return slices.Equal(s, stack) }) {
		t.mention(heading, stack)
		return
	}
	t.stacksShown = append(t.stacksShown, stack)
	t.line(bodyIndent, "", "%s", heading)
	t.stack(stack, cut)
}

// mention is call for an entry's further stacks, which take one line unless all frames are asked for.
func (t *writer) mention(heading string, stack report.Stack) {
	if t.showsAll() {
		t.call(heading, stack, "")
	} else {
		t.line(bodyIndent, "", "%s %s", heading, where(stack))
	}
}

func (t *writer) showsAll() bool { return t.report.Listing.Frames == report.AllFrames }

func (t *writer) stack(stack report.Stack, cut string) {
	lead, limit := slices.Index(stack, t.place), t.report.Listing.Frames
	if lead < 0 {
		lead = frames.LeadIndex(stack)
	}
	list := rows(stack, lead)
	switch limit {
	case report.AllFrames:
		list, limit = allRows(stack, lead), len(stack)
	case 0:
		limit = rowsShown
		if t.isLesser {
			limit = rowsOfLesser
		}
	}
	shown := chooseRows(list, limit)
	// To say that one row is left out takes as much room as the row.
	for i := range shown {
		if t.report.Listing.Frames == 0 && (i == 0 || shown[i-1]) && (i+1 == len(shown) || shown[i+1]) {
			shown[i] = true
		}
	}
	widths := columnWidths(list, shown)
	for i := 0; i < len(list); {
		if shown[i] {
			t.row(list[i], widths)
			i++
			continue
		}
		first := i
		for i < len(list) && !shown[i] {
			i++
		}
		t.omission(list[first:i])
	}
	if cut != "" {
		t.line(stackIndent, dim, "(cut short: %s)", cut)
	}
}

// omission stands for rows that there is no room for. The reader's own are still named,
// unless they asked for a number of frames.
func (t *writer) omission(list []stackRow) {
	const namesInALine = 6
	var names []string
	frames := 0
	for _, row := range list {
		frames += 1 + row.more
		if row.isOwn && t.report.Listing.Frames == 0 {
			names = append(names, row.Where())
		}
	}
	if len(names) == 0 {
		t.line(stackIndent, dim, "… %s; --frames all shows them", plain.Count(frames, "more frame"))
	}
	for some := range slices.Chunk(names, namesInALine) {
		t.line(stackIndent, dim, "… by way of %s", strings.Join(some, ", "))
	}
}

func width(text string) int { return utf8.RuneCountInString(plain.Text(text)) }

func padded(text string, to int) string { return text + strings.Repeat(" ", max(0, to-width(text))) }

// clip shortens text to some characters and an ellipsis.
func clip(text string, length int) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length]) + "…"
	}
	return text
}

// cells are a row's function and location.
func (row stackRow) cells() [2]string {
	at := location(row.Frame)
	if !row.isOwn && (filepath.IsAbs(at) || strings.Contains(at, "-packages/")) {
		at = filepath.Join("…", filepath.Base(filepath.Dir(row.File)), row.Brief())
	}
	return [2]string{cmp.Or(row.Function, "?"), at}
}

func columnWidths(list []stackRow, shown []bool) (widths [2]int) {
	for i, row := range list {
		for column, cell := range row.cells() {
			if shown[i] && width(cell) <= widestAligned {
				widths[column] = max(widths[column], width(cell))
			}
		}
	}
	return widths
}

func (t *writer) row(row stackRow, widths [2]int) {
	cells := row.cells()
	pad := func(column int) string { return strings.Repeat(" ", 2+max(0, widths[column]-width(cells[column]))) }
	source, color := clip(strings.Join(strings.Fields(row.Source), " "), sourceShown), dim
	if row.more > 0 {
		source = strings.TrimSpace(fmt.Sprintf("%s (and %s)", source, plain.Count(row.more, "more frame")))
	}
	if row.isLead {
		color = ""
	}
	text := t.paint("", cells[0]) + pad(0) + t.paint(cyan, cells[1]) + pad(1) + t.paint(color, source)
	fmt.Fprintf(t, "%*s%s\n", stackIndent, "", strings.TrimRight(text, " "))
}
