// Package reports tests that a report lists one entry for each cause, at the line to edit.
package reports

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// lineWith returns the place of the line of a file in testdata that has a comment.
func lineWith(t *testing.T, file, comment string) string {
	t.Helper()
	return fmt.Sprintf("%s:%d", file, harness.LineOf(t, "testdata/"+file, comment))
}

// oneEntry checks that the JSON has one cause of leaks and the text one entry, both at a place.
func oneEntry(t *testing.T, result harness.Result, r *report.Report, place string, count uint64) {
	t.Helper()
	causes := slices.DeleteFunc(slices.Clone(r.Causes), func(c *report.Cause) bool { return c.Class != "leak" })
	if len(causes) != 1 || causes[0].Place().Brief() != place || causes[0].Count != count {
		t.Errorf("want %d objects at %s, got %+v", count, place, causes)
	}
	if !strings.Contains(result.Err, "\ntestdata/"+place+": error: leak: ") || strings.Count(result.Err, ": error: ") != 1 {
		t.Errorf("want one entry, at %s:\n%s", place, result.Err)
	}
}

func TestOneLineByManyPathsIsOneEntry(t *testing.T) {
	t.Parallel()
	program, place := harness.Compile(t, "testdata/paths.c", "-O0", "-lOpenCL"), lineWith(t, "paths.c", "/* leaf */")
	for _, mode := range harness.Modes {
		result, r := harness.Trace(t, mode, program, "walk")
		oneEntry(t, result, r, place, 256)
		if lines := strings.Count(result.Err, "\n"); lines > 25 || len(r.Leaks) != 256 || !r.Leaks[0].Rising {
			t.Errorf("%d lines and %d findings, of which the first is %+v", lines, len(r.Leaks), r.Leaks[0])
		}
	}
	result, _ := harness.Trace(t, harness.ByRun, "CLTRACE_GROUP_BY=stack", program, "walk")
	harness.Has(t, result.Err, "cltrace: 256 leaks", place+": error: leak: 1 buffer", "… and 156 more")
}

func TestACarelessCallerThatLeaksAndGrowsIsOneEntry(t *testing.T) {
	t.Parallel()
	program, place := harness.Compile(t, "testdata/paths.c", "-O0", "-lOpenCL"),
		lineWith(t, "paths.c", "/* careless */")
	result, r := harness.Trace(t, harness.ByRun, "CLTRACE_FAIL_ON=leak,growth", program, "factory")
	oneEntry(t, result, r, place, 200)
	harness.Has(t, result.Err, "growing through the run")

	lines := r.Processes[0].Timeline.Sites
	if lines[0].Label != place || !lines[0].Growing || slices.Max(lines[0].Count) != 200 {
		t.Errorf("the timeline does not begin with the leak: %+v", lines[0])
	}
}

func TestATrampolineIsNoPlace(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, "python3", "testdata/host.py")
	oneEntry(t, result, r, lineWith(t, "host.py", "# load"), 1)

	result, r = harness.Trace(t, harness.ByRun, "CLTRACE_LIBRARY_CODE=^load$", "CLTRACE_OWN_CODE=host:tpyo",
		"python3", "testdata/host.py")
	oneEntry(t, result, r, lineWith(t, "host.py", "# script"), 1)
	harness.Has(t, result.Err, "--own-code tpyo matches no")
}

func TestOwnCUnderPythonIsThePlace(t *testing.T) {
	t.Parallel()
	library := harness.Compile(t, "testdata/plugin.c", "-shared", "-fPIC", "-lOpenCL")
	result, r := harness.Trace(t, harness.ByRun, "python3", "testdata/host.py", library)
	oneEntry(t, result, r, lineWith(t, "plugin.c", "/* dropped */"), 1)
	harness.Has(t, result.Err, "fix: release it with clReleaseMemObject", lineWith(t, "host.py", "# plugin"), "--scan")
}

