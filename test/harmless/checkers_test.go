//go:build integration

package harmless_test

import (
	"slices"
	"testing"

	"cltrace/test/harness"
)

// staysSilent expects a checker that says nothing of an untraced program to say nothing of a traced one.
func staysSilent(t *testing.T, words ...string) {
	t.Helper()
	if result := harness.Run(t, words...); result.Status != 0 || result.Out+result.Err != "" {
		t.Fatalf("untraced: status %d\n%s%s", result.Status, result.Out, result.Err)
	}
	for _, mode := range harness.Modes {
		result, r := harness.Trace(t, mode, words...)
		if result.Status != 0 || result.Out != "" {
			t.Errorf("%s: status %d\n%s%s", mode, result.Status, result.Out, result.Err)
		}
		isClean(t, r)
	}
}

func TestUnderThreadSanitizer(t *testing.T) {
	t.Parallel()
	staysSilent(t, "TSAN_OPTIONS=log_path=stdout", withDriver(t, "threads.c", "-fsanitize=thread"))
	frees := withDriver(t, "frees.cpp", "-fsanitize=thread")
	staysSilent(t, "TSAN_OPTIONS=log_path=stdout", frees, "threads")
	inEachMode(t, 23, []string{frees, "faults"}, names(faultsInCxx...))
}

func TestUnderValgrind(t *testing.T) {
	t.Parallel()
	simple, threads := withDriver(t, "simple.c"), withDriver(t, "threads.c")
	frees := withDriver(t, "frees.c")
	for name, words := range map[string][]string{
		"memcheck":         {"--leak-check=full", simple},
		"memcheck threads": {threads, "fiber"},
		"helgrind":         {"--tool=helgrind", threads},
		"memcheck frees":   {"--leak-check=full", frees, "threads"},
		"helgrind frees":   {"--tool=helgrind", frees, "threads"},
		"drd":              {"--tool=drd", threads},
	} {
		t.Run(name, func(t *testing.T) {
			staysSilent(t, slices.Concat([]string{"valgrind", "-q", "--log-fd=1", "--error-exitcode=9"}, words)...)
		})
	}
	result, r := harness.Trace(t, harness.ByRun, "valgrind", "-q", "--log-fd=1", frees, "faults")
	if names("munmap", "clEnqueueWriteBuffer")(t, r); !saysFreesAreUnseen(r) || result.Out != "" {
		t.Errorf("with free replaced by Valgrind's:\n%s%s", result.Out, result.Err)
	}
}
