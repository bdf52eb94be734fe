//go:build integration

package harmless_test

import (
	"os"
	"slices"
	"testing"

	"cltrace/test/harness"
)

// gVisor has a kernel of its own, and links its vDSO at the top of the address space.
func TestUnderGVisor(t *testing.T) {
	t.Parallel()
	program := withDriver(t, "simple.c")
	sandbox := []string{"env", "-u", "TMPDIR", "runsc", "--root=" + t.TempDir(), "--network=none", "--ignore-cgroups"}
	if os.Geteuid() != 0 {
		sandbox = append(sandbox, "--rootless")
	}
	sandbox = append(sandbox, "do", "/usr/bin/env")
	for _, mode := range harness.Modes {
		for status, words := range map[int][]string{0: {program}, 23: {program, "leak"}} {
			if result := harness.Run(t, slices.Concat(sandbox, mode.Words(words...))...); result.Status != status {
				t.Errorf("%s: status %d, want %d\n%s", mode, result.Status, status, result.Err)
			}
		}
	}
}
