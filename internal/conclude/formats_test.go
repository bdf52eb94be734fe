package conclude

import (
	"io"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/junit"
	"cltrace/report/reporttest"
	"cltrace/report/sarif"
	"cltrace/report/text"
	"cltrace/report/web"
)

// writers are the formats that people read.
var writers = map[string]func(io.Writer, *report.Report) error{
	"text":  func(w io.Writer, r *report.Report) error { return text.Write(w, r, text.Style{}) },
	"sarif": func(w io.Writer, r *report.Report) error { return sarif.Write(w, r, "/repo") },
	"junit": junit.Write,
	"html":  web.Write,
}

func everyFormatHas(t *testing.T, r *report.Report, parts ...string) {
	t.Helper()
	for name, write := range writers {
		written := string(reporttest.Written(t, write, r))
		for _, part := range parts {
			if !strings.Contains(written, part) {
				t.Errorf("%s lacks %q", name, part)
			}
		}
	}
}

func TestRemarksAndNotesReachEveryFormat(t *testing.T) {
	r := reporttest.Sample("f")
	r.Listing.ByStack = false
	r.Leaks[1].LastUse = &report.Use{Call: "clEnqueueTask", Stack: reporttest.StackAt("launch", "/repo/launch.c", 77)}
	r.Notes = []report.Note{{Message: "something odd", Stack: reporttest.StackAt("odd", "/repo/odd.c", 78)}}
	everyFormatHas(t, r, "last used by clEnqueueTask", "launch.c:77", "something odd", "odd.c:78")
}

func TestThePageUsesTheNounsOfTheText(t *testing.T) {
	r := &report.Report{Processes: []report.Process{{Created: map[string]uint64{"svm": 2}}}}
	reporttest.Expect(t, "2 SVM blocks", strings.Contains(string(reporttest.Written(t, web.Write, r)), "2 SVM blocks"),
		true)
}

func TestHeadlinesHaveTheirLabelOnce(t *testing.T) {
	r := reporttest.Sample("f")
	(&Steps{Listing: r.Listing}).Relist(r)
	reporttest.Expect(t, "error", r.Listed[0].Headline(), "new over-release: a buffer is released after its last release")
	reporttest.Expect(t, "leak", r.Listed[2].Headline(), "new leak: 2 buffers (32 B)")
	reporttest.Expect(t, "growth", r.Listed[3].Headline(), "growth to 50 buffers")
}

func TestEveryTypeOfErrorHasItsRow(t *testing.T) {
	for fault, row := range report.ErrorTypes {
		if slices.Contains([]string{row.Name, row.Title, row.Meaning, row.Help, row.Deed}, "") {
			t.Errorf("the row of fault %d is not filled in", fault)
		}
	}
}
