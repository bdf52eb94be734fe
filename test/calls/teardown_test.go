package calls_test

import (
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// checkRelease wants the same findings with --release-leaks as without, and more output only with it.
func checkRelease(t *testing.T, more string, words ...string) {
	t.Helper()
	for _, mode := range allModes {
		without, before := harness.Trace(t, mode, words...)
		with, after := harness.Trace(t, mode, append([]string{"CLTRACE_RELEASE_LEAKS=1"}, words...)...)
		finds(findingsOf(before)...).judge(t, with, after)
		if len(after.Leaks) == 0 || strings.Contains(without.Out, "destroyed") || with.Out != without.Out+more {
			t.Errorf("%s: output %q without the flag and %q with it, want %q more\n%s",
				mode, without.Out, with.Out, more, with.Err)
		}
	}
}

func TestReleaseLeaksOfEachKind(t *testing.T) {
	t.Parallel()
	checkRelease(t, lines("buffer destroyed", "context destroyed"), linked(t, "release_leaks.c"))
}

func TestReleaseLeaksOnPoCL(t *testing.T) {
	each(t, map[string]string{"command_buffer": "context destroyed\n", "stuck_queue": ""},
		func(t *testing.T, scenario, more string) {
			checkRelease(t, more, linked(t, "teardown.c"), scenario)
		})
}

func TestReleaseLeaksGivesUpBehindAnEndlessKernel(t *testing.T) {
	t.Parallel()
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		t.Parallel()
		result, r := harness.Trace(t, mode, "CLTRACE_RELEASE_LEAKS=1", linked(t, "teardown.c"), "endless_kernel")
		harness.Has(t, result.Err, "--release-leaks is given up", "clFinish has not returned")
		if result.Status != 23 || len(r.Leaks) != 4 {
			t.Errorf("status %d\n%s", result.Status, result.Err)
		}
	})
}

// The mock driver lists what it destroys, and aborts on a release too many.
func TestReleaseLeaksChildrenFirst(t *testing.T) {
	context := []string{"context destroyed", "context destroyed"} // from the driver and from the callback
	each(t, map[string][]string{
		"callbacks_release": slices.Repeat([]string{"buffer destroyed"}, 4),
		"extension_objects": {"semaphore destroyed", "usm destroyed"},
		"forked_child":      nil,
	}, func(t *testing.T, scenario string, children []string) {
		checkRelease(t, lines(append(children, context...)...), icd(mock(t)), "MOCK_LOG=1",
			linked(t, "teardown.c"), scenario)
	})
}

func TestReleaseLeaksAfterTheLoaderIsClosed(t *testing.T) {
	t.Parallel()
	for _, mode := range allModes {
		result, _ := harness.Trace(t, mode, icd(mock(t)), "MOCK_LOG=1", "CLTRACE_RELEASE_LEAKS=1",
			loading(t), "reopened", loader)
		if result.Status != 23 || strings.Count(result.Out, "context destroyed") != 3 {
			t.Errorf("%s: %+v", mode, result)
		}
	}
}

// The buffer keeps the released context alive, and the driver would abort if asked about the dead buffers.
func TestAskDriverLeavesTheVerdict(t *testing.T) {
	t.Parallel()
	simple.in(allModes...).check(t, icd(mock(t)), "CLTRACE_ASK_DRIVER=1", linked(t, "simple.c"))
}

func newerLoader(t *testing.T) string {
	return library(t, "libnewer.so", "loader.c", "-Wl,-Bsymbolic", "-O2")
}

// The leaks must reach the driver while the loader still has it.
func TestLoaderThatStartsLayersWithPropertiesAndEndsThem(t *testing.T) {
	t.Parallel()
	program := build(t, "simple.newer", "simple.c", newerLoader(t))
	for _, mode := range allModes {
		result, r := harness.Trace(t, mode, "MOCK_DRIVER="+mock(t), "MOCK_LOG=1", "CLTRACE_RELEASE_LEAKS=1", program)
		simple.judge(t, result, r)
		want := strings.Repeat("buffer destroyed\n", 4) + lines("context destroyed", "driver unloaded")
		if result.Out != want {
			t.Errorf("%s: output %q, want %q", mode, result.Out, want)
		}
	}
}
