// Package scan_test checks --scan and --fail-on lost on real programs, in both modes.
package scan_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

const failOnLost = "CLTRACE_FAIL_ON=lost"

// answers has what a scan says of each leak, by the size of its objects: "lost", a holder, or "unscanned".
type answers map[uint64]string

func answersOf(r *report.Report) answers {
	got := answers{}
	for _, leak := range r.Leaks {
		size := leak.Bytes / leak.Count
		switch {
		case size == 0:
		case leak.Lost == nil:
			got[size] = "unscanned"
		case *leak.Lost == 0:
			got[size] = leak.Holder
		case *leak.Lost == leak.Count:
			got[size] = "lost"
		default:
			got[size] = fmt.Sprintf("%d lost, the rest in %s", *leak.Lost, leak.Holder)
		}
	}
	return got
}

func expect(t *testing.T, result harness.Result, r *report.Report, status int, want answers) {
	t.Helper()
	if got := answersOf(r); result.Status != status || !maps.Equal(got, want) {
		t.Errorf("status %d and %v, want %d and %v\n%s%s", result.Status, got, status, want, result.Out, result.Err)
	}
}

func holders(t *testing.T, flags ...string) string {
	return harness.Compile(t, "testdata/holders.cpp", append(flags, "-Wno-use-after-free", "-lOpenCL", "-ldl")...)
}

func TestRoots(t *testing.T) {
	program := holders(t)
	plugin := harness.Compile(t, "testdata/plugin.c", "-shared", "-fPIC", "-lOpenCL")
	stripped := harness.Compile(t, "testdata/plugin.c", "-shared", "-fPIC", "-s", "-lOpenCL")
	stack := report.HolderStack
	for _, c := range []struct {
		arguments []string
		status    int
		want      answers
	}{
		{[]string{"globals"}, 0, answers{
			1: "direct", 2: "app::cache", 3: "large", 4: "mapped", 5: "interior", 6: "globals::from_arena",
			7: "shared_memory", 8: "per_thread",
		}},
		{[]string{"losses"}, 23, answers{
			1: "lost", 2: "lost", 3: "lost", 4: "lost", 5: "lost", 6: "lost",
			7: "9 lost, the rest in direct", 8: "lost",
		}},
		{[]string{"threads"}, 23, answers{
			1: stack, 2: stack, 3: "per_thread", 4: report.HolderThreadData, 5: stack, 6: "lost",
		}},
		{[]string{"exits_early"}, 23, answers{1: stack, 2: stack, 3: "lost"}},
		{[]string{"in_main"}, 23, answers{1: "lost"}},
		{[]string{"main_ends_first"}, 23, answers{1: "direct", 2: "lost"}},
		{[]string{"plugin", plugin}, 0, answers{1: "plugin_global", 2: "plugin_local"}},
		{[]string{"plugin", stripped}, 0, answers{1: "plugin", 2: "plugin"}},
	} {
		t.Run(c.arguments[0], func(t *testing.T) {
			harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
				result, r := harness.Trace(t, mode, append([]string{failOnLost, program}, c.arguments...)...)
				expect(t, result, r, c.status, c.want)
				if result.Out != "" {
					t.Errorf("the program printed %q", result.Out)
				}
			})
		})
	}

	t.Run("as a layer", func(t *testing.T) {
		result, r := harness.Trace(t, harness.ByLayer, failOnLost, program, "both")
		expect(t, result, r, 23, answers{1: "direct", 2: "lost"})
	})
	t.Run("before --release-leaks", func(t *testing.T) {
		result, r := harness.Trace(t, harness.ByRun, failOnLost, "CLTRACE_RELEASE_LEAKS=1", program, "both")
		expect(t, result, r, 23, answers{1: "direct", 2: "lost"})
	})
	t.Run("not asked for", func(t *testing.T) {
		result, r := harness.Trace(t, harness.ByRun, program, "both")
		expect(t, result, r, 23, answers{1: "unscanned", 2: "unscanned"})
		if !strings.Contains(result.Err, "--scan tells kept from lost") {
			t.Errorf("the report does not mention the option:\n%s", result.Err)
		}
	})
}

