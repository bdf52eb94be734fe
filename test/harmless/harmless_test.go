// Package harmless_test checks that tracing leaves a program alone where that is hardest: in signal handlers, beside
// forks, on fibers, with unusual modules, and under other tools.
package harmless_test

import (
	"path/filepath"
	"slices"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

func library(t *testing.T, source string, flags ...string) string {
	t.Helper()
	return harness.Compile(t, filepath.Join("testdata", source), append([]string{"-shared", "-fPIC"}, flags...)...)
}

// withDriver builds a program with the driver in testdata, which takes no lock and so can be called from anywhere.
func withDriver(t *testing.T, source string, flags ...string) string {
	t.Helper()
	return harness.Compile(t, filepath.Join("testdata", source), append(flags, library(t, "driver.c"))...)
}

// inEachMode traces a command in both ways, and expects a status.
func inEachMode(t *testing.T, status int, words []string, judge func(*testing.T, *report.Report)) {
	t.Helper()
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		result, r := harness.Trace(t, mode, words...)
		if result.Status != status {
			t.Fatalf("status %d, want %d\n%s%s", result.Status, status, result.Out, result.Err)
		}
		judge(t, r)
	})
}

func isClean(t *testing.T, r *report.Report) {
	t.Helper()
	if len(r.Leaks)+len(r.Errors) > 0 || len(r.Processes) != 1 || !r.Processes[0].Complete {
		t.Errorf("want one complete, clean process: %+v", r)
	}
}

// leaksFrom expects a complete trace with one leaking site, whose stack starts with these functions.
func leaksFrom(functions ...string) func(*testing.T, *report.Report) {
	return func(t *testing.T, r *report.Report) {
		t.Helper()
		if len(r.Leaks) != 1 || !r.Processes[0].Complete {
			t.Fatalf("want one leak in a complete trace: %+v\n%+v", r.Leaks, r.Processes)
		}
		if got := functionsOf(r.Leaks[0].Stack); !slices.Equal(got[:min(len(got), len(functions))], functions) {
			t.Errorf("the stack is %q, want it to start with %q", got, functions)
		}
	}
}

func functionsOf(stack report.Stack) []string {
	var functions []string
	for _, frame := range stack {
		functions = append(functions, frame.Function)
	}
	return functions
}