func TestAStrippedLibraryIsExplainedOnce(t *testing.T) {
	t.Parallel()
	library := harness.Compile(t, "testdata/plugin.c", "-shared", "-fPIC", "-s", "-lOpenCL")
	for _, c := range [][3]string{
		{"CLTRACE_OWN_CODE=plugin", lineWith(t, "host.py", "# plugin") + ": error: ", "build with -g"},
		{"CLTRACE_LIBRARY_CODE=/", "there are no lines for plugin", "DEBUGINFOD_URLS"},
		{"CLTRACE_NO_SCRIPT_FRAMES=1", "\nwork (plugin): error: leak", "build with -g"},
	} {
		result, _ := harness.Trace(t, harness.ByRun, c[0], "python3", "testdata/host.py", library)
		harness.Has(t, result.Err, c[1])
		if strings.Count(result.Err, c[2]) != 1 {
			t.Errorf("with %s, %q is not said once:\n%s", c[0], c[2], result.Err)
		}
	}
}

func TestRecursionThatTidiesSomePathsIsOneEntry(t *testing.T) {
	t.Parallel()
	program, place := harness.Compile(t, "testdata/paths.c", "-O0", "-lOpenCL"), lineWith(t, "paths.c", "/* right */")
	result, r := harness.Trace(t, harness.ByRun, program, "tree")
	oneEntry(t, result, r, place, 15)
}

func TestTheCallerOfARecursionIsNotBlamedForItsDepth(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, harness.Compile(t, "testdata/paths.c", "-O0", "-lOpenCL"), "skip")
	oneEntry(t, result, r, lineWith(t, "paths.c", "/* scratch */"), 3)
	if id := r.Causes[0].ID; id != "a70bc794c1dea50a-3" {
		t.Errorf("the id is %s, and not that which 0.1.0 gives to code scanning", id)
	}
}

func TestObjectsOfEndedThreads(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/threads.c", "-O0", "-lOpenCL", "-lpthread")
	for _, mode := range harness.Modes {
		result, r := harness.Trace(t, mode, program)
		harness.Has(t, result.Err, lineWith(t, "threads.c", "/* once */")+": error: leak: 4 buffers",
			"a thread of its own")
		if len(r.Leaks) != 4 {
			t.Fatalf("want 4 leaks:\n%s", result.Err)
		}
		for _, leak := range r.Leaks {
			if leak.OnePerThread != (leak.Stack[0].Function == "once") {
				t.Errorf("for %s, one_per_thread is %v", leak.Stack[0].Function, leak.OnePerThread)
			}
		}
	}
}

func TestNativeCodeThatIsNoPlace(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ source, flag string }{
		{"checked.cpp", "-O0"}, {"checked.cpp", "-O2"}, {"static_loader.c", "-O0"},
	} {
		result, r := harness.Trace(t, harness.ByRun,
			harness.Compile(t, "testdata/"+c.source, c.flag, "-lOpenCL", "-ldl"))
		oneEntry(t, result, r, lineWith(t, c.source, "/* dropped */"), 1)
	}
}

func TestAStaticLoaderWithNoLinesIsNoTitle(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/static_loader.c", "-O0", "-g0", "-lOpenCL", "-ldl")
	result, _ := harness.Trace(t, harness.ByRun, program)
	harness.Has(t, result.Err, "\nmain (static_loader): error: leak: 1 buffer")
}

func TestWhatTellsATrampoline(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"released", "nested", "direct"} {
		result, r := harness.Trace(t, harness.ByRun, "python3", "testdata/bindings.py", name)
		oneEntry(t, result, r, lineWith(t, "bindings.py", "# "+name), 1)
	}
}

func TestAFreeWithNoLineOfTheUsersIsPlacedAtItsCommand(t *testing.T) {
	program := harness.Compile(t, "testdata/freed_by_thread.c", "-lOpenCL", "-lpthread")
	result, _ := harness.Trace(t, harness.ByRun, program)
	harness.Has(t, result.Err, lineWith(t, "freed_by_thread.c", "/* write */")+": error: freed-while-pending")
}
