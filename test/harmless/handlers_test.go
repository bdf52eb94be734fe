package harmless_test

import (
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// pathOf reads back which of two calls handler.c took at each level, from the lines of a stack.
func pathOf(stack report.Stack, oddLine int) uint64 {
	path := uint64(1)
	for _, frame := range stack[1:] {
		if frame.Function != "branch" {
			break
		}
		path <<= 1
		if frame.Line == oddLine {
			path |= 1
		}
	}
	return path
}

func TestCallsFromASignalHandler(t *testing.T) {
	t.Parallel()
	const ticks, stacks = 1000, 512
	program := withDriver(t, "handler.c")
	oddLine := harness.LineOf(t, "testdata/handler.c", "not_a_tail_call = 1") - 1
	for _, way := range []string{"linked", "pointer"} {
		inEachMode(t, 23, []string{program, way}, func(t *testing.T, r *report.Report) {
			var inHandler, inMain uint64
			for _, leak := range r.Leaks {
				switch {
				case len(leak.Stack) > 0 && leak.Stack[0].Function == "on_alarm":
					inHandler += leak.Count
				case len(leak.Stack) > 0 && leak.Count == 1 && pathOf(leak.Stack, oddLine) == leak.Bytes:
					inMain++
				default:
					t.Errorf("%s: %d buffers of %d bytes have the stack %v", way, leak.Count, leak.Bytes, leak.Stack)
				}
			}
			if inHandler != ticks || inMain != stacks || len(r.Errors) > 0 {
				t.Errorf("%s: %d leaks in the handler, %d outside it, and errors %v", way, inHandler, inMain, r.Errors)
			}
		})
	}
}

func TestJumpsOutOfASignalHandler(t *testing.T) {
	t.Parallel()
	inEachMode(t, 23, []string{withDriver(t, "jumps.c")}, leaksFrom("leak", "main"))
}

func TestHandlerNeverReturnsToARecord(t *testing.T) {
	t.Parallel()
	program := withDriver(t, "unfinished.c")
	for _, scenario := range []string{"exit", "jump", "thread_exit"} {
		t.Run(scenario, func(t *testing.T) {
			inEachMode(t, 23, []string{program, scenario}, leaksFrom("new_buffer", "clean_up"))
		})
	}
}

// The record's words belong to another by then, so the trace cannot be trusted.
func TestHandlerReturnsToARecordALapLater(t *testing.T) {
	t.Parallel()
	inEachMode(t, 24, []string{withDriver(t, "unfinished.c"), "late"}, func(t *testing.T, r *report.Report) {
		if r.Verdict != report.Unknown || len(r.Leaks) > 0 || r.Processes[0].Status != 0 {
			t.Errorf("the verdict is %s, with leaks %v, and the program's status %d",
				r.Verdict, r.Leaks, r.Processes[0].Status)
		}
	})
}

func TestKillOfMoreThreadsThanSlots(t *testing.T) {
	t.Parallel()
	_, r := harness.Trace(t, harness.ByRun, withDriver(t, "unfinished.c"), "kill")
	leaksFrom("new_buffer", "kill_many_threads")(t, r)
}
