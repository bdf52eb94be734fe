// Package cases traces each program below testdata, through `cltrace run` and through bare
// LD_PRELOAD, and holds the report to the answer in the program's comments. CLTEST_ICD
// selects another driver, and LD_LIBRARY_PATH another loader.
//
// On a line of code. The report must have exactly these:
//
//	// leak: KIND COUNT [BYTES]       the line is frame 0 of the leak's stack
//	// leak-via: KIND COUNT [BYTES]   the line is some frame of it
//	// error: TYPE KIND
//
// Compared only in a case that has one:
//
//	// held: KIND COUNT [BYTES]       the line that created the object
//	// unbalanced: KIND COUNT         the retain that was never released
//	// growth: KIND | none
//
// For the whole case:
//
//	// status: N | nonzero            23 by default
//	// modes: run                     "run preload" by default
//	// sudden: yes                    it runs no exit handlers, so preload mode asks `cltrace report`
//	// library: linked | plugin       the file is also built with -DLIBRARY, as libcase.so
//	// opencl: not linked
//	// flags: COMPILER FLAGS
//
// Standard output must equal that of the untraced program.
package cases

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

func TestCases(t *testing.T) {
	// Some cases crash on purpose.
	if err := syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}); err != nil {
		t.Fatal(err)
	}
	for _, path := range glob(t, "testdata/*/*.c*") {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, "testdata/"), filepath.Ext(path)), func(t *testing.T) {
			t.Parallel()
			a := readAnswer(t, path)
			program := build(t, path, a.settings)
			untraced := harness.Run(t, program).Out
			for mode := range strings.FieldsSeq(a.settings["modes"]) {
				t.Run(mode, func(t *testing.T) {
					result, reports := trace(t, harness.Mode(mode), program, a.settings["sudden"] != "")
					if result.Out != untraced {
						t.Errorf("standard output is %q, and untraced %q", result.Out, untraced)
					}
					check(t, a, result.Status, reports)
					if t.Failed() {
						t.Log(result.Out, result.Err)
					}
				})
			}
		})
	}
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s (%v)", pattern, err)
	}
	return paths
}

func build(t *testing.T, source string, settings map[string]string) string {
	folder := t.TempDir()
	// Callbacks name the parameters that they ignore.
	flags := append(strings.Fields(settings["flags"]), "-Wno-unused-parameter")
	if settings["library"] != "" {
		harness.CompileTo(t, filepath.Join(folder, "libcase.so"), source,
			slices.Concat(flags, []string{"-DLIBRARY", "-shared", "-fPIC", "-lOpenCL", "-ldl"})...)
	}
	flags = append(flags, "-ldl", "-Wl,--enable-new-dtags,-rpath,"+folder)
	if settings["library"] == "linked" {
		flags = append(flags, "-L"+folder, "-lcase")
	}
	if settings["opencl"] == "" {
		flags = append(flags, "-lOpenCL")
	}
	program := filepath.Join(folder, "case")
	harness.CompileTo(t, program, source, flags...)
	return program
}

// trace returns one report, or under bare LD_PRELOAD one for each process.
func trace(
	t *testing.T, mode harness.Mode, program string, isSudden bool,
) (result harness.Result, reports []*report.Report) {
	folder := t.TempDir()
	words, traces := []string{"CLTRACE_JSON=" + filepath.Join(folder, "%p.json")}, filepath.Join(folder, "traces")
	if mode == harness.ByPreload {
		words = append(words, "CLTRACE_TRACE_DIR="+traces)
	}
	result = harness.Run(t, mode.Words(append(words, program)...)...)
	if mode == harness.ByPreload && isSudden {
		harness.AwaitFollowers(t, traces) // a follower that came second would write a file of its own
		if later := harness.Run(t, append(words, harness.CLI(), "report", traces)...); later.Status != 23 {
			t.Errorf("`cltrace report` gave status %d, want 23\n%s%s", later.Status, later.Out, later.Err)
		}
	}
	for _, path := range glob(t, filepath.Join(folder, "*.json")) {
		reports = append(reports, harness.ReadReport(t, path))
	}
	return result, reports
}

func check(t *testing.T, a *answer, status int, reports []*report.Report) {
	wantStatus := a.settings["status"]
	if strconv.Itoa(status) != wantStatus && (wantStatus != "nonzero" || status == 0) {
		t.Errorf("status %d, want %s", status, wantStatus)
	}
	for _, r := range reports {
		verdict := report.Clean
		if len(r.Leaks)+len(r.Errors) > 0 {
			verdict = report.Findings
		} else if wantStatus == "24" {
			verdict = report.Unknown
		}
		if r.Verdict != verdict {
			t.Errorf("verdict %s, want %s", r.Verdict, verdict)
		}
		if slices.ContainsFunc(r.Processes, func(p report.Process) bool { return !p.Complete }) {
			t.Error("a trace is incomplete")
		}
	}
	if got := a.observe(reports); !maps.Equal(got, a.figures) {
		t.Errorf("the report has\n%s\nwant\n%s", list(got), list(a.figures))
	}
}

func list(figures map[figure]uint64) string {
	var lines []string
	for f, number := range figures {
		lines = append(lines, fmt.Sprintf("  %s at %s: %s %d", f.class, f.place, f.what, number))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
