//go:build integration

package compatibility_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

func TestGoFrames(t *testing.T) {
	want := []string{"main.allocate.func1:17", "main.allocate:17", "main.careless:22", "main.work:35"}
	fingerprints := map[string]bool{}
	// The second is how `go run` and `go test` link.
	for _, flags := range []string{"-ldflags=", "-ldflags=-s -w"} {
		program := filepath.Join(t.TempDir(), "binding")
		harness.Must(t,
			harness.Command(t, "CGO_ENABLED=1", "CGO_CPPFLAGS=-I"+filepath.Join(harness.Root(), "test/harness/include"),
				"go", "build", "-trimpath", "-buildvcs=false", flags, "-o", program, "./testdata/binding"))
		result, r := harness.Trace(t, harness.ByRun, program)
		if len(r.Leaks) != 1 || r.Leaks[0].Count != 200 || r.Leaks[0].StackCut != "" {
			t.Fatalf("%s: want 200 buffers at one site, with a whole stack\n%s", flags, result.Err)
		}
		var got []string
		for _, frame := range r.Leaks[0].Stack {
			if strings.HasSuffix(frame.File, "binding/main.go") {
				got = append(got, fmt.Sprint(frame.Function, ":", frame.Line))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the frames are %q, want %q", flags, got, want)
		}
		text := result.Err
		if !strings.Contains(text, "main.go:22: error: leak") || strings.Contains(text, "cgo") ||
			strings.Contains(text, "no lines") {
			t.Errorf("%s: the text must show the careless line, and nothing of cgo:\n%s", flags, text)
		}
		fingerprints[r.Leaks[0].Fingerprint] = true

		if gate := harness.Run(t, harness.ByPreload.Words(program)...); gate.Status != 125 {
			t.Errorf("%s: a bare gate must refuse it: %+v", flags, gate)
		}
		bare := harness.Run(t, "LD_PRELOAD="+harness.Library(), program)
		if bare.Status != 0 || strings.Count(bare.Err, "is a Go program") != 1 {
			t.Errorf("%s: a bare preload must say that it gives no report: %+v", flags, bare)
		}
	}
	if len(fingerprints) != 1 {
		t.Errorf("stripping changes the fingerprint: %v", fingerprints)
	}
}
