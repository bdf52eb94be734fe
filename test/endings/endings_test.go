package endings

import (
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

func TestVerdicts(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/ends.c", "-lOpenCL")
	for _, c := range []struct {
		words   []string
		status  int
		verdict string
	}{
		{[]string{program, "_exit"}, 24, report.Unknown},
		{[]string{program, "killed"}, 137, report.Unknown},
		{[]string{program, "fails"}, 1, report.Clean},
		{[]string{program, "worker"}, 0, report.Clean},
		{[]string{"CLTRACE_FAIL_ON=leak,error,live", program, "worker"}, 23, report.Findings},
		{[]string{"CLTRACE_MAX_LEAKED_OBJECTS=0", program, "worker"}, 0, report.Clean},
		{[]string{"sh", "-c", `"$0" crash; true`, program}, 24, report.Unknown},
		{[]string{"sh", "-c", `"$0" crash; "$0" returns`, program}, 0, report.Clean},
	} {
		result, r := harness.Trace(t, harness.ByRun, c.words...)
		if result.Status != c.status || r.Verdict != c.verdict {
			t.Errorf("%q: status %d and %s\n%s", c.words, result.Status, r.Verdict, result.Err)
		}
	}
}

func TestAKilledWorkerIsToldOfOnlyIfSomethingWentWrong(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/pool.c", "-lOpenCL")
	for _, c := range []struct{ work, signal, status, opening string }{
		{"idles", "15", "0", "no leaks in"},
		{"idles", "9", "0", "was killed by SIGKILL"},
		{"idles", "15", "1", "was killed by SIGTERM"},
		{"hangs", "15", "0", "was killed by SIGTERM in clWaitForEvents"},
		{"hoards", "15", "0", "1 leak"},
	} {
		result, _ := harness.Trace(t, harness.ByRun, program, c.work, c.signal, c.status)
		first := firstLine(result.Err)
		if !strings.Contains(first, c.opening) || strings.Contains(first, "killed") != strings.Contains(c.opening, "killed") {
			t.Errorf("%v opens with %q", c, first)
		}
	}
}

func TestADriverThatCrashesDuringExitIsNamed(t *testing.T) {
	t.Parallel()
	vendors, program := t.TempDir(), harness.Compile(t, "testdata/ends.c", "-lOpenCL")
	driver := filepath.Join(t.TempDir(), "libshaky.so")
	harness.CompileTo(t, driver, "testdata/shaky_driver.c", "-shared", "-fPIC", "-Wl,-z,nodelete")
	pocl := harness.Read(t, "/etc/OpenCL/vendors/pocl.icd")
	for name, library := range map[string]string{"pocl": pocl, "shaky": driver} {
		harness.Check(t, os.WriteFile(filepath.Join(vendors, name+".icd"), []byte(library), 0o600))
	}
	for _, way := range []string{"returns", "thread"} {
		result, r := harness.Trace(t, harness.ByRun, "OCL_ICD_VENDORS="+vendors, program, way)
		harness.Has(t, result.Err,
			"died of SIGABRT during exit, in libshaky.so, which is an OpenCL driver", "shut_down")
		if result.Status != 134 || r.Verdict != report.Unknown {
			t.Errorf("%s: status %d and %s", way, result.Status, r.Verdict)
		}
	}
}

func TestAShortageAndThePeakListCauses(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, harness.Compile(t, "testdata/ends.c", "-lOpenCL"), "full")
	peak, note, _ := strings.Cut(result.Err, "notes:")
	for _, text := range []string{peak, note} {
		harness.Has(t, text, "70.0 MiB", placeOf(t, "ends.c", "first caller"), placeOf(t, "ends.c", "second caller"))
	}
	sites := r.Processes[0].Peak.Sites
	if strings.Count(peak, placeOf(t, "ends.c", "allocates")) != 1 || sites[0].Count != 2 {
		t.Errorf("the peak has %+v\n%s", sites, peak)
	}
}

func TestEveryFormatOpensWithTheEnding(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/ends.c", "-lOpenCL")
	for way, fate := range map[string]string{
		"crash":  "died of SIGSEGV in clCreateBuffer",
		"killed": "was killed by SIGKILL",
		"fails":  "exited with status 1",
	} {
		t.Run(way, func(t *testing.T) {
			folder := t.TempDir()
			file := func(name string) string { return filepath.Join(folder, name) }
			text := harness.Run(t, harness.CLI(), "run", "--json", file("r.json"), program, way).Err
			harness.Has(t, firstLine(text), fate)
			again := harness.Run(t, harness.CLI(), "report", "--html", file("html"), "--sarif", file("sarif"),
				"--junit", file("junit"), file("r.json"))
			if firstLine(again.Out) != firstLine(text) {
				t.Errorf("the stored report opens with %q", firstLine(again.Out))
			}
			harness.Has(t, harness.Read(t, file("sarif")), fate)
			harness.Has(t, harness.Read(t, file("junit")), fate)
			_, heading, _ := strings.Cut(html.UnescapeString(harness.Read(t, file("html"))), "<h1>")
			heading, _, _ = strings.Cut(heading, "</h1>")
			harness.Has(t, heading, fate)
			harness.Lacks(t, heading, "Passed", `class="clean"`)
		})
	}
}
