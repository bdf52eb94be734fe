package text

import (
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

const (
	endingsShown     = 3
	detailsShown     = 8 // of one ending
	liveShown        = 3
	liveShownRunning = 10 // there the live objects are what the reader has asked for
)

// endings tells how processes came to a bad end, and where those that run are.
func (t *writer) endings() {
	some(t, 0, t.report.Endings, endingsShown, func(e *report.Ending) {
		if e.Rule() == report.NoteCrash {
			t.line(0, red, "cltrace: crash: %s", e.Title)
		} else {
			t.line(0, yellow, "cltrace: %s", e.Title)
		}
		some(t, bodyIndent, e.Details, detailsShown, func(detail report.Remark) {
			first, rest, _ := strings.Cut(detail.Text, "\n")
			t.line(bodyIndent, "", "%s", first)
			if len(detail.Stack) > 0 {
				t.stack(detail.Stack, "")
			}
			for line := range strings.Lines(rest) {
				t.line(stackIndent, "", "%s", strings.TrimSuffix(line, "\n"))
			}
		})
		if e.Fix != "" {
			t.line(bodyIndent, green, "fix: %s", e.Fix)
		}
	})
}

// foldLive sums up what processes that were cut short still owned.
func (t *writer) foldLive() {
	if len(t.live) == 0 {
		return
	}
	limit := liveShown
	if t.allRunning() {
		limit = liveShownRunning
	}
	if t.showsAll() {
		limit = len(t.live)
	}
	var total report.Amount
	for _, c := range t.live {
		total.Add(c.Count, c.Bytes)
	}
	t.WriteString("\n")
	t.line(0, bold, "live, and not known to be leaks: %s from %s", total.Words("object"),
		plain.Count(len(t.live), "place"))
	some(t, 2, t.live, limit, func(c *report.Cause) {
		if len(c.Spread) > 1 || len(c.Spread) == 1 && c.IsSeveralPerProcess() {
			t.line(2, "", "%s; %s", brief(c), t.shareOf(c.Spread[0]))
		} else {
			t.line(2, "", "%s", brief(c))
		}
	})
	if t.allRunning() {
		t.line(2, dim, "to see which pile up, take two reports with --json and run `cltrace diff`")
	}
}
