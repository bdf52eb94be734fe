package harmless_test

import (
	"fmt"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// A thread that records alone takes its places by a plain addition. If that ever met another thread's, records would be
// lost.
func TestThreadBreaksInOnOneThatRecordsAlone(t *testing.T) {
	t.Parallel()
	program := withDriver(t, "alone.c", "-rdynamic")
	for _, scenario := range []string{"quiet", "signals"} {
		for _, mode := range harness.Modes {
			t.Run(fmt.Sprint(scenario, " ", mode), func(t *testing.T) {
				result, r := harness.Trace(t, mode, program, scenario)
				leaksFrom("new_buffer", "main")(t, r)
				if made := fmt.Sprintln(r.Processes[0].Created["buffer"]); made != result.Out || len(r.Errors) > 0 {
					t.Errorf("the program made %s buffers, and the report has %s\n%s", result.Out, made, result.Err)
				}
			})
		}
	}
}

func TestThreadThatCannotBreakInLeavesNoVerdict(t *testing.T) {
	t.Parallel()
	inEachMode(t, 24, []string{withDriver(t, "alone.c"), "forbidden"}, func(t *testing.T, r *report.Report) {
		if r.Verdict != report.Unknown || len(r.Leaks) > 0 {
			t.Errorf("the verdict is %s, with leaks %v", r.Verdict, r.Leaks)
		}
	})
}

func TestFibersEndTheirCallsOnAnotherThread(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/moving_fibers.c", "-lOpenCL")
	inEachMode(t, 0, []string{"POCL_DEVICES=basic", program}, isClean)
	if result, r := harness.Trace(t, harness.ByRun, "POCL_DEVICES=basic", program, "forked"); result.Status != 0 {
		t.Errorf("in a forked child the verdict is %s\n%s%s", r.Verdict, result.Out, result.Err)
	}
}
