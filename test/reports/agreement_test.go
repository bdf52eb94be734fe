package reports

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cltrace/test/harness"
)

func agreement(t *testing.T) string {
	return harness.Compile(t, "testdata/agreement.c", "-O0", "-lOpenCL", "-ldl")
}

// firstTitle is the file and the line in the title of a text's first entry.
func firstTitle(text string) string {
	title := regexp.MustCompile(`(?m)^(?:\d+\. )?\S*?(agreement\.c:\d+):`).FindStringSubmatch(text)
	if title == nil {
		return "no title in:\n" + text
	}
	return title[1]
}

// Code scanning follows an alert by its id. These are the ids that 0.1.0 gave.
func TestACauseHasOneLastingIDInEveryFormat(t *testing.T) {
	t.Parallel()
	program := agreement(t)
	for fault, id := range map[string]string{"recursion": "9629406f6fdd256b-3", "careless": "259cdade6e2126c3"} {
		sarif, junit := filepath.Join(t.TempDir(), "r.sarif"), filepath.Join(t.TempDir(), "r.xml")
		_, r := harness.Trace(t, harness.ByRun, "CLTRACE_SARIF="+sarif, "CLTRACE_JUNIT="+junit, program, fault)
		if len(r.Causes) != 1 || r.Causes[0].ID != id || strings.Count(harness.Read(t, sarif), `"ruleId"`) != 1 {
			t.Errorf("%s: want the one cause %s, got %+v and\n%s", fault, id, r.Causes, harness.Read(t, sarif))
		}
		harness.Has(t, harness.Read(t, sarif), `"`+id+`"`)
		harness.Has(t, harness.Read(t, junit), "["+id+"]")
	}
}

func TestACarelessCallerIsOnOneLineEverywhere(t *testing.T) {
	t.Parallel()
	program, place := agreement(t), lineWith(t, "agreement.c", "/* careless */")
	rules, before := filepath.Join(t.TempDir(), "rules"), filepath.Join(t.TempDir(), "before.json")
	for _, groupBy := range []string{"stack", "cause"} {
		result := harness.Run(t, harness.CLI(), "run", "--group-by", groupBy, "--gen-suppressions", rules, "--json", before,
			"--", program, "careless")
		if got := firstTitle(result.Err); got != place {
			t.Errorf("by %s, the title has %s, want %s", groupBy, got, place)
		}
		harness.Has(t, harness.Read(t, rules), "# leak at "+place+":")
	}
	after := filepath.Join(t.TempDir(), "after.json")
	harness.Must(t, harness.Command(t, harness.CLI(), "run", "--json", after, "--", program, "fixed"))
	_, fixed, _ := strings.Cut(harness.Run(t, harness.CLI(), "diff", before, after).Out, "fixed since the baseline")
	harness.Has(t, fixed, place+":")
}

func TestQueriesKnowWhoseCodeIsWhose(t *testing.T) {
	t.Parallel()
	program := agreement(t)
	for _, mode := range harness.Modes {
		asked := harness.Run(t, mode.Words("CLTRACE_LIBRARY_CODE=^pool_", program, "query")...)
		stopped := harness.Run(t, mode.Words("CLTRACE_LIBRARY_CODE=^pool_", "CLTRACE_STOP_ON_ERROR=1", program, "twice")...)
		for _, c := range [][2]string{{asked.Out, "/* asked about */"}, {stopped.Err, "/* second put */"}} {
			if got, want := firstTitle(c[0]), lineWith(t, "agreement.c", c[1]); got != want {
				t.Errorf("%s: the title has %s, want %s", mode, got, want)
			}
		}
	}
}
