//go:build integration

// Package programs_test traces real programs and libraries from Debian. Each must give exactly the expected findings,
// in both modes, and print what it prints untraced. CLTEST_PYTHONS names further CPython interpreters, and CLTEST_JAVAS
// further java commands, as colon-separated paths.
package programs_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// program is a command, and what tracing it must show.
type program struct {
	command []string
	// output is a pattern for what the program prints, which shows that it did its work.
	output string
	// varies says that the output has measurements, so that only the pattern can be compared.
	varies bool
	// findings are all the leaks, errors and growth, in the words of the function findings.
	findings []string
	// check makes further assertions about the report and its text.
	check func(t *testing.T, r *report.Report, text string)
}

func (p program) test(t *testing.T) {
	untraced := harness.Must(t, harness.Command(t, p.command...))
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		textFile := filepath.Join(t.TempDir(), "report.txt")
		traced, r := harness.Trace(t, mode, append([]string{"CLTRACE_TEXT=" + textFile}, p.command...)...)
		if !regexp.MustCompile(p.output).MatchString(traced.Out) {
			t.Errorf("printed %q, want a match for %q", traced.Out, p.output)
		}
		// The first run may also print the warnings of kernels that PoCL had not cached yet.
		if !p.varies && traced.Out != untraced.Out || !strings.Contains(untraced.Err, traced.Err) {
			t.Errorf("printed %q and %q, but %q and %q untraced",
				traced.Out, traced.Err, untraced.Out, untraced.Err)
		}
		expect(t, traced, r, p.findings...)
		if p.check != nil {
			p.check(t, r, harness.Read(t, textFile))
		}
	})
}

// expect checks a report's findings, and the verdict and status that follow from them.
func expect(t *testing.T, result harness.Result, r *report.Report, want ...string) {
	t.Helper()
	if got := findings(t, r); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("found %q, want %q", got, want)
	}
	status, verdict := 0, report.Clean
	if slices.ContainsFunc(want, func(finding string) bool { return !strings.Contains(finding, "growth") }) {
		status, verdict = 23, report.Findings
	}
	if result.Status != status || r.Verdict != verdict || len(r.Doubts) > 0 {
		t.Errorf("status %d, verdict %s, doubts %q; want %d and %s\n%s",
			result.Status, r.Verdict, r.Doubts, status, verdict, result.Err)
	}
}

// findings describes each finding, such as "weights: 3 buffer, 3072 B", in alphabetical order. Growth at a site that
// also leaks is left out, since with threads it depends on their turns.
func findings(t *testing.T, r *report.Report) []string {
	var found []string
	for _, leak := range r.Leaks {
		text := fmt.Sprintf("%s: %d %s", mark(t, leak.Stack), leak.Count, leak.Kind)
		if leak.Bytes > 0 {
			text += fmt.Sprintf(", %d B", leak.Bytes)
		}
		for _, retain := range leak.Unbalanced {
			text += fmt.Sprintf(", %d %s at %s", retain.Count, retain.Call, mark(t, retain.Stack))
		}
		found = append(found, text)
	}
	for _, e := range r.Errors {
		found = append(found, fmt.Sprintf("%s: %s of %s", mark(t, e.Stack), e.Type, e.Kind))
	}
	for _, growth := range r.Growth {
		if !slices.ContainsFunc(r.Leaks, func(leak *report.Finding) bool {
			return slices.Equal(leak.Stack, growth.Stack)
		}) {
			found = append(found, fmt.Sprintf("%s: growth of %s", mark(t, growth.Stack), growth.Kind))
		}
	}
	slices.Sort(found)
	return found
}

var trailingComment = regexp.MustCompile(`\S +(?:#|//) ([a-z ]+)$`)

// markedFrame returns the innermost frame that is on a line of testdata with a comment at its end, and that comment.
func markedFrame(t *testing.T, stack report.Stack) (*report.Frame, string) {
	for _, frame := range stack {
		file := frame.File
		if frame.Language == "java" && filepath.Dir(file) == "." {
			file = filepath.Join("testdata", file)
		}
		if !strings.Contains(file, "testdata/") || frame.Line == 0 {
			continue
		}
		comment := trailingComment.FindStringSubmatch(strings.Split(harness.Read(t, file), "\n")[frame.Line-1])
		if comment != nil {
			return frame, comment[1]
		}
	}
	return &report.Frame{}, "unmarked"
}

func mark(t *testing.T, stack report.Stack) string {
	_, comment := markedFrame(t, stack)
	return comment
}

// leadsWithMarks checks that the title of each leak and growing site is its marked line.
func leadsWithMarks(t *testing.T, r *report.Report, text string) {
	t.Helper()
	var stacks []report.Stack
	for _, leak := range r.Leaks {
		stacks = append(stacks, leak.Stack)
	}
	for _, growth := range r.Growth {
		stacks = append(stacks, growth.Stack)
	}
	for _, stack := range stacks {
		frame, _ := markedFrame(t, stack)
		place := fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		if !regexp.MustCompile(`(?m)^\S*` + regexp.QuoteMeta(place) + `: (error|warning): `).MatchString(text) {
			t.Errorf("no finding leads with %s:\n%s", place, text)
		}
	}
}

// created checks how many objects of some kinds the only process made.
func created(want map[string]uint64) func(*testing.T, *report.Report, string) {
	return func(t *testing.T, r *report.Report, _ string) {
		if len(r.Processes) != 1 {
			t.Fatalf("%d processes, want 1", len(r.Processes))
		}
		for kind, count := range want {
			if got := r.Processes[0].Created[kind]; got != count {
				t.Errorf("%d of kind %s were created, want %d", got, kind, count)
			}
		}
	}
}
