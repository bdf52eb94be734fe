//go:build integration

package languages_test

import (
	"strings"
	"testing"

	"cltrace/test/harness"
)

func pythons() []string { return harness.Runtimes("/usr/bin/python3", "CLTEST_PYTHONS") }

func TestPython(t *testing.T) {
	reader := buildHarness(t)
	for _, python := range pythons() {
		t.Run(python, func(t *testing.T) {
			for _, scenario := range strings.Fields("calls lines names room reuse cache threads collections " +
				"anchors fork") {
				t.Run(scenario, func(t *testing.T) { expect(t, "", python, "testdata/frames.py", reader, scenario) })
			}
			t.Run("shutdown", func(t *testing.T) {
				expect(t, "finalizing: 1 1\nat exit: none\n", python, "testdata/frames.py", reader, "shutdown")
			})
			t.Run("start", func(t *testing.T) {
				expect(t, "at start: none\n", "env", "CAPTURE_AT_START=1", "LD_PRELOAD="+reader, python, "-c", "")
			})
		})
	}
}

func BenchmarkPython(b *testing.B) {
	reader := buildHarness(b)
	for _, python := range pythons() {
		benchmark(b, python, python, "testdata/frames.py", reader)
	}
}
