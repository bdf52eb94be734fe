// Package cases traces each program below testdata, through `cltrace run` and through bare
// LD_PRELOAD, and holds the report to the answer in the program's comments. CLTEST_ICD
// selects another driver, and LD_LIBRARY_PATH another loader.
//
// On a line of code, which may have several. The report must have exactly these:
//
//	// leak: KIND COUNT [BYTES]       the line is frame 0 of the leak's stack
//	// leak-via: KIND COUNT [BYTES]   the line is some frame of it
//	// error: TYPE KIND
//
// Compared only in a case that has one:
//
//	// live: KIND COUNT [BYTES]       as leak, for what a process that was cut short still owned
//	// held: KIND COUNT [BYTES]       the line that created the object
//	// unbalanced: KIND COUNT         the retain that was never released
//	// cause: KIND COUNT [BYTES]      the line is a cause's place
//	// growth: KIND | none
//	// lost: KIND | none              the scan found some of this line's leaked objects lost
//	// last-use: KIND | none          the line was the last to use a leak's objects
//	// in-call: CALL | none           the process ended inside this line's call
//	// note: TYPE                     a note blames the line; notes of other types are ignored
//
// For the whole case:
//
//	// status: N | nonzero            23 by default
//	// verdict: VERDICT               by default, what the status and the findings imply
//	// says: PATTERN                  the text report matches this regular expression; may be repeated
//	// opens: PATTERN                 its first three lines do
//	// never: PATTERN                 it does not
//	// modes: run                     "run preload" by default
//	// sudden: yes                    it runs no exit handlers, so preload mode asks `cltrace report`
//	// library: linked | plugin       the file is also built with -DLIBRARY, as libcase.so
//	// opencl: not linked
//	// flags: COMPILER FLAGS
//	// variables: NAME=VALUE...       for the traced runs
//	// leaks: unchecked               the driver may crash at any point, so leaks and output are not compared
//
// Standard output must equal that of the untraced program.
package cases

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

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
					o := trace(t, harness.Mode(mode), program, a.settings)
					if o.Out != untraced && a.settings["leaks"] != "unchecked" {
						t.Errorf("standard output is %q, and untraced %q", o.Out, untraced)
					}
					check(t, a, o)
					if t.Failed() {
						t.Log(o.Out, o.text)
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

// outcome is what came of one traced run.
type outcome struct {
	harness.Result
	text      string     // the text report, after whatever the program wrote to standard error
	documents []document // one, or under bare LD_PRELOAD one for each process
}

func trace(t *testing.T, mode harness.Mode, program string, settings map[string]string) outcome {
	folder := t.TempDir()
	words := append(strings.Fields(settings["variables"]), "CLTRACE_JSON="+filepath.Join(folder, "%p.json"))
	traces := filepath.Join(folder, "traces")
	if mode == harness.ByPreload {
		words = append(words, "CLTRACE_TRACE_DIR="+traces)
	}
	o := outcome{Result: harness.Run(t, mode.Words(append(words, program)...)...)}
	if mode == harness.ByPreload && settings["sudden"] != "" {
		harness.AwaitFollowers(t, traces)
		file := filepath.Join(folder, "later.json")
		later := harness.Run(t, append(words, harness.CLI(), "report", "--json", file, traces)...)
		o.text, o.documents = later.Out+later.Err, []document{readDocument(t, file)}
		if verdict := o.documents[0].Verdict; verdict != map[int]string{23: "findings", 24: "unknown"}[later.Status] {
			t.Errorf("`cltrace report` gave status %d and the verdict %s", later.Status, verdict)
		}
		return o
	}
	o.text = o.Err
	for _, path := range glob(t, filepath.Join(folder, "*.json")) {
		o.documents = append(o.documents, readDocument(t, path))
	}
	return o
}

func check(t *testing.T, a *answer, o outcome) {
	if want := a.settings["status"]; strconv.Itoa(o.Status) != want && (want != "nonzero" || o.Status == 0) {
		t.Errorf("status %d, want %s", o.Status, want)
	}
	for _, d := range o.documents {
		if want := a.verdicts(d); !slices.Contains(want, d.Verdict) {
			t.Errorf("verdict %s, want %s", d.Verdict, strings.Join(want, " or "))
		}
		for _, process := range d.Processes {
			if !process.Complete {
				t.Error("a trace is incomplete")
			}
		}
	}
	if got := a.observe(o.documents); !maps.Equal(got, a.figures) {
		t.Errorf("the report has\n%s\nwant\n%s", list(got), list(a.figures))
	}
	for _, p := range a.phrases {
		part := wholeReport
		if p.word == "opens" {
			part = reportOpening
		}
		if p.pattern.MatchString(part.FindString(o.text)) != (p.word != "never") {
			t.Errorf("the text report goes against `%s: %s`", p.word, p.pattern)
		}
	}
}

// The report starts at the first line that starts with cltrace's name.
var (
	wholeReport   = regexp.MustCompile(`(?ms)^cltrace.*`)
	reportOpening = regexp.MustCompile(`(?m)^cltrace.*(\n.*){0,2}`)
)

// verdicts returns those that a report of the case may have.
func (a *answer) verdicts(d document) []string {
	switch status := a.settings["status"]; {
	case a.settings["verdict"] != "":
		return []string{a.settings["verdict"]}
	case status == "0":
		return []string{"clean"}
	case status == "24":
		return []string{"unknown"}
	case len(d.Errors) > 0 || slices.ContainsFunc(d.Leaks, func(leak item) bool { return !leak.Live }):
		return []string{"findings"}
	case status == "23": // a process with no finding, in a run that has some
		return []string{"clean"}
	}
	return []string{"clean", "unknown"} // the program failed by itself, and may have been cut short
}

func list(figures map[figure]uint64) string {
	var lines []string
	for f, number := range figures {
		lines = append(lines, fmt.Sprintf("  %s at %s: %s %d", f.class, f.line, f.what, number))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
