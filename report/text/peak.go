package text

import (
	"fmt"

	"cltrace/internal/base/plain"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

const peakSitesShown = 3

// peak writes the highest peak of any process, with its largest sites, if it is large enough.
func (t *writer) peak() {
	p := t.report.HighestPeak()
	if p.Peak.Bytes == 0 || p.Peak.Bytes < snapshot.LargePeak && !t.report.FailsOnBudget() && !t.showsAll() {
		return
	}
	text := fmt.Sprintf("peak: %s live after %.1f s", plain.Bytes(p.Peak.Bytes), p.Peak.Seconds)
	if len(t.report.Processes) > 1 {
		text += " in " + p.Title()
	}
	t.WriteString("\n")
	t.line(0, bold, "%s", text)
	rest := p.Peak.Bytes
	for _, site := range p.Peak.Sites[:min(len(p.Peak.Sites), peakSitesShown)] {
		rest -= min(rest, site.Bytes)
		if site.Bytes > 0 {
			// The bytes include those of held objects and the count does not, so it is left out.
			t.line(2, "", "%s in %ss made %s",
				plain.Bytes(site.Bytes), report.Noun(site.Kind, site.Call), wherePart(site))
		}
	}
	if rest > 0 {
		t.line(2, dim, "… and %s from smaller sites", plain.Bytes(rest))
	}
}

// wherePart is where for a cause's part of the peak. A report of version 0.1.0 has no place for it.
func wherePart(part report.PeakSite) string {
	if part.Place == nil || len(part.Stack) == 0 {
		return where(part.Stack)
	}
	return where(report.Stack{part.Place}) + part.From()
}
