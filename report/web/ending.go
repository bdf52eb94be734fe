package web

import (
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

type endingData struct {
	Title   string      `json:"title"`
	Details []stackData `json:"details"`
	Fix     string      `json:"fix,omitempty"`
}

func (d *pageData) ending(e *report.Ending) endingData {
	out := endingData{Title: plain.Text(e.Title), Fix: plain.Text(e.Fix)}
	for _, detail := range e.Details {
		for line := range strings.SplitSeq(detail.Text, "\n") {
			out.Details, detail.Stack = append(out.Details, d.stack(line, detail.Stack)), nil
		}
	}
	return out
}
