package calls_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// habits has no loader, which would itself change errno and dlerror, and need a larger stack.
func habits(t *testing.T) string {
	return build(t, "habits", "habits.c", mock(t), "-Wl,-z,now,--enable-new-dtags,-rpath,$ORIGIN")
}

func TestHabits(t *testing.T) {
	oneLeak := finds("buffer 1 8 leak")
	each(t, map[string]want{
		"errno_and_dlerror": oneLeak,
		"descriptors":       oneLeak,
		"blocked_signals":   finds(),
		"long_jumps":        finds("buffer 1 8 retry"),
		"smallest_stack":    oneLeak,
		"in_fibers":         finds("buffer 12 96 leak"),
		"cancellation":      oneLeak,
		"spawning":          oneLeak,
	}, func(t *testing.T, scenario string, w want) { w.check(t, habits(t), scenario) })
}

func TestRunPath(t *testing.T) {
	t.Parallel()
	finds("buffer 1 32 first").check(t, habits(t), "run_path",
		filepath.Base(plugin(t, "first.mock.so", "first", mock(t))))
}

// What the other threads own at that moment varies, but it is never an error.
func TestExitWhileOtherThreadsCall(t *testing.T) {
	t.Parallel()
	for _, mode := range harness.Modes {
		for range 3 {
			result, r := harness.Trace(t, mode, habits(t), "exit_while_busy")
			if result.Status != 7 || result.Out != "leaving\n" || len(r.Errors) > 0 ||
				!slices.Contains(findingsOf(r), "buffer 1 8 leak") {
				t.Errorf("%s: %+v", mode, result)
			}
		}
	}
}

func TestEndings(t *testing.T) {
	each(t, map[string]want{
		"thread_outlives_its_state":  finds("buffer 1 8 leak"),
		"exit_from_a_signal_handler": finds(),
	}, func(t *testing.T, scenario string, w want) {
		for _, mode := range harness.Modes {
			for range 5 {
				result, r := harness.Trace(t, mode, habits(t), scenario)
				got := findingsOf(r)
				if !slices.Equal(got, w.findings) || len(r.Doubts) > 0 ||
					mode == harness.ByPreload && result.Status > 23 {
					t.Fatalf("%s: found %q; %+v", mode, got, result)
				}
			}
		}
	})
}

func TestHandlersAtExitAndExceptions(t *testing.T) {
	owner := library(t, "libowner.so", "lifetimes.cpp", "-DLIBRARY", "-lOpenCL")
	orders := map[string][]string{"library first": {owner, "-lOpenCL"}, "loader first": {"-lOpenCL", owner}}
	each(t, orders, func(t *testing.T, name string, order []string) {
		program := build(t, name, "lifetimes.cpp", append([]string{"-Wl,--no-as-needed"}, order...)...)
		finds("buffer 1 8 main").in(allModes...).check(t, icd(mock(t)), program)
	})
}

// Opening a library whose destructor has run would run its constructor again, which aborts the mock driver.
func TestDynamicLinkerCallsFromADestructor(t *testing.T) {
	t.Parallel()
	busy := plugin(t, "libbusy.so", "first", "-DBUSY_DESTRUCTOR")
	simple.check(t, build(t, "simple.busy", "simple.c", "-Wl,--no-as-needed", mock(t), busy))
}

func TestSanitizers(t *testing.T) {
	each(t, map[string][]string{
		"address":        {"-fsanitize=address"},
		"static address": {"-fsanitize=address", "-static-libasan"},
		"leak":           {"-fsanitize=leak"},
		"thread":         {"-fsanitize=thread"},
		"undefined":      {"-fsanitize=undefined", "-fno-sanitize-recover"},
	}, func(t *testing.T, name string, flags []string) {
		program := build(t, name, "habits.c", append(flags, "-lOpenCL")...)
		// Older sanitizers cannot cope with the address randomization of newer kernels.
		finds("buffer 2 16 leak").check(t, icd(mock(t)), "setarch", "-R", program, "two_threads")
	})
}

func TestProcessThatNeverCallsOpenCL(t *testing.T) {
	t.Parallel()
	untraced, folder := harness.Run(t, habits(t), "no_opencl"), t.TempDir()
	traced := harness.Run(t, harness.ByPreload.Words("TMPDIR="+folder,
		"CLTRACE_JSON="+filepath.Join(folder, "report.json"), habits(t), "no_opencl")...)
	if traced != untraced || !strings.HasPrefix(traced.Out, "1 threads") {
		t.Errorf("%+v, but untraced %+v", traced, untraced)
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("it left %v (%v)", left, err)
	}
}
