//go:build integration

// Package languages_test checks the shim's Python and Java frames against each language's own traceback. It builds the
// readers with a small harness and needs no OpenCL. CLTEST_PYTHONS names further interpreters and CLTEST_JAVAS further
// java commands, as colon-separated paths.
package languages_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// run returns all that a command printed. The deadline turns a deadlock into a failure.
func run(t testing.TB, command ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func expect(t *testing.T, want string, command ...string) {
	t.Helper()
	if got := run(t, command...); got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
}

func buildHarness(t testing.TB, extra ...string) string {
	t.Helper()
	library := filepath.Join(t.TempDir(), "harness.so")
	command := strings.Fields("cc -O2 -g -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -shared -fPIC -pthread " +
		"-I../../shim/internal/script testdata/harness.c")
	for _, pattern := range []string{"base/*.c", "script/python*.c", "script/java*.c"} {
		sources, err := filepath.Glob("../../shim/internal/" + pattern)
		if err != nil {
			t.Fatal(err)
		}
		command = append(command, sources...)
	}
	run(t, slices.Concat(command, extra, []string{"-o", library})...)
	return library
}

// benchmark runs a "cost" scenario, which times itself so that the runtime's start is left out.
func benchmark(b *testing.B, name string, command ...string) {
	for _, depth := range []string{"5", "25", "100"} {
		b.Run(name+"/frames="+depth, func(b *testing.B) {
			output := run(b, slices.Concat(command, []string{"cost", depth, strconv.Itoa(b.N)})...)
			nanoseconds, err := strconv.ParseFloat(strings.TrimSpace(output), 64)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(nanoseconds, "ns/op")
		})
	}
}
