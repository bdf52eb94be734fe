package cli

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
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

// TestGoldenReports holds the text of each sort of finding to a file beside its program.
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
			harness.Must(t, harness.Command(t, "cp", source, filepath.Join(harness.Root(), "test/harness/include/case.h"), folder))
			program := harness.Compile(t, filepath.Join(folder, filepath.Base(source)), "-O0", "-lOpenCL")
			name := filepath.Base(program)
			cmd := harness.Command(t, "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"), harness.CLI(), "run", name)
			cmd.Dir = folder
			got := harness.Wait(t, cmd).Err
			for _, pair := range unstable {
				got = regexp.MustCompile(pair[0]).ReplaceAllString(got, pair[1])
			}
			golden := filepath.Join(filepath.Dir(source), name+".txt")
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(golden); err != nil || got != string(want) {
				t.Errorf("the report differs from %s (%v); if it is right, give -update\n%s", golden, err, got)
			}
		})
	}
}
