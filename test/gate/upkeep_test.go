package gate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// These tests keep a baseline as a team does, while the code changes around it.

const (
	yamlBaseline = "--group-by=cause --baseline=known.yaml"
	writeYAML    = "--group-by=cause --gen-baseline=known.yaml"
)

func TestALibrarysLeakHidesNoneOfYours(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "legacy.c")
	harness.CompileTo(t, p.path("libfilters.so"), "testdata/filters.c", "-O0", "-shared", "-fPIC", "-lOpenCL")
	harness.CompileTo(t, p.path("app"), "testdata/filters_user.c", "-O0", p.path("libfilters.so"), "-lOpenCL")
	const library = " --library-code=libfilters"
	p.gate(writeYAML+library, "a")
	p.contains("the file", p.read("known.yaml"), "- scratch\n", "allow: any inside the library")
	p.gate(yamlBaseline+library, "b", "a", "a2").passes("2 leaks are already in the baseline")
	p.gate(yamlBaseline+library, "a", "m").fails("1 new leak")
	p.gate(yamlBaseline+library, "m").fails("1 new leak")
}

func TestAFailureSaysHowToLiftTheLimit(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "suite.c")
	p.adopt("a")
	text := p.gate(yamlBaseline, "a", "a").fails("1 grown leak").text
	_, where, _ := strings.Cut(strings.Join(strings.Fields(text), " "), "set `allow: any` in the entry at known.yaml:")
	var line int
	_, err := fmt.Sscanf(where, "%d", &line)
	p.check(err)

	lines := strings.SplitAfter(p.read("known.yaml"), "\n")
	p.write("known.yaml", strings.Join(slices.Insert(lines, line, "    allow: any\n"), ""))
	p.gate(writeYAML, "a")
	p.gate(yamlBaseline, "a", "a", "a").passes("3 leaks are already in the baseline")
}

func TestRenamedAndMovedLeaksAreTheSame(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "suite.c")
	p.adopt("a b c")
	p.write("src/app.c", strings.NewReplacer("careless", "sloppy", "test_c", "test_event").Replace(p.read("src/app.c")))
	p.edit("static void need_table(void) {",
		"static cl_mem new_table(size_t size) { return factory(size); }\n\nstatic void need_table(void) {")
	p.edit("table = factory(1000)", "table = new_table(1000)")
	p.build("-O0")
	p.against("a b c", holds("4 leaks are", 0))
	p.gate("--baseline=known.json", "a", "b", "c").passes("5 leaks are already in the baseline") // by stack
}

func TestANewProgramThatLeaksThroughAKnownHelper(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "findings.c")
	const cltrace = `cp app other; "$0" run %s known.yaml -- sh -c '%s; true'`
	status := func(option, commands string) int {
		return p.run("sh", "-c", fmt.Sprintf(cltrace, option, commands), harness.CLI()).Status
	}
	p.equal("written", status("--gen-baseline", "./app event"), 23)
	p.equal("the old program twice", status("--baseline", "./app event; ./app event"), 0)
	p.equal("a new program", status("--baseline", "./app event; ./other event"), 23)
}

func TestWritingAgainLosesNothing(t *testing.T) {
	eachWay(t, "suite.c", func(p *project) {
		p.build("-O0", "-DSCOPES")
		p.gate(writeYAML, "a", "b", "<<")
		whole := p.read("known.yaml")
		p.gate(writeYAML, "b")
		p.gate(yamlBaseline, "a", "b", "<<").passes("4 leaks are already in the baseline")

		p.write("known.yaml", whole)
		result := p.attempt([]string{"--gen-baseline=known.yaml", "--fail-on=none", "--min-launches=1"}, "b")
		p.equal("the status with no verdict", result.Status, 24)
		p.contains("the message", result.Err, "known.yaml is left as it was: the run has no verdict")
		p.equal("the file", p.read("known.yaml"), whole)
	})
}
