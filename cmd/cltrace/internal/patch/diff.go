package patch

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"cltrace/report"
)

func byPath(insertions map[*file][]insertion) []*file {
	return slices.SortedFunc(maps.Keys(insertions), func(a, b *file) int { return strings.Compare(a.path, b.path) })
}

// diff has no "diff --git" lines. With them, git would take the paths from the repository's root.
func diff(folder string, insertions map[*file][]insertion) string {
	var out strings.Builder
	for _, f := range byPath(insertions) {
		path, _ := filepath.Rel(folder, f.path)
		out.WriteString(udiff.Unified(label("a/"+path), label("b/"+path), f.text, insertInto(f.text, insertions[f])))
	}
	return out.String()
}

var needsEscape = regexp.MustCompile(`[\x00-\x1f"\\\x7f]`)

// label quotes a path that git and patch would otherwise misread.
func label(path string) string {
	escaped := needsEscape.ReplaceAllStringFunc(path, func(c string) string { return fmt.Sprintf(`\%03o`, c[0]) })
	if escaped == path && !strings.Contains(path, " ") {
		return path
	}
	return `"` + escaped + `"`
}

// lineEdits returns insertions as the lines that they change.
func lineEdits(insertions map[*file][]insertion) (edits []report.Edit) {
	for _, f := range byPath(insertions) {
		end := -1
		for _, e := range udiff.Lines(f.text, insertInto(f.text, insertions[f])) {
			if e.Start != end {
				edits = append(edits, report.Edit{File: f.path, Line: f.line(e.Start)})
			}
			last := &edits[len(edits)-1]
			last.Old, last.New, end = last.Old+f.text[e.Start:e.End], last.New+e.New, e.End
		}
	}
	return edits
}
