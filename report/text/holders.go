package text

import (
	"unicode/utf8"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

const holdersShown = 10

// holders writes the table with which the report on a running process opens.
func (t *writer) holders() {
	all := t.report.Holders
	if len(all) == 0 {
		return
	}
	const heading, widest = "held by", 60
	width := len(heading)
	for _, h := range all[:min(len(all), holdersShown)] {
		width = min(max(width, utf8.RuneCountInString(h.Path)), widest)
	}
	t.WriteString("\n")
	t.line(2, bold, "%-*s  %9s  %10s", width, heading, "objects", "bytes")
	some(t, 2, all, holdersShown, func(h report.Holder) {
		t.line(2, "", "%-*s  %9s  %10s", width, h.Path, plain.Number(h.Count), plain.Bytes(h.Bytes))
	})
}
