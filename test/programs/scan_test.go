//go:build integration

package programs_test

import (
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

const failOnLost = "CLTRACE_FAIL_ON=lost"

func TestAllKernelsAreLost(t *testing.T) {
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		result, r := harness.Trace(t, mode, append([]string{failOnLost}, pyopencl("all_kernels")...)...)
		expect(t, result, r, "all kernels: 3 kernel, 3 clRetainKernel at all kernels")
		for _, leak := range r.Leaks {
			if leak.Lost == nil || *leak.Lost == 0 {
				t.Errorf("the scan found no kernel to be lost:\n%s", result.Err)
			}
		}
	})
}

func TestOpenCVKeepsItsSingletons(t *testing.T) {
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		result, r := harness.Trace(t, mode, append([]string{failOnLost}, opencv("loop")...)...)
		want := []string{"flip: 1 program", "upload: 1 context", "upload: 1 queue"}
		if got := findings(t, r); result.Status != 0 || !slices.Equal(got, want) {
			t.Errorf("status %d and %q, want 0 and %q\n%s", result.Status, got, want, result.Err)
		}
		for _, leak := range r.Leaks {
			if !strings.Contains(leak.Holder, "cv") {
				t.Errorf("the %s is kept by %q", leak.Kind, leak.Holder)
			}
		}
	})
}
