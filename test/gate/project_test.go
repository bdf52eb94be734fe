// Package gate_test proves the gate and the output formats on real programs, in each way of reaching them.
package gate_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cltrace/internal/options"
	"cltrace/report"
	"cltrace/test/harness"
	"cltrace/test/schemas"
)

// way is how the gate is reached.
type way string

const (
	byRun     way = "run"
	byReport  way = "report"
	byPreload way = "preload"
)

// project is a user's checkout, with src/app.c built as ./app.
type project struct {
	*testing.T
	way    way
	folder string
}

// eachWay runs a test in a fresh project for each way.
func eachWay(t *testing.T, source string, test func(p *project)) {
	t.Parallel()
	for _, w := range []way{byRun, byReport, byPreload} {
		t.Run(string(w), func(t *testing.T) {
			t.Parallel()
			test(newProject(t, w, source))
		})
	}
}

func newProject(t *testing.T, w way, source string) *project {
	p := &project{t, w, filepath.Join(t.TempDir(), "checkout")}
	p.check(os.MkdirAll(p.path(".git"), 0o700))
	text, err := os.ReadFile(filepath.Join("testdata", source))
	p.check(err)
	p.write("src/app.c", string(text))
	p.build("-O0")
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.folder, name) }

func (p *project) read(name string) string {
	p.Helper()
	return harness.Read(p, p.path(name))
}

func (p *project) write(name, text string) {
	p.Helper()
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o700))
	p.check(os.WriteFile(p.path(name), []byte(text), 0o600))
}

func (p *project) edit(old, replacement string) {
	p.Helper()
	source := p.read("src/app.c")
	p.contains("the source", source, old)
	p.write("src/app.c", strings.Replace(source, old, replacement, 1))
}

// lineOf returns the number of the first line of the source that has some text.
func (p *project) lineOf(text string) int {
	p.Helper()
	return harness.LineOf(p, p.path("src/app.c"), text)
}

func (p *project) build(flags ...string) {
	p.Helper()
	harness.CompileTo(p, p.path("app"), p.path("src/app.c"), append(flags, "-lOpenCL")...)
}

func (p *project) run(words ...string) harness.Result {
	p.Helper()
	cmd := harness.Command(p, words...)
	cmd.Dir = p.folder
	return harness.Wait(p, cmd)
}

// attempt puts ./app through the gate. Flags are written as --name=value.
func (p *project) attempt(flags []string, arguments ...string) harness.Result {
	p.Helper()
	app := append([]string{"./app"}, arguments...)
	switch p.way {
	case byRun:
		return p.run(slices.Concat([]string{harness.CLI(), "run"}, flags, []string{"--"}, app)...)
	case byReport:
		traces := p.TempDir()
		traced := p.run(append([]string{"LD_PRELOAD=" + harness.Library(), "CLTRACE_TRACE_DIR=" + traces}, app...)...)
		p.equal("the traced program's status", traced.Status, 0)
		return p.run(slices.Concat([]string{harness.CLI(), "report"}, flags, []string{traces})...)
	}
	var variables []string
	for _, flag := range flags {
		name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		variables = append(variables, options.Option{Name: name}.Variable()+"="+value)
	}
	return p.run(harness.ByPreload.Words(append(variables, app...)...)...)
}

// outcome is a judged run. Its outputs are in the project's folder, as out.FORMAT, until the next.
type outcome struct {
	*report.Report
	project *project
	result  harness.Result
	text    string
}

var everyFormat = []string{
	"--group-by=stack", "--text=out.text", "--json=out.json", "--sarif=out.sarif",
	"--junit=out.junit", "--html=out.html",
}

// gate is attempt with every output. Flags are separated by spaces.
func (p *project) gate(flags string, arguments ...string) outcome {
	p.Helper()
	return p.collect(p.attempt(slices.Concat(everyFormat, strings.Fields(flags+" --pprof=out.pprof")), arguments...))
}

func (p *project) diff(words string) outcome {
	p.Helper()
	return p.collect(p.run(slices.Concat([]string{harness.CLI(), "diff"}, everyFormat, strings.Fields(words))...))
}

func (p *project) collect(result harness.Result) outcome {
	p.Helper()
	if result.Status != 0 && result.Status != 23 {
		p.Fatalf("status %d\n%s%s", result.Status, result.Out, result.Err)
	}
	p.check(schemas.CheckReport([]byte(p.read("out.json"))))
	p.check(schemas.CheckSARIF([]byte(p.read("out.sarif"))))
	return outcome{harness.ReadReport(p, p.path("out.json")), p, result, p.read("out.text")}
}

// keep saves the latest JSON report under a name.
func (p *project) keep(name string) { p.write(name, p.read("out.json")) }

func (o outcome) passes(why string) outcome {
	o.project.Helper()
	return o.ends(0, report.Clean, "The gate passed: "+why+".")
}

func (o outcome) fails(why string) outcome {
	o.project.Helper()
	return o.ends(23, report.Findings, "The gate failed: "+why+".")
}

func (o outcome) ends(status int, verdict, reason string) outcome {
	o.project.Helper()
	if o.result.Status != status || o.Verdict != verdict ||
		!strings.HasSuffix(o.text, "\ncltrace: "+reason+"\n") && o.text != "cltrace: "+reason+"\n" {
		o.project.Errorf("status %d and verdict %s; want %d, %s and the last line %q\n%s",
			o.result.Status, o.Verdict, status, verdict, reason, o.text)
	}
	return o
}

func (p *project) check(err error) {
	p.Helper()
	harness.Check(p, err)
}

func (p *project) equal(what string, got, want any) {
	p.Helper()
	if !reflect.DeepEqual(got, want) {
		p.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func (p *project) contains(what, text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}
