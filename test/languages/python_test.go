//go:build integration

package languages_test

import (
	"strings"
	"testing"
)

func pythons() []string { return runtimes("/usr/bin/python3", "CLTEST_PYTHONS") }

func TestPython(t *testing.T) {
	harness := buildHarness(t)
	for _, python := range pythons() {
		t.Run(python, func(t *testing.T) {
			for _, scenario := range strings.Fields("calls lines names room reuse cache threads collections " +
				"anchors fork") {
				t.Run(scenario, func(t *testing.T) { expect(t, "", python, "testdata/frames.py", harness, scenario) })
			}
			t.Run("shutdown", func(t *testing.T) {
				expect(t, "finalizing: 1 1\nat exit: none\n", python, "testdata/frames.py", harness, "shutdown")
			})
			t.Run("start", func(t *testing.T) {
				expect(t, "at start: none\n", "env", "CAPTURE_AT_START=1", "LD_PRELOAD="+harness, python, "-c", "")
			})
		})
	}
}

func BenchmarkPython(b *testing.B) {
	harness := buildHarness(b)
	for _, python := range pythons() {
		benchmark(b, python, python, "testdata/frames.py", harness)
	}
}
