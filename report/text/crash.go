package text

import (
	"cmp"
	"slices"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

const (
	callsShown       = 4 // of one process
	liveEntriesShown = 3
)

// crashes opens the report with each crash and the calls that it happened in.
func (t *writer) crashes() {
	some(t, 0, t.report.Crashed(), report.CrashesShown, func(p *report.Process) {
		t.line(0, red, "cltrace: crash: %s", p.CrashText())
		if p.Signal == "" {
			t.line(bodyIndent, dim,
				"no signal was seen: a handler of faults may have ended it, or another thread or process")
		}
		if len(p.InCall) > 1 {
			t.line(bodyIndent, "", "several threads were in calls, and any thread may have faulted")
		}
		some(t, bodyIndent, p.InCall, callsShown, func(call report.Use) { t.call(call.Stack, "", "in %s", call.Call) })
	})
}

// liveAtCrash sums up the entries that were set aside.
func (t *writer) liveAtCrash() {
	if len(t.merelyLive) == 0 {
		return
	}
	slices.SortStableFunc(t.merelyLive, func(a, b *report.Cause) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Count, a.Count))
	})
	t.WriteString("\n")
	t.line(0, bold, "live at the crash, and not known to be leaks: %s from %s",
		t.liveTotal.Words("object"), plain.Count(len(t.merelyLive), "place"))
	some(t, 2, t.merelyLive, liveEntriesShown, func(e *report.Cause) {
		text := e.Place().Title() + ": " + e.Words(e.Noun())
		if e.Grows != nil {
			text += ", and rising in number"
		}
		t.line(2, "", "%s", text)
	})
}
