package scan_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"cltrace/test/harness"
)

func TestObstacles(t *testing.T) {
	program := holders(t)
	neither, onlyKept := answers{1: "unscanned", 2: "unscanned"}, answers{1: "direct", 2: "unscanned"}
	// trace runs the gate below another command.
	trace := func(t *testing.T, below []string, mode harness.Mode, scenario string, want answers, why string) {
		t.Helper()
		file := filepath.Join(t.TempDir(), "report.json")
		gate := mode.Words(failOnLost, "CLTRACE_JSON="+file, program, scenario)
		result := harness.Run(t, slices.Concat(below, []string{"env"}, gate)...)
		expectObstacle(t, result, harness.ReadReport(t, file), want, why)
	}
	without := func(call int) []string { return []string{program, "without", strconv.Itoa(call)} }
	// Root may read any process, unless it lacks this capability, as in Docker.
	var unprivileged []string
	if os.Geteuid() == 0 {
		unprivileged = []string{"setpriv", "--bounding-set=-sys_ptrace"}
	}

	t.Run("killed", func(t *testing.T) {
		result, r := harness.Trace(t, harness.ByRun, failOnLost+",live", program, "killed")
		if result.Status == 128+int(syscall.SIGKILL) {
			result.Status = 23 // the program's own failure wins
		}
		expectObstacle(t, result, r, neither, "killed by SIGKILL")
	})
	t.Run("another allocator", func(t *testing.T) {
		result, r := harness.Trace(t, harness.ByRun, failOnLost, "LD_PRELOAD=libjemalloc.so.2", program, "both")
		expectObstacle(t, result, r, neither, "allocator is that of libjemalloc.so.2")
	})
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		t.Run("caches that stay on", func(t *testing.T) {
			tunables := []string{"GLIBC_TUNABLES=glibc.malloc.tcache_count=100"}
			trace(t, tunables, mode, "both", neither, "would not clear freed memory")
		})
		t.Run("no ptrace", func(t *testing.T) {
			trace(t, without(unix.SYS_PTRACE), mode, "both", onlyKept, "a thread could not be stopped")
		})
		t.Run("no process_vm_readv", func(t *testing.T) {
			trace(t, without(unix.SYS_PROCESS_VM_READV), mode, "both", answers{1: "direct", 2: "lost"}, "")
		})
		t.Run("not dumpable", func(t *testing.T) {
			trace(t, unprivileged, mode, "private", neither, "memory cannot be read (permission denied")
		})
		t.Run("setuid", func(t *testing.T) {
			if os.Geteuid() != 0 {
				t.Skip("only root can change its user")
			}
			trace(t, nil, mode, "setuid", answers{1: "direct", 2: "lost"}, "")
			trace(t, unprivileged, mode, "setuid", onlyKept, "a thread could not be stopped")
		})
	})
}
