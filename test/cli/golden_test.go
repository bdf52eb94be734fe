package cli

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"cltrace/test/harness"
)

var update = flag.Bool("update", false, "rewrite the golden reports")

// unstable is what differs from run to run, and what stands for it.
var unstable = [][2]string{
	{`(pid|thread) \d+`, "$1 N"}, {`0x[0-9a-f]{6,}`, "0xHANDLE"}, {`[\d.]+ s\b`, "T s"},
	// A run shorter than the clock's tick has no rate per second.
	{`[\d.,]+ a second and `, ""}, {`,( by)? [\d.,]+ a second`, ""},
	{`(?m)(devices?|platform): .*$`, "$1: NAME"},
}

// startUp matches what calls main, and the gaps between the columns, which it widens. Its names depend on the C
// library's debug files.
var startUp = regexp.MustCompile(`(?m)^ +(\?|_start|__libc_\w+) .*\n|(\S  ) +`)

// TestGoldenReports holds the text of each sort of finding to a file beside its program.
// NAME.txt is the default report, and NAME-full.txt, where there is one, that with every detail.
func TestGoldenReports(t *testing.T) {
	sources, _ := filepath.Glob("testdata/golden/*.c*")
	if len(sources) == 0 {
		t.Fatal("there are no programs")
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			// All the sources lie in one folder, so that the columns don't depend on where the project does.
			folder := t.TempDir()
			harness.Must(t,
				harness.Command(t, "cp", source, filepath.Join(harness.Root(), "test/harness/include/case.h"), folder))
			program := harness.Compile(t, filepath.Join(folder, filepath.Base(source)), "-O0", "-lOpenCL")
			name := filepath.Base(program)
			report := func(options ...string) string {
				path := "PATH=" + filepath.Dir(program) + ":" + os.Getenv("PATH")
				cmd := harness.Command(t, slices.Concat([]string{path, harness.CLI(), "run"}, options, []string{name})...)
				cmd.Dir = folder
				text := harness.Wait(t, cmd).Err
				for _, pair := range unstable {
					text = regexp.MustCompile(pair[0]).ReplaceAllString(text, pair[1])
				}
				return text
			}
			compareWithGolden(t, filepath.Join("testdata/golden", name+".txt"), report())
			full := filepath.Join("testdata/golden", name+"-full.txt")
			if _, err := os.Stat(full); err == nil {
				compareWithGolden(t, full, startUp.ReplaceAllString(report("--group-by", "stack", "--frames", "all"), "$2"))
			}
		})
	}
}

func compareWithGolden(t *testing.T, golden, got string) {
	t.Helper()
	if *update {
		harness.Check(t, os.WriteFile(golden, []byte(got), 0o644))
	}
	if want, err := os.ReadFile(golden); err != nil || got != string(want) {
		t.Errorf("the report differs from %s (%v):\n%s", golden, err, got)
	}
}
