package sarif

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"cltrace/report"
	"cltrace/report/reporttest"
	"cltrace/test/schemas"
)

// parsed writes r, checks it against the schema and reads it back.
func parsed(t *testing.T, r *report.Report, root string) *sarif.Report {
	t.Helper()
	text := reporttest.Written(t, func(w io.Writer, r *report.Report) error { return Write(w, r, root) }, r)
	log, err := sarif.FromBytes(text)
	if err := errors.Join(err, schemas.CheckSARIF(text)); err != nil {
		t.Fatal(err)
	}
	return log
}

func whereOf(result *sarif.Result) string {
	place := result.Locations[0].PhysicalLocation
	return fmt.Sprintf("%s:%d", *place.ArtifactLocation.URI, *place.Region.StartLine)
}

func TestSARIFResults(t *testing.T) {
	for _, c := range []struct {
		report *report.Report
		want   []string
	}{
		{&report.Report{Verdict: report.Clean}, nil},
		{&report.Report{Verdict: report.Unknown, Doubts: []string{"lost"}}, []string{"unknown warning program:1"}},
		{&report.Report{Verdict: report.Findings, Reason: "over"}, []string{"budget error program:1"}},
		{reporttest.Sample("a b"), []string{
			"over-release error src/a%20b.c:30 new",
			"leak error src/a%20b.c:20 new", "leak note src/a%20b.c:10 unchanged", "growth warning src/a%20b.c:40",
		}},
	} {
		log := parsed(t, c.report, "/repo")
		var got []string
		for _, result := range log.Runs[0].Results {
			line := fmt.Sprintf("%s %s %s", *result.RuleID, result.Level, whereOf(result))
			if result.BaselineState != nil {
				line += " " + *result.BaselineState
			}
			got = append(got, line)
		}
		reporttest.Expect(t, c.report.Verdict, got, c.want)
		reporttest.Expect(t, "successful", *log.Runs[0].Invocations[0].ExecutionSuccessful,
			c.report.Verdict != report.Unknown)
	}
}

func TestSARIFKeepsNamesAsText(t *testing.T) {
	log := parsed(t, reporttest.Sample(reporttest.Hostile), "/repo")
	reporttest.Expect(t, "message", *log.Runs[0].Results[1].Message.Text,
		`new leak: 2 buffers of "<b>\]\]>&\\x1b\[2J\\x00\\x0a\\xff{{0}}\[x\](http:y). Fix: release each.`)
}

func TestSARIFLocations(t *testing.T) {
	root, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	for _, name := range []string{"src/main/java/org/demo/Blur.java", "other/Blur.java", "src/a.c"} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(root, link); err != nil {
		t.Fatal(err)
	}
	at := func(file string, line int) *report.Frame { return &report.Frame{File: file, Line: line} }
	for _, c := range []struct {
		stack, retain report.Stack
		want          string
	}{
		{report.Stack{at(root+"-other/a.c", 1), at(root+"/build/../src/a.c", 2)}, nil, "src/a.c:2"},
		{report.Stack{at(link+"/src/a.c", 3)}, nil, "src/a.c:3"},
		{report.Stack{at("./libio/lost.c", 1), at("src/a.c", 4)}, nil, "src/a.c:4"},
		{report.Stack{at(root+"/venv/site-packages/cl.py", 1), at(root+"/a:b.py", 5)}, nil, "a%3Ab.py:5"},
		{report.Stack{at(root+"/src/a.c", 1)}, report.Stack{at(root+"/src/a.c", 6)}, "src/a.c:6"},
		{report.Stack{at(root+"/src/a.c", 7)}, report.Stack{at("/elsewhere/b.c", 1)}, "src/a.c:7"},
		{
			report.Stack{{Function: "org.demo.Blur$Pass.run", File: "Blur.java", Line: 8, Language: "java"}}, nil,
			"src/main/java/org/demo/Blur.java:8",
		},
		{nil, report.Stack{{Function: "Mem::Mem", File: root + "/src/a.c", Line: 1}, at(root+"/src/a.c", 9)}, "src/a.c:9"},
		{report.Stack{{Module: "/bin/app"}}, nil, "app:1"},
	} {
		leak := &report.Finding{Stack: c.stack, Leak: &report.Leak{Unbalanced: []report.Reference{{Stack: c.retain}}}}
		r := &report.Report{Leaks: []*report.Finding{leak}, Processes: []report.Process{{Command: []string{"/bin/app"}}}}
		for _, folder := range []string{root, link} {
			reporttest.Expect(t, "location", whereOf(parsed(t, r, folder).Runs[0].Results[0]), c.want)
		}
	}
}

func TestSARIFAnnouncesCuts(t *testing.T) {
	deep := slices.Repeat(report.Stack{{File: "/repo/a.c", Line: 1}}, maxFlowSteps+3)
	r := &report.Report{Listing: report.Listing{ByStack: true}}
	for range maxResults + 1 {
		r.Leaks = append(r.Leaks, &report.Finding{})
	}
	r.Leaks = append(r.Leaks, &report.Finding{Fails: true, Stack: deep})
	run := parsed(t, r, "/repo").Runs[0]
	reporttest.Expect(t, "results", len(run.Results), maxResults)
	reporttest.Expect(t, "notice",
		strings.HasPrefix(*run.Invocations[0].ToolExecutionNotifications[0].Message.Text, "Left out 2 results"), true)
	reporttest.Expect(t, "steps", len(run.Results[0].CodeFlows[0].ThreadFlows[0].Locations), maxFlowSteps)
	reporttest.Expect(t, "message", strings.Contains(*run.Results[0].Message.Text, "leave out 3 frames"), true)
}

func TestSARIFIsCutToGitHubsSize(t *testing.T) {
	// Random names hardly compress, so all four are over the limit and two are not.
	r, random := &report.Report{Listing: report.Listing{ByStack: true}}, rand.NewChaCha8([32]byte{})
	for i := range 4 {
		name := make([]byte, maxGzipBytes*0.26)
		_, _ = random.Read(name)
		r.Leaks = append(r.Leaks,
			&report.Finding{Summary: base64.StdEncoding.EncodeToString(name), Fails: i == 3})
	}
	run := parsed(t, r, "").Runs[0]
	reporttest.Expect(t, "results", len(run.Results), 2)
	reporttest.Expect(t, "the failing one is kept", run.Results[0].Level, "error")
	reporttest.Expect(t, "notice",
		strings.HasPrefix(*run.Invocations[0].ToolExecutionNotifications[0].Message.Text, "Left out 2 results"), true)

	for i := range r.Leaks {
		r.Leaks[i].Summary = strings.Repeat("a", len(r.Leaks[i].Summary))
	}
	reporttest.Expect(t, "results that compress", len(parsed(t, r, "").Runs[0].Results), 4)
}
