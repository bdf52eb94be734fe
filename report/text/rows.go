package text

import (
	"cmp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// stackRow is a frame, or a run of frames that say the same.
type stackRow struct {
	*report.Frame
	isLead bool
	isOwn  bool
	more   int
}

// allRows has a row for each frame.
func allRows(stack report.Stack, lead int) []stackRow {
	list := make([]stackRow, len(stack))
	for i, f := range stack {
		list[i] = stackRow{Frame: f, isLead: i == lead, isOwn: frames.IsOwn(stack, i)}
	}
	return list
}

// rows folds away what says nothing: the interpreter, the code that started the program, the thread or
// the test runner, recursion, runs of nameless frames in one module, and runs of library frames between
// the reader's own.
func rows(stack report.Stack, lead int) []stackRow {
	hasScript := stack.HasScript()
	hasGo := slices.ContainsFunc(stack, func(f *report.Frame) bool { return f.Function == "runtime.cgocall" })
	var list []stackRow
	for i, row := range allRows(stack, lead)[:frames.StartUpIndex(stack, lead)] {
		switch n := len(list); {
		case row.isLead:
			list = append(list, row)
		case hasGo && row.Interpreter:
		case hasScript && (row.Interpreter || frames.OwnerOf(row.Frame) == report.Trampoline):
		case n > 0 && (repeats(list, row.Frame, hasScript) || i > lead && bothLibrary(list[n-1], row)):
			list[n-1].more++
		default:
			list = append(list, row)
		}
	}
	return list
}

func bothLibrary(a, b stackRow) bool {
	return !a.isLead && !a.isOwn && !b.isOwn && a.Language == b.Language
}

// repeats reports whether a frame says nothing new after the last row: it is recursion through a line that is
// already shown, or a further nameless frame of the same module.
func repeats(list []stackRow, f *report.Frame, foldNameless bool) bool {
	last := list[len(list)-1]
	if last.Function == "" && f.Function == "" {
		return last.Module == f.Module && (foldNameless || last.Offset == f.Offset)
	}
	return f.Function != "" && slices.ContainsFunc(list, func(row stackRow) bool {
		return row.Function == f.Function && row.File == f.File && row.Line == f.Line &&
			(row.isOwn || *row.Frame == *last.Frame)
	})
}

// chooseRows picks which rows to show. The place comes first, then the outermost of the reader's own frames,
// then the rest of those, and last the others. Among equals, those nearest to the place go first.
func chooseRows(list []stackRow, limit int) (shown []bool) {
	lead, outermost := slices.IndexFunc(list, func(row stackRow) bool { return row.isLead }), -1
	order := make([]int, len(list))
	for i, row := range list {
		order[i] = i
		if row.isOwn {
			outermost = i
		}
	}
	priority := func(i int) int {
		switch {
		case i == lead:
			return 0
		case i == outermost:
			return 1
		case list[i].isOwn:
			return 2
		case i == 0:
			return 3 // it made the call
		}
		return 4
	}
	distance := func(i int) int { return max(i-lead, lead-i) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Or(priority(a)-priority(b), distance(a)-distance(b)) })
	shown = make([]bool, len(list))
	for _, i := range order[:min(len(order), limit)] {
		shown[i] = true
	}
	return shown
}
