// Package endings tests what a report says of a run that hangs, crashes, fails or is cut short.
// test/cases/testdata/endings has the programs whose answers fit in their comments.
package endings

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cltrace/report"
	"cltrace/test/harness"
)

func placeOf(t *testing.T, file, comment string) string {
	return fmt.Sprint("testdata/", file, ":", harness.LineOf(t, "testdata/"+file, "/* "+comment+" */"))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// hung is a traced program that waits for good.
type hung struct {
	*exec.Cmd
	traces string
}

func startHang(t *testing.T, mode harness.Mode, way string) hung {
	h := hung{traces: t.TempDir()}
	program := harness.Compile(t, "testdata/hang.c", "-lOpenCL")
	h.Cmd = harness.Command(t, mode.Words("CLTRACE_TRACE_DIR="+h.traces, program, way)...)
	h.Dir = t.TempDir()
	harness.Check(t, h.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-h.Process.Pid, syscall.SIGKILL) // it may have ended
		_ = h.Wait()
	})
	return h
}

// reportWhen takes reports until one's process meets a condition.
func (h hung) reportWhen(t *testing.T, holds func(report.Process) bool) (result harness.Result, r *report.Report) {
	t.Helper()
	json := filepath.Join(t.TempDir(), "report.json")
	if !harness.Eventually(200*time.Millisecond, func() bool {
		result = harness.Run(t, harness.CLI(), "report", "--json", json, h.traces)
		if _, err := os.Stat(json); err != nil {
			return false
		}
		r = harness.ReadReport(t, json)
		return len(r.Processes) == 1 && holds(r.Processes[0])
	}) {
		t.Fatalf("the last report was\n%s%s", result.Out, result.Err)
	}
	return result, r
}

func isStalledIn(name string) func(report.Process) bool {
	return func(p report.Process) bool {
		return slices.ContainsFunc(p.InCall, func(c report.Call) bool { return c.Call == name && c.IsStalled() })
	}
}

func TestAHangNamesWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		h := startHang(t, mode, "queues")
		result, r := h.reportWhen(t, isStalledIn("clFinish"))
		explained := []string{
			"in clFinish at " + placeOf(t, "hang.c", "finishes"),
			`kernel "blur", launched at ` + placeOf(t, "hang.c", "launches"),
			"user event made at " + placeOf(t, "hang.c", "forgets"),
		}
		harness.Has(t, firstLine(result.Out), "clFinish")
		harness.Has(t, result.Out, append(explained, "has waited")...)
		harness.Lacks(t, result.Out, "fix:", "deadlock", "callback")
		if result.Status != 24 || len(r.Notes) != 1 {
			t.Errorf("status %d, and the notes are %+v", result.Status, r.Notes)
		}
		top := harness.Run(t, harness.CLI(), "top", "--iterations", "1", "--trace-dir", h.traces)
		harness.Has(t, top.Out, explained...)

		harness.Check(t, h.Process.Signal(syscall.SIGTERM))
		result, _ = h.reportWhen(t, func(p report.Process) bool { return p.End != report.Running })
		harness.Has(t, result.Out, append(explained, "had waited")...)
	})
}

func TestAHangInsideACallback(t *testing.T) {
	t.Parallel()
	result, r := startHang(t, harness.ByRun, "callback").reportWhen(t, isStalledIn("clWaitForEvents"))
	harness.Has(t, result.Out, placeOf(t, "hang.c", "waits in a callback")+", inside a callback", "must not wait")
	if !r.Processes[0].InCall[0].InCallback {
		t.Errorf("the calls are %+v", r.Processes[0].InCall)
	}
}

func TestTheOrderOfExitIsNotBlamedForAUserEvent(t *testing.T) {
	t.Parallel()
	result, _ := startHang(t, harness.ByRun, "at exit").reportWhen(t, isStalledIn("clFinish"))
	harness.Has(t, result.Out, "during exit", "clSetUserEventStatus before the wait")
	harness.Lacks(t, result.Out, "before main returns")
}

func TestAWatchdogThatExitsShowsTheHang(t *testing.T) {
	t.Parallel()
	h := startHang(t, harness.ByRun, "watchdog")
	h.reportWhen(t, isStalledIn("clFinish"))
	harness.Check(t, os.WriteFile(filepath.Join(h.Dir, "give up"), nil, 0o600))
	result, _ := h.reportWhen(t, func(p report.Process) bool { return p.End != report.Running })
	harness.Has(t, firstLine(result.Out), "status 9", "clFinish")
}
