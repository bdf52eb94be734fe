// Package calls_test checks that every route to OpenCL is seen, that each call counts
// once, and that a traced program behaves as it does untraced. Most tests use the mock
// driver in testdata, which starts at once and has what PoCL lacks.
package calls_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

var (
	scratch   string   // holds what is built once for all tests
	artifacts sync.Map // a *sync.Once for each name in scratch

	allModes = append([]harness.Mode{harness.ByLayer}, harness.Modes...)
)

func TestMain(m *testing.M) {
	var err error
	scratch, err = os.MkdirTemp("", "calls")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// build compiles a file of testdata, once for each name.
func build(t *testing.T, name, source string, flags ...string) string {
	t.Helper()
	path := filepath.Join(scratch, name)
	once, _ := artifacts.LoadOrStore(name, new(sync.Once))
	once.(*sync.Once).Do(func() { harness.CompileTo(t, path, filepath.Join("testdata", source), flags...) })
	return path
}

func library(t *testing.T, name, source string, flags ...string) string {
	t.Helper()
	return build(t, name, source, append([]string{"-shared", "-fPIC"}, flags...)...)
}

// mock binds its own functions to itself, as most drivers do.
func mock(t *testing.T) string { return library(t, "libmock.so", "mock.c", "-Wl,-Bsymbolic") }

// looseMock leaves its own functions to the dynamic linker, which gives it the preload's.
func looseMock(t *testing.T) string { return library(t, "libloose.so", "mock.c", "-O2", "-fno-inline") }

// icd is the variable that makes the loader use one driver.
func icd(driver string) string { return "OCL_ICD_VENDORS=" + driver }

// linked builds a program with the loader.
func linked(t *testing.T, source string) string {
	return build(t, source+".linked", source, "-lOpenCL")
}

// want is the right answer for a program.
type want struct {
	// findings are "KIND COUNT BYTES FUNCTION" for a leak, "TYPE KIND FUNCTION" for an error and "TYPE" for a note.
	findings []string
	created  map[string]uint64 // compared if set
	status   int               // the program's own
	modes    []harness.Mode    // run and preload, if not set
}

func finds(findings ...string) want { return want{findings: findings} }

func (w want) in(modes ...harness.Mode) want {
	w.modes = modes
	return w
}

func findingsOf(r *report.Report) []string {
	var list []string
	for _, leak := range r.Leaks {
		list = append(list, fmt.Sprint(leak.Kind, " ", leak.Count, " ", leak.Bytes, " ", innermost(leak.Stack)))
	}
	for _, misuse := range r.Errors {
		list = append(list, misuse.Type+" "+misuse.Kind+" "+innermost(misuse.Stack))
	}
	for _, note := range r.Notes {
		if note.Type != "resident-memory" && note.Type != "crash" {
			list = append(list, note.Type)
		}
	}
	slices.Sort(list)
	return list
}

func innermost(stack report.Stack) string {
	if len(stack) == 0 {
		return "nowhere"
	}
	return stack[0].Function
}

// judge compares a report with the right answer.
func (w want) judge(t *testing.T, result harness.Result, r *report.Report) {
	t.Helper()
	if got, wanted := findingsOf(r), slices.Sorted(slices.Values(w.findings)); !slices.Equal(got, wanted) {
		t.Errorf("found %q, want %q\n%s", got, wanted, result.Err)
	}
	status := w.status
	if len(r.Leaks)+len(r.Errors) > 0 {
		status = cmp.Or(status, 23)
	}
	if result.Status != status {
		t.Errorf("status %d, want %d\n%s%s", result.Status, status, result.Out, result.Err)
	}
	if len(r.Processes) != 1 || !r.Processes[0].Complete {
		t.Fatalf("want one complete process\n%s", result.Err)
	}
	if got := r.Processes[0].Created; w.created != nil && !maps.Equal(got, w.created) {
		t.Errorf("created %v, want %v", got, w.created)
	}
}

// check runs a command untraced and then in each mode, where its output must be the same.
func (w want) check(t *testing.T, words ...string) {
	t.Helper()
	untraced := harness.Run(t, words...)
	if untraced.Status != w.status {
		t.Fatalf("untraced: status %d\n%s%s", untraced.Status, untraced.Out, untraced.Err)
	}
	if w.modes == nil {
		w.modes = harness.Modes
	}
	for _, mode := range w.modes {
		t.Run(string(mode), func(t *testing.T) {
			result, r := harness.Trace(t, mode, words...)
			w.judge(t, result, r)
			if result.Out != untraced.Out {
				t.Errorf("output %q, but untraced %q", result.Out, untraced.Out)
			}
		})
	}
}

// each runs a parallel subtest for every entry.
func each[T any](t *testing.T, cases map[string]T, test func(t *testing.T, name string, value T)) {
	t.Parallel()
	for name, value := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name, value)
		})
	}
}

func lines(list ...string) string { return strings.Join(list, "\n") + "\n" }