func TestCLibraryKeepsOnlyWhatItWasGiven(t *testing.T) {
	program := holders(t)
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		result, r := harness.Trace(t, mode, failOnLost, program, "entrusted")
		got := answersOf(r)
		for size := uint64(1); size <= 7; size++ {
			// The holders' names depend on whether the C library has symbols.
			if got[size] == "" || got[size] == "unscanned" || strings.Contains(got[size], "lost") != (size == 7) {
				t.Fatalf("got %v, want only 7 to be lost\n%s", got, result.Err)
			}
		}
		if got[7] != "lost" {
			t.Errorf("malloc's lists keep something: %s", got[7])
		}
	})
}

// The driver's lists reach every object, and the program has its devices, its dead handles and a callback's data.
func TestDriverKeepsNothing(t *testing.T) {
	program := harness.Compile(t, "testdata/frames.c", "-lOpenCL")
	for holder, arguments := range map[string][]string{"runtime": nil, report.HolderStack: {"exit"}} {
		harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
			result, r := harness.Trace(t, mode, append([]string{failOnLost, program}, arguments...)...)
			if result.Status != 23 || len(r.Leaks) != 5 {
				t.Fatalf("status %d\n%s", result.Status, result.Err)
			}
			for _, leak := range r.Leaks {
				// A living frame may have a stale copy of a handle.
				right := leak.Lost != nil && *leak.Lost >= 98 && leak.Fails
				if leak.Kind != "event" {
					right = leak.Lost != nil && *leak.Lost == 0 && leak.Holder == holder && !leak.Fails
				}
				if !right {
					t.Errorf("the %s is misjudged\n%s", leak.Kind, result.Err)
				}
			}
		})
	}
}

func TestScanChangesNoCount(t *testing.T) {
	program := harness.Compile(t, "testdata/frames.c", "-lOpenCL")
	counts := func(t *testing.T, mode harness.Mode, scan string) string {
		result, r := harness.Trace(t, mode, "CLTRACE_SCAN="+scan, program)
		lines := []string{fmt.Sprint("status ", result.Status, r.Processes[0].Created)}
		for _, leak := range r.Leaks {
			lines = append(lines, fmt.Sprintln(leak.Fingerprint, leak.Count, leak.Bytes, leak.Fails))
		}
		slices.Sort(lines)
		return strings.Join(lines, "")
	}
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		if with, without := counts(t, mode, "1"), counts(t, mode, "0"); with != without {
			t.Errorf("with the scan:\n%s\nwithout it:\n%s", with, without)
		}
	})
}

func TestResultStaysInTheTrace(t *testing.T) {
	program := holders(t)
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		traces := t.TempDir()
		read := func() (harness.Result, *report.Report) {
			file := filepath.Join(t.TempDir(), "report.json")
			result := harness.Run(t, harness.CLI(), "report", "--fail-on", "lost", "--json", file, traces)
			return result, harness.ReadReport(t, file)
		}
		harness.Trace(t, mode, "CLTRACE_SCAN=1", "CLTRACE_TRACE_DIR="+traces, program, "both")
		result, r := read()
		expect(t, result, r, 23, answers{1: "direct", 2: "lost"})

		files, _ := filepath.Glob(filepath.Join(traces, "*", "*", "scan"))
		if len(files) != 1 || os.Truncate(files[0], 20) != nil {
			t.Fatalf("cannot damage %q", files)
		}
		result, r = read()
		expectObstacle(t, result, r, answers{1: "unscanned", 2: "unscanned"}, "the scan's file in the trace is damaged")
	})
}

func expectObstacle(t *testing.T, result harness.Result, r *report.Report, want answers, why string) {
	t.Helper()
	expect(t, result, r, 23, want)
	for _, leak := range r.Leaks {
		if leak.Lost == nil && (!leak.Fails || !strings.Contains(leak.Unscanned, why)) {
			t.Errorf("a leak has the reason %q and fails: %v; want %q", leak.Unscanned, leak.Fails, why)
		}
	}
	if !strings.Contains(r.Reason, why) {
		t.Errorf("the gate's reason is %q, want %q", r.Reason, why)
	}
}
