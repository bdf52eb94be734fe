package conclude

import (
	"strings"
	"testing"

	"cltrace/internal/gate"
	"cltrace/report"
	"cltrace/report/reporttest"
)

func TestMissingSymbolsGiveNoVerdict(t *testing.T) {
	named := func() *report.Report { return reporttest.Leaking(reporttest.Leak("a", 1, 100, "work", "main")) }
	nameless := func(kind string) *report.Report {
		leak := reporttest.Leak("b", 1, 100)
		leak.Kind, leak.Stack = kind, report.Stack{{Module: "/src/app", Offset: 0x1234}}
		return reporttest.Leaking(leak)
	}
	missing := func() *report.Report {
		r := nameless("buffer")
		r.Notes = []report.Note{{Type: report.NoteSymbols, Message: "/src/app is missing; its frames have no names"}} // as 0.1.0 stored it
		return r
	}
	for _, c := range []struct {
		name            string
		policy          given
		r               *report.Report
		verdict, reason string
	}{
		{"missing", given{baseline: named()}, missing(), report.Unknown, "/src/app is missing, so"},
		{"stripped", given{baseline: named()}, nameless("buffer"), report.Unknown, "/src/app lacks symbols"},
		{"stripped before", given{baseline: nameless("buffer")}, named(), report.Unknown, "write the baseline again"},
		{
			"with a budget", given{Policy: gate.Policy{MaxLeakedObjects: new(uint64(0))}, baseline: named()}, missing(),
			report.Unknown, "missing",
		},
		{"with rules", given{rules: "leak:work"}, missing(), report.Unknown, "suppressions cannot match"},
		{
			"stripped both times", given{baseline: nameless("buffer")}, nameless("buffer"),
			report.Clean, "in the baseline",
		},
		{"another kind", given{baseline: named()}, nameless("event"), report.Findings, "1 new leak"},
		{"nothing to compare", given{}, missing(), report.Findings, "1 leak"},
	} {
		c.policy.judge(t, c.r)
		if c.r.Verdict != c.verdict || !strings.Contains(c.r.Reason, c.reason) {
			t.Errorf("%s: got %s, %q; want %s, %q", c.name, c.r.Verdict, c.r.Reason, c.verdict, c.reason)
		}
		leak := c.r.Leaks[0]
		if c.verdict == report.Unknown && (leak.Baseline != "" || leak.Fails || len(c.r.Fixed) > 0) {
			t.Errorf("%s: the leak is %q, fails: %v, with %d fixed", c.name, leak.Baseline, leak.Fails, len(c.r.Fixed))
		}
	}
}
