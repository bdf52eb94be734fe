//go:build integration

package programs_test

import (
	"path/filepath"
	"slices"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// A Go program runs no exit handlers. With a million pairs the journal fills, and the follower must keep up.
func TestGo(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "gohost")
	harness.Must(t, harness.Command(t, "CGO_ENABLED=1",
		"CGO_CFLAGS=-O1 -g -I"+filepath.Join(harness.Root(), "test/harness/include"),
		"GOFLAGS=-buildvcs=false", "go", "build", "-o", binary, "./testdata/gohost"))
	for pairs, buffers := range map[string]uint64{"0": 1, "1000000": 1000001} {
		check := func(t *testing.T, output string, result harness.Result, r *report.Report) {
			expect(t, result, r, "lost: 1 buffer, 128 B")
			created(map[string]uint64{"buffer": buffers})(t, r, "")
			if output != "0\n" || !slices.ContainsFunc(r.Leaks[0].Stack, func(f *report.Frame) bool {
				return f.Function == "main.main"
			}) {
				t.Errorf("printed %q, and the stack must reach main.main:\n%s%s", output, result.Out, result.Err)
			}
		}
		t.Run(pairs+"/run", func(t *testing.T) {
			result, r := harness.Trace(t, harness.ByRun, binary, pairs)
			check(t, result.Out, result, r)
		})
		t.Run(pairs+"/preload", func(t *testing.T) {
			output, result, r := preloadThenReport(t, binary, pairs)
			check(t, output, result, r)
		})
	}
}
