package top

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cltrace/report"
)

func siteAt(file string, count, bytes uint64) report.Site {
	return report.Site{
		Kind: "buffer", Call: "clCreateBuffer", Live: report.Amount{Count: count, Bytes: bytes},
		Made: report.Amount{Count: 2 * count},
		Stack: report.Stack{
			{Function: "cfunction_call", Interpreter: true}, {Function: "_PyEval", Interpreter: true},
			{Function: "step", File: "/src/" + file, Line: 7, Source: "keep[i] = make()"},
		},
	}
}

func listing(sites ...report.Site) func() []report.Site { return func() []report.Site { return sites } }

// reportAt has a different site first in each order.
func reportAt(second uint64, end string) *report.Report {
	rising := siteAt("rising.py", 10*second, 100)
	rising.Growing = true
	return &report.Report{
		Processes: []report.Process{{
			PID: 42, Command: []string{"./app"}, End: end, Complete: true, Seconds: float64(second),
		}},
		Sites: listing(siteAt("many.py", 5000, 200), rising, siteAt("large.py", 1, 1<<20)),
	}
}

// follow returns the snapshot after reports a second apart.
func follow(reports ...*report.Report) *snapshot {
	s := &snapshot{}
	for i, r := range reports {
		s = s.next(r, time.Unix(int64(i), 0))
	}
	return s
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func runPlain(
	ctx context.Context, t *testing.T, iterations uint64, source func(call uint64) *report.Report,
) (string, error) {
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	calls := uint64(0)
	runErr := Run(ctx, func() *report.Report { calls++; return source(calls) },
		Config{Out: out, Interval: time.Millisecond, Iterations: iterations})
	text, err := os.ReadFile(out.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(text), runErr
}

func TestPlainLinesStop(t *testing.T) {
	for _, c := range []struct {
		name       string
		iterations uint64
		blocks     int
		third      *report.Report
		want       string
	}{
		{"after the iterations", 2, 2, nil, "buffer at rising.py:7 step (growing)"},
		{"with the totals", 2, 2, nil, "1.0 MiB in 5,021 live objects"},
		{"when the process ends", 0, 3, reportAt(3, report.Exited), "The process has ended."},
		{"when the trace goes", 0, 3, &report.Report{}, "pid 42 (gone, 2s) ./app"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text, err := runPlain(t.Context(), t, c.iterations, func(call uint64) *report.Report {
				if call >= 3 {
					return c.third
				}
				return reportAt(call, report.Running)
			})
			if blocks := strings.Count(text, "pid 42"); err != nil || blocks != c.blocks {
				t.Errorf("%d blocks and error %v, want %d and none", blocks, err, c.blocks)
			}
			contains(t, text, c.want)
		})
	}
}

func TestCancellingDoesNotWaitForTheSource(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	text, err := runPlain(ctx, t, 0, func(uint64) *report.Report {
		cancel()
		<-t.Context().Done()
		return &report.Report{}
	})
	if text != "" || err != nil {
		t.Errorf("got %q and %v, want nothing", text, err)
	}
}

func TestPlainLinesCountWhatTheyLeaveOut(t *testing.T) {
	r := reportAt(1, report.Running)
	r.Doubts = []string{"lost\x1b[2J"}
	for i := range printedSites {
		r.Sites = listing(append(r.Sites(), siteAt(fmt.Sprint(i, ".py"), 1, 1000))...)
	}
	var text strings.Builder
	if err := printSnapshot(&text, follow(r), byBytes); err != nil {
		t.Fatal(err)
	}
	contains(t, text.String(), "rising.py:7 step (growing)", "and 2 smaller sites", `doubt: lost\x1b[2J`)
}

func TestSitesAreFollowedAcrossReports(t *testing.T) {
	before, after := reportAt(1, report.Running), reportAt(3, report.Running)
	after.Processes = append([]report.Process{{PID: 7}}, after.Processes...)
	for i := range after.Sites() {
		after.Sites()[i].Process = 1
	}
	named := after.Sites()[1]
	named.Name = "other"
	after.Sites = listing(append([]report.Site{named, siteAt("rising.py", 1, 1)}, after.Sites()...)...)
	var rates []string
	for _, s := range follow(before, after).followed {
		rates = append(rates, s.rateText())
	}
	if got, want := strings.Join(rates, " "), "- - 0 +20.0 0"; got != want {
		t.Errorf("rates = %s, want %s", got, want)
	}
}

func TestTrends(t *testing.T) {
	var reports []*report.Report
	for second := range uint64(100) {
		reports = append(reports, reportAt(second, report.Running))
	}
	sites := follow(reports...).sites
	uneven := process{Process: report.Process{Timeline: report.Timeline{
		Seconds: []float64{0, 12, 15}, Kinds: []report.Series{{Count: []uint64{0, 7, 1}}, {Count: []uint64{0, 0, 2}}},
	}}}
	for got, want := range map[string]string{
		sites[0].trend(): "▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁",
		sites[1].trend(): "▁▁▂▂▃▃▄▄▅▅▆▆▇▇██",
		uneven.trend():   "▁▁▁▁▁▁▁▁▁▁▁▁███▄",
	} {
		if got != want {
			t.Errorf("trend = %s, want %s", got, want)
		}
	}
}

func TestOrders(t *testing.T) {
	r := reportAt(2, report.Running)
	events, context := siteAt("events.py", 3, 0), siteAt("context.py", 1, 0)
	events.Kind, events.Growing, context.Kind = "event", true, "context"
	r.Sites = listing(append(r.Sites(), events, context)...)
	s := follow(reportAt(1, report.Running), r)
	for name, want := range map[string]string{
		"worst": "rising events context many large",
		"bytes": "large many rising context events",
		"count": "many rising events context large",
		"rate":  "rising context many large events",
	} {
		var got []string
		for _, row := range s.sorted(order(name)) {
			got = append(got, strings.TrimSuffix(row.lead.Brief(), ".py:7"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("by %q: got %q, want %q", name, got, want)
		}
	}
}

func TestTheSitesOfACauseAreOneRow(t *testing.T) {
	first, second := siteAt("a.py", 5, 50), siteAt("b.py", 7, 70)
	blame := report.Blame{Stack: report.Stack{{Function: "walk", File: "walk.py", Line: 3}}}
	first.Cause = &report.Cause{Finding: &report.Finding{Blame: blame}}
	second.Cause = first.Cause
	before, after := reportAt(1, report.Running), reportAt(2, report.Running)
	before.Sites, after.Sites = listing(first), listing(second, first)
	rows := follow(before, after).sites
	got := fmt.Sprint(len(rows), rows[0].Live, rows[0].rateText(), " ", rows[0].where())
	if got != "1 {12 120}+7.0 walk.py:3 walk" {
		t.Error(got)
	}
	after.Listing.ByStack = true
	if rows := follow(before, after).sites; len(rows) != 2 {
		t.Errorf("%d rows by stack, want 2", len(rows))
	}
}
