package fleets

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cltrace/test/harness"
)

func TestTheWorstProcessComesFirstAndTheRestTakeALine(t *testing.T) {
	t.Parallel()
	f, stored := startFleet(t, 12), filepath.Join(t.TempDir(), "now.json")
	hoarder := fmt.Sprint("pid ", f.hoarder)
	report := harness.Run(t, harness.CLI(), "report", "--json", stored, f.traces).Out
	harness.Has(t, report, "(and 11 more like it)")

	empty := filepath.Join(t.TempDir(), "known.yaml")
	harness.Check(t, os.WriteFile(empty, []byte("cltrace_baseline: 1\nknown: []\n"), 0o600))
	diff := harness.Run(t, harness.CLI(), "diff", "--fail-on", "leak,live", "--frames", "all", empty, stored).Out
	harness.Has(t, diff, "4 in each of 12 processes like ")

	top := harness.Run(t, harness.CLI(), "top", "--iterations", "1", "--trace-dir", f.traces).Out
	harness.Has(t, top, "(and 10 like it, running")

	for name, text := range map[string]string{"report": report, "diff": diff, "top": top} {
		if regexp.MustCompile(`pid \d+`).FindString(text) != hoarder || name != "diff" && strings.Count(text, "\n") > 40 {
			t.Errorf("%s is long, or does not start with %s:\n%s", name, hoarder, text)
		}
	}
}

func TestWorkersWithTheirOwnNamesAndAHoardWithNoSize(t *testing.T) {
	t.Parallel()
	program, traces := harness.Compile(t, "testdata/named.c", "-lOpenCL"), t.TempDir()
	for _, name := range []string{"red", "green", "hoarder", "blue"} {
		harness.Check(t, os.Symlink(program, program+name))
		harness.Run(t, harness.CLI(), "run", "--trace-dir", traces, "--", program+name, name)
	}
	report := harness.Run(t, harness.CLI(), "report", traces).Out
	harness.Has(t, report, "could release its objects (and 3 more like it)")
	if !regexp.MustCompile(`places\n.*300 user events; 300 in .* \(pid \d+\)\n`).MatchString(report) {
		t.Errorf("the live objects do not start with the hoard and its process:\n%s", report)
	}
}
