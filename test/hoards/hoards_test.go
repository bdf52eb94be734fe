// Package hoards_test checks what counts as growth, and that its holder is named.
package hoards_test

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// held counts the objects of some findings by their holders' paths.
func held(findings []*report.Finding) map[string]uint64 {
	counts := map[string]uint64{}
	for _, f := range findings {
		for _, h := range f.Holders {
			counts[h.Path] += h.Count
		}
	}
	return counts
}

// whileItWaits starts a command that prints a pid and then reads its input, and reports on that pid meanwhile.
func whileItWaits(t *testing.T, cmd *exec.Cmd) (text string, r *report.Report) {
	t.Helper()
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	harness.Check(t, cmd.Start())
	pid, err := bufio.NewReader(output).ReadString('\n')
	harness.Check(t, err)
	file := filepath.Join(t.TempDir(), "live.json")
	reporter := harness.Command(t, harness.CLI(), "report", "--json", file, strings.TrimSpace(pid))
	reporter.Env = cmd.Env // for its temporary folder
	result := harness.Wait(t, reporter)
	input.Close()
	if status := harness.Status(t, cmd.Wait()); status != 0 {
		t.Errorf("after the report, the program's status is %d", status)
	}
	return result.Out, harness.ReadReport(t, file)
}

func TestScanNamesTheHolderOfGrowth(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/frames.cpp", "-U_GNU_SOURCE", "-lOpenCL")
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		result, r := harness.Trace(t, mode, "CLTRACE_SCAN=1", program)
		if result.Status != 0 || held(r.Growth)["history"] != 50 {
			t.Errorf("status %d and holders %v:\n%s", result.Status, held(r.Growth), result.Err)
		}
		harness.Has(t, result.Err, "held by history", "if a destructor makes that call")
		if text, r := whileItWaits(t, harness.Command(t, mode.Words("CLTRACE_SCAN=1", program, "wait")...)); held(r.Leaks)["history"] != 50 {
			t.Errorf("while it runs, the holders are %v:\n%s", held(r.Leaks), text)
		}
	})
}

func TestScanLooksBeforeTheDestructors(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/tables.cpp", "-U_GNU_SOURCE", "-lOpenCL")
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		result, r := harness.Trace(t, mode, "CLTRACE_SCAN=1", program)
		isKept := func(f *report.Finding) bool { return f.Count == 3 && f.IsKept() && f.Holder == "tables" }
		isLost := func(f *report.Finding) bool { return f.Bytes == 32 && f.IsLost() && len(f.Holders) == 0 }
		if !slices.ContainsFunc(r.Leaks, isKept) || !slices.ContainsFunc(r.Leaks, isLost) {
			t.Errorf("want the map's three kept, and the wrapper's second reference lost:\n%s", result.Err)
		}
	})
}
