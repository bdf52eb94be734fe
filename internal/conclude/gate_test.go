package conclude

import (
	"math"
	"strings"
	"testing"

	"cltrace/internal/baseline"
	"cltrace/internal/gate"
	"cltrace/internal/suppress"
	"cltrace/report"
	"cltrace/report/reporttest"
)

// given is the options of a gate.
type given struct {
	gate.Policy
	rules    string
	baseline *report.Report
}

func (g given) judge(t *testing.T, r *report.Report) {
	t.Helper()
	rules, err := suppress.Parse("test.supp", g.rules)
	if err != nil {
		t.Fatal(err)
	}
	steps := Steps{Policy: g.Policy, Rules: rules}
	if g.baseline != nil {
		steps.Baseline = baseline.Of(reporttest.Placed(g.baseline))
	}
	steps.JudgeAgain(reporttest.Placed(r))
}

func TestJudge(t *testing.T) {
	limit := func(n uint64) *uint64 { return &n }
	two := func() *report.Report {
		return reporttest.Leaking(reporttest.Leak("a", 5, 500, "f"), reporttest.Leak("b", 1, 10, "g"))
	}
	sharing := func(bytes uint64, count uint64) *report.Report {
		r := reporttest.Leaking(reporttest.Holding(reporttest.Leak("a", count, 0, "f"), 0, bytes),
			reporttest.Holding(reporttest.Leak("b", 1, 0, "g"), 0, bytes))
		r.Held = []*report.Held{reporttest.Held(bytes)}
		return r
	}
	peaks := func() *report.Report {
		peak := report.Peak{Amount: report.Amount{Bytes: 1 << 20}}
		created := map[string]uint64{"buffer": 1}
		return &report.Report{Processes: []report.Process{{PID: 7, Peak: peak, Created: created}, {PID: 8, Peak: peak}}}
	}
	running := func() *report.Report {
		r := reporttest.Leaking(reporttest.Leak("a", 1, 1))
		r.Processes, r.Leaks[0].Shares = []report.Process{{End: report.Running}}, []report.Share{{}}
		return r
	}
	doubtful := func(r *report.Report) *report.Report { r.Doubts = []string{"a trace is incomplete"}; return r }

	for _, c := range []struct {
		name            string
		policy          given
		report          *report.Report
		failing, reason string
	}{
		{"nothing", given{}, reporttest.Leaking(), "", "The gate passed: no leaks and no errors."},
		{"default classes", given{}, reporttest.Mixed(), "ab", "The gate failed: 1 leak and 1 error."},
		{"growth only", given{Policy: gate.Policy{FailOn: []string{"growth"}}}, reporttest.Mixed(), "c",
			"The gate failed: 1 growing site."},
		{
			"other class", given{Policy: gate.Policy{FailOn: []string{"error"}}}, two(), "",
			"The gate passed: 2 leaks are warnings (add leak to --fail-on to make them fail).",
		},
		{"doubts", given{}, doubtful(reporttest.Leaking()), "", "No verdict: a trace is incomplete."},
		{
			"unknown stays unknown", given{}, &report.Report{Verdict: report.Unknown}, "",
			"No verdict: the run was not fully traced.",
		},
		{
			"growth warns", given{}, &report.Report{Growth: reporttest.Mixed().Growth}, "",
			"The gate passed: 1 growing site is a warning (add growth to --fail-on to make it fail).",
		},
		{
			"live is not leaked", given{}, running(), "", "The gate passed: no leaks and no errors; " +
				"not judged: 1 object live in 1 process cut short (add live to --fail-on to judge them).",
		},
		{"findings beat doubts", given{}, doubtful(two()), "ab", "The gate failed: 2 leaks."},
		{
			"unconfirmed", given{}, doubtful(&report.Report{Unconfirmed: two().Leaks}), "",
			"No verdict: a trace is incomplete.",
		},
		{
			"suppressed", given{rules: "leak:app.c"}, two(), "",
			"The gate passed: 2 findings are suppressed.",
		},
		{"baseline", given{baseline: two()}, two(), "", "The gate passed: 2 leaks are already in the baseline."},
		{"new", given{baseline: reporttest.Leaking(reporttest.Leak("a", 9, 900, "f"))}, two(), "b",
			"The gate failed: 1 new leak."},
		{
			"at the budgets", given{Policy: gate.Policy{MaxLeakedObjects: limit(6), MaxLeakedBytes: limit(510)}}, two(), "",
			"The gate passed: 2 leaks are within the budget (6 of 6 objects, 510 B of 510 B).",
		},
		{
			"over one budget", given{Policy: gate.Policy{MaxLeakedObjects: limit(6), MaxLeakedBytes: limit(509)}}, two(), "ab",
			"The gate failed: 2 leaks; 510 B leaked, over the budget of 509 B.",
		},
		{
			"budget without fail-on", given{Policy: gate.Policy{FailOn: []string{"error"}, MaxLeakedObjects: limit(5)}},
			two(), "ab",
			"The gate failed: 2 leaks; 6 objects leaked, over the budget of 5.",
		},
		{"budgets excuse no error", given{Policy: gate.Policy{MaxLeakedObjects: limit(9)}}, reporttest.Mixed(), "b",
			"The gate failed: 1 error."},
		{
			"held once", given{Policy: gate.Policy{MaxLeakedBytes: limit(64)}}, sharing(64, 1), "",
			"The gate passed: 2 leaks are within the budget (64 B of 64 B).",
		},
		{
			"held counts", given{Policy: gate.Policy{MaxLeakedBytes: limit(63)}}, sharing(64, 1), "ab",
			"The gate failed: 2 leaks; 64 B leaked, over the budget of 63 B.",
		},
		{
			"held before", given{Policy: gate.Policy{MaxLeakedBytes: limit(0)}, baseline: sharing(64, 1)}, sharing(64, 2), "",
			"The gate passed: 1 leak is already in the baseline; 1 leak is within the budget (0 B of 0 B).",
		},
		{
			"budget on the increase", given{Policy: gate.Policy{MaxLeakedObjects: limit(1)},
				baseline: reporttest.Leaking(reporttest.Leak("a", 4, 400, "f"))},
			two(), "ab", "The gate failed: 1 grown leak and 1 new leak; 2 objects leaked beyond the baseline, " +
				"over the budget of 1.",
		},
		{
			"peak per process", given{Policy: gate.Policy{MaxPeakBytes: limit(1 << 20)}}, peaks(), "",
			"The gate passed: no leaks and no errors; the peak of 1.0 MiB is within the budget of 1.0 MiB.",
		},
		{
			"over the peak", given{Policy: gate.Policy{MaxPeakBytes: limit(1<<20 - 1)}}, peaks(), "",
			"The gate failed: a peak of 1,048,576 bytes in pid 7, over the budget of 1,048,575 bytes (and 1 more " +
				"process).",
		},
		{"totals do not wrap", given{Policy: gate.Policy{MaxLeakedBytes: limit(9)}},
			reporttest.Leaking(reporttest.Leak("a", 1, math.MaxUint64, "f"),
				reporttest.Leak("b", 1, 1, "g")), "ab", "The gate failed: 2 leaks; 16.0 EiB leaked, over the budget of 9 B."},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.policy.judge(t, c.report)
			failing := ""
			for _, f := range c.report.All() {
				if f.Fails {
					failing += f.Fingerprint
				}
			}
			lead, _, _ := strings.Cut(c.reason, ":")
			verdicts := map[string]string{
				"The gate passed": report.Clean, "The gate failed": report.Findings, "No verdict": report.Unknown,
			}
			reporttest.Expect(t, "failing", failing, c.failing)
			reporttest.Expect(t, "reason", c.report.Reason, c.reason)
			reporttest.Expect(t, "verdict", c.report.Verdict, verdicts[lead])
		})
	}
}
