//go:build integration

package programs_test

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

// merge runs `cltrace report` on a folder of traces.
func merge(t *testing.T, traces string) (harness.Result, *report.Report) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "merged.json")
	return harness.Run(t, harness.CLI(), "report", "--json", file, traces), harness.ReadReport(t, file)
}

// preloadThenReport runs a command under a bare preload, and returns its output and the report of all its processes.
func preloadThenReport(t *testing.T, command ...string) (string, harness.Result, *report.Report) {
	t.Helper()
	traces := t.TempDir()
	ran := harness.Must(t, harness.Command(t,
		append([]string{"LD_PRELOAD=" + harness.Library(), "CLTRACE_TRACE_DIR=" + traces}, command...)...))
	result, r := merge(t, traces)
	return ran.Out, result, r
}

// expectShares checks how many objects each process leaked, by a name for the process.
func expectShares(t *testing.T, r *report.Report, name func(report.Process) string, want map[string]uint64) {
	t.Helper()
	got := map[string]uint64{}
	for _, process := range r.Processes {
		got[name(process)] = 0
	}
	for _, leak := range r.Leaks {
		for _, share := range leak.Shares {
			got[name(r.Processes[share.Process])] += share.Count
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the processes leaked %v, want %v", got, want)
	}
}

func TestCTest(t *testing.T) {
	binary, project := harness.Compile(t, "testdata/steps.c", "-lOpenCL"), t.TempDir()
	tests := fmt.Sprintf("add_test(none %[1]q 0)\nadd_test(one %[1]q 1)\nadd_test(two %[1]q 2)\n", binary)
	if err := os.WriteFile(filepath.Join(project, "CTestTestfile.cmake"), []byte(tests), 0o600); err != nil {
		t.Fatal(err)
	}
	command := []string{"ctest", "-j2", "--test-dir", project}
	check := func(t *testing.T, output string, result harness.Result, r *report.Report) {
		expect(t, result, r, "lost: 3 buffer, 192 B")
		expectShares(t, r, func(p report.Process) string { return p.Command[1] },
			map[string]uint64{"0": 0, "1": 1, "2": 2})
		if !strings.Contains(output, "0 tests failed out of 3") {
			t.Errorf("ctest printed %q", output)
		}
	}
	t.Run("run", func(t *testing.T) {
		result, r := harness.Trace(t, harness.ByRun, command...)
		check(t, result.Out, result, r)
	})
	t.Run("preload", func(t *testing.T) {
		output, result, r := preloadThenReport(t, command...)
		check(t, output, result, r)
	})
	t.Run("preload as a gate", func(t *testing.T) {
		result := harness.Run(t, harness.ByPreload.Words(command...)...)
		if !strings.Contains(result.Out, "2 tests failed out of 3") {
			t.Errorf("ctest printed %q", result.Out)
		}
	})
}

// Each rank leaks as many buffers as its number. No rank is a gate, or mpirun would end the others at the first
// failure.
func TestOpenMPI(t *testing.T) {
	binary := harness.Compile(t, "testdata/steps.c", "-lOpenCL")
	host, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	mpirun := strings.Fields("mpirun --allow-run-as-root --oversubscribe -np 3 --host localhost " +
		"--mca plm isolated --mca btl self,vader --mca oob_tcp_if_include lo")
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		traces := t.TempDir()
		rank := map[harness.Mode][]string{
			harness.ByRun:     {harness.CLI(), "run", "--fail-on", "none", "--trace-dir", traces, "--"},
			harness.ByPreload: {"-x", "LD_PRELOAD=" + harness.Library(), "-x", "CLTRACE_TRACE_DIR=" + traces},
		}[mode]
		ran := harness.Must(t, harness.Command(t, slices.Concat(mpirun, rank, []string{binary})...))
		if ran.Out != "done\ndone\ndone\n" {
			t.Errorf("printed %q", ran.Out)
		}
		result, r := merge(t, traces)
		expect(t, result, r, "lost: 3 buffer, 192 B")
		expectShares(t, r, func(p report.Process) string {
			if p.Rank == nil {
				return p.Host
			}
			return fmt.Sprint(p.Host, "/", *p.Rank)
		}, map[string]uint64{host + "/0": 0, host + "/1": 1, host + "/2": 2})
		if !strings.Contains(result.Out, "rank 2") || !strings.Contains(result.Out, host) {
			t.Errorf("the text lacks the host or the rank:\n%s", result.Out)
		}
	})
}
