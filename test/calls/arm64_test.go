//go:build integration

package calls_test

import (
	"path/filepath"
	"slices"
	"testing"

	"cltrace/test/harness"
)

func TestArm64(t *testing.T) {
	t.Parallel()
	const compiler = "aarch64-linux-gnu-gcc"
	folder := harness.Make(t, "CC="+compiler, "GOARCH=arm64")
	compile := func(name, source string, flags ...string) string {
		out := filepath.Join(folder, name)
		harness.Must(t, harness.Command(t, append([]string{
			compiler, "-O2", "-g", "-Wall", "-Wextra", "-Werror",
			"-I" + filepath.Join(harness.Root(), "test", "harness", "include"),
			"-o", out, filepath.Join("testdata", source),
		}, flags...)...))
		return out
	}
	driver := compile("libmali.so", "mock.c", "-shared", "-fPIC")
	// Without jumps in place of calls, every function of the source is on the stack.
	direct, dynamic := compile("features", "features.c", driver),
		compile("loading", "loading.c", "-fno-optimize-sibling-calls")
	emulator := []string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}

	// check takes the report from the library itself, and again from the arm64 CLI.
	check := func(t *testing.T, w want, callers []string, program ...string) {
		traces, file := t.TempDir(), filepath.Join(t.TempDir(), "report.json")
		for _, words := range [][]string{
			slices.Concat([]string{"CLTRACE_EXIT_CODE=23", "CLTRACE_TRACE_DIR=" + traces, "CLTRACE_JSON=" + file},
				emulator,
				[]string{"-E", "LD_PRELOAD=" + filepath.Join(folder, "lib", "libcltrace.so")}, program),
			slices.Concat(emulator,
				[]string{filepath.Join(folder, "bin", "cltrace"), "report", "--json", file, traces}),
		} {
			result := harness.Run(t, words...)
			r := harness.ReadReport(t, file)
			w.judge(t, result, r)
			for _, leak := range r.Leaks {
				var functions []string
				for _, frame := range leak.Stack {
					functions = append(functions, frame.Function)
				}
				if len(functions) < len(callers) || !slices.Equal(functions[:len(callers)], callers) ||
					leak.Stack[0].Line == 0 || leak.StackCut != "" {
					t.Errorf("stack %v %s, want %v", functions, leak.StackCut, callers)
				}
			}
		}
	}
	for _, scenario := range []string{
		"usm", "two_platforms", "many_arguments", "drivers_own_calls", "tail_calling_callbacks",
	} {
		t.Run(scenario, func(t *testing.T) {
			check(t, features[scenario], []string{scenario, "main"}, direct, scenario)
		})
	}
	t.Run("dlsym", func(t *testing.T) {
		check(t, work, []string{"work", "with_dlsym", "main"}, dynamic, "with_dlsym", driver)
	})
	t.Run("next scope", func(t *testing.T) {
		check(t, work, []string{"work", "work_in_scope", "in_next_scope", "main"}, dynamic, "in_next_scope", driver)
	})
}
