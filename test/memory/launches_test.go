package memory

import (
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

func TestMinLaunches(t *testing.T) {
	eachMode(t, "fallback.c", func(t *testing.T, mode harness.Mode, program string) {
		result, r := harness.Trace(t, mode, "CLTRACE_MIN_LAUNCHES=3", program, "2")
		if result.Status != 24 || r.Verdict != report.Unknown {
			t.Errorf("too few launches gave status %d and verdict %s", result.Status, r.Verdict)
		}
		harness.Has(t, result.Err, "2 kernels ran and --min-launches is 3")

		result, _ = harness.Trace(t, mode, "CLTRACE_MIN_LAUNCHES=3", program, "3")
		if result.Status != 0 {
			t.Errorf("enough launches gave status %d:\n%s", result.Status, result.Err)
		}
	})
}

func TestRunThatMakesNothing(t *testing.T) {
	eachMode(t, "fallback.c", func(t *testing.T, mode harness.Mode, program string) {
		result, _ := harness.Trace(t, mode, "CLTRACE_ALLOW_NO_OPENCL=1", program)
		if result.Status != 0 {
			t.Errorf("status %d", result.Status)
		}
		harness.Lacks(t, result.Err, "clean")
		harness.Has(t, result.Err, "no OpenCL object was made")
	})
}
