package junit

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"cltrace/internal/base/plain"
	"cltrace/report"
	"cltrace/report/reporttest"
)

func parsed(t *testing.T, r *report.Report) testSuite {
	t.Helper()
	var document testSuites
	if err := xml.Unmarshal(reporttest.Written(t, Write, r), &document); err != nil {
		t.Fatal(err)
	}
	return document.Suite
}

func TestJUnitOutcomes(t *testing.T) {
	for _, c := range []struct {
		name   string
		report *report.Report
		want   [4]int // tests, failures, errors, skipped
	}{
		{"clean", &report.Report{Verdict: report.Clean}, [4]int{1, 0, 0, 0}},
		{"unknown", &report.Report{Verdict: report.Unknown, Doubts: []string{"lost"}}, [4]int{1, 0, 1, 0}},
		{"over the peak", &report.Report{Verdict: report.Findings}, [4]int{2, 1, 0, 0}},
		{"findings", reporttest.Sample("f"), [4]int{5, 2, 0, 2}},
	} {
		s := parsed(t, c.report)
		reporttest.Expect(t, c.name, [4]int{s.Tests, s.Failures, s.Errors, s.Skipped}, c.want)
		reporttest.Expect(t, c.name+": cases", len(s.Cases), s.Tests)
	}
}

func TestJUnitKeepsNamesAsText(t *testing.T) {
	name := plain.Text(reporttest.Hostile)
	added := parsed(t, reporttest.Sample(reporttest.Hostile)).Cases[2]
	reporttest.Expect(t, "name", added.Name, "leak: buffer in "+name+" [aa-2]")
	reporttest.Expect(t, "message", added.Failure.Message, "new leak: 2 buffers of "+name)
	reporttest.Expect(t, "has the stack",
		strings.Contains(added.Failure.Text, "\n  "+name+" /repo/src/"+name+".c:20\n"), true)
}

func TestJUnitAnnouncesStacksLeftOut(t *testing.T) {
	r := reporttest.Sample("f")
	r.Growth[0].Stack = slices.Repeat(report.Stack{{Function: strings.Repeat("x", 1000)}}, stackBytes/1000)
	reporttest.Expect(t, "announced",
		strings.Contains(parsed(t, r).Cases[3].Skipped.Text, "The stacks are left out"), true)
}
