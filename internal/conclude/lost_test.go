package conclude

import (
	"strings"
	"testing"

	"cltrace/internal/gate"
	"cltrace/report"
	"cltrace/report/reporttest"
)

func TestFailOnLost(t *testing.T) {
	scanned := func(lost *uint64, unscanned string) *report.Report {
		leak := reporttest.Leak("a", 3, 100, "main")
		leak.Lost, leak.Unscanned = lost, unscanned
		return reporttest.Leaking(leak)
	}
	for _, c := range []struct {
		failOn          string
		r               *report.Report
		verdict, reason string
	}{
		{"lost", scanned(new(uint64(0)), ""), report.Clean, "1 leak is kept, not lost"},
		{"lost", scanned(new(uint64(1)), ""), report.Findings, "The gate failed: 1 leak."},
		{"lost", scanned(nil, "it was killed"), report.Findings, "counts as lost (it was killed)"},
		{"lost", scanned(nil, ""), report.Findings, "the run was not given --scan"},
		{"lost,leak", scanned(new(uint64(0)), ""), report.Findings, "The gate failed: 1 leak."},
		{"leak", scanned(nil, ""), report.Findings, "The gate failed: 1 leak."},
		{"error", scanned(new(uint64(3)), ""), report.Clean, "is a warning"},
	} {
		given{Policy: gate.Policy{FailOn: strings.Split(c.failOn, ",")}}.judge(t, c.r)
		if c.r.Verdict != c.verdict || !strings.Contains(c.r.Reason, c.reason) {
			t.Errorf("--fail-on %s: got %s, %q; want %s, %q", c.failOn, c.r.Verdict, c.r.Reason, c.verdict, c.reason)
		}
	}
}
