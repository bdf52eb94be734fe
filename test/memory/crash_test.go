package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/report"
	"cltrace/test/harness"
)

// traceCrash returns the text and the JSON, which under bare LD_PRELOAD are written after the process has gone.
func traceCrash(t *testing.T, mode harness.Mode, program, way string) (string, *report.Report) {
	t.Helper()
	folder := t.TempDir()
	json, text := filepath.Join(folder, "report.json"), filepath.Join(folder, "report.txt")
	harness.Run(t, mode.Words("CLTRACE_JSON="+json, "CLTRACE_TEXT="+text, program, way)...)
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	if !harness.Eventually(10*time.Millisecond, func() bool { return exists(json) && exists(text) }) {
		t.Fatal("no report was written")
	}
	return harness.Read(t, text), harness.ReadReport(t, json)
}

// endIsSeen says whether the signal, or the lack of one, is sure to be known in a mode on this kernel.
func endIsSeen(mode harness.Mode) bool {
	return mode == harness.ByRun || kernelIsAtLeast(6, 15)
}

func kernelIsAtLeast(major, minor int) bool {
	var name unix.Utsname
	var got [2]int
	_ = unix.Uname(&name)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &got[0], &got[1])
	return got[0] > major || got[0] == major && got[1] >= minor
}

func TestCrashInACall(t *testing.T) {
	eachMode(t, "crash.c", func(t *testing.T, mode harness.Mode, program string) {
		for way, want := range map[string]struct{ call, comment string }{
			"in-driver": {"clCreateBuffer", "copies"},
			"handler":   {"clCreateBuffer", "copies"},
			"wait-list": {"clEnqueueMarkerWithWaitList", "marks"},
			"callback":  {"clReleaseMemObject", "destroys"},
			"kernel":    {"clFinish", "finishes"},
		} {
			text, r := traceCrash(t, mode, program, way)
			p, place := r.Processes[0], placeOf(t, "crash.c", want.comment)
			if !p.Crashed || len(p.InCall) == 0 || p.InCall[0].Call != want.call ||
				p.InCall[0].Stack[0].Brief() != place {
				t.Fatalf("%s: crashed is %v, in %+v", way, p.Crashed, p.InCall)
			}
			firstLine, _, _ := strings.Cut(text, "\n")
			harness.Has(t, firstLine, "crash", "in "+want.call)
			if endIsSeen(mode) && way != "handler" {
				harness.Has(t, firstLine, "SIGSEGV")
			}
			harness.Has(t, text, place, "live, and not known to be leaks")
			harness.Lacks(t, text, "fix:", "leak:")
			for _, leak := range r.Leaks {
				harness.Lacks(t, leak.Fix, "clRelease")
			}
		}
	})
}

func TestCrashOutsideCalls(t *testing.T) {
	eachMode(t, "crash.c", func(t *testing.T, mode harness.Mode, program string) {
		text, r := traceCrash(t, mode, program, "hoard")
		if len(r.Processes[0].InCall) > 0 {
			t.Errorf("in %+v", r.Processes[0].InCall)
		}
		if endIsSeen(mode) {
			harness.Has(t, text, "died of SIGABRT outside any traced OpenCL call", "205 objects",
				placeOf(t, "crash.c", "hoards")+": 200 buffers (200.0 KiB)")
			harness.Lacks(t, text, "fix:", "leak:")
		}
	})
}

func TestErrorsComeBeforeWhatWasLive(t *testing.T) {
	program := harness.Compile(t, "testdata/crash.c", "-lOpenCL")
	text, _ := traceCrash(t, harness.ByRun, program, "error")
	before, after, _ := strings.Cut(text, "live, and not known")
	harness.Has(t, before, "cltrace: crash:", "over-release", placeOf(t, "crash.c", "again"))
	harness.Has(t, after, "1 context")
}

// In each of these, another thread is in a call when the process ends.
func TestOtherSuddenEndsAreNoCrash(t *testing.T) {
	eachMode(t, "crash.c", func(t *testing.T, mode harness.Mode, program string) {
		for _, way := range []string{"kill", "_exit", "exec"} {
			text, r := traceCrash(t, mode, program, way)
			if endIsSeen(mode) && r.Processes[0].Crashed {
				t.Errorf("%s is called a crash:\n%s", way, text)
			}
			for _, call := range r.Processes[0].InCall {
				if place := call.Stack[0].Brief(); place != placeOf(t, "crash.c", "waits") {
					t.Errorf("%s: in %s at %s", way, call.Call, place)
				}
			}
		}
	})
}

func TestCrashIsOneResultInSARIFAndJUnit(t *testing.T) {
	program, folder := harness.Compile(t, "testdata/crash.c", "-lOpenCL"), t.TempDir()
	harness.Run(t, harness.CLI(), "run", "--sarif", folder+"/sarif", "--junit", folder+"/junit", program, "in-driver")
	for file, result := range map[string]string{"sarif": `"ruleId":"crash"`, "junit": "<error type=\"crash\""} {
		written, err := os.ReadFile(filepath.Join(folder, file))
		if err != nil || strings.Count(string(written), result) != 1 {
			t.Errorf("%v\n%s", err, written)
		}
		harness.Has(t, string(written), "died of SIGSEGV in clCreateBuffer")
	}
}
