package gate_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

const allKnown = "3 leaks are already in the baseline"

func TestAdoption(t *testing.T) {
	eachWay(t, "legacy.c", func(p *project) {
		first := p.gate("").fails("3 leaks")
		p.keep("baseline.json")
		const baseline = "--baseline=baseline.json"
		p.gate(baseline).passes(allKnown)

		p.edit("/* functions */", strings.Repeat("/* a line */\n", 20)+"/* functions */")
		p.edit("need(make_buffer(context, 200));", "cl_mem tables = make_buffer(context, 200);\n    need(tables);")
		p.check(os.Rename(p.folder, p.folder+"-moved"))
		p.folder += "-moved"
		p.build("-O0", "-no-pie")
		moved := p.gate(baseline).passes(allKnown)
		p.equal("fingerprints", fingerprints(moved), fingerprints(first))
		p.keep("baseline.json")
		for _, level := range []string{"-O2", "-Os"} {
			p.build(level)
			p.equal("fixed at "+level, len(p.gate(baseline).passes(allKnown).Fixed), 0)
		}

		p.edit("/* functions */",
			"static void blur(cl_context context) { need(clCreateBuffer(context, 0, 77, NULL, NULL)); }")
		p.edit("/* more calls */", "blur(context);")
		p.build("-O2")
		p.onlyNew(p.gate(baseline), p.lineOf("static void blur"))
		p.keep("today.json")
		p.onlyNew(p.diff("baseline.json today.json"), p.lineOf("static void blur"))
	})
}

// The new call takes over the fingerprint of the old one below it.
func TestSecondCallInOneFunctionIsNew(t *testing.T) {
	eachWay(t, "legacy.c", func(p *project) {
		p.gate("")
		p.keep("baseline.json")
		p.edit("/* more weights */", "need(make_buffer(context, 77));")
		p.build("-O0")
		p.onlyNew(p.gate("--baseline=baseline.json"), p.lineOf("return clCreateBuffer"))
	})
}

func TestBaselineOfAStrippedProgram(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "legacy.c")
	p.build("-O0", "-s")
	p.gate("")
	p.keep("baseline.json")
	p.edit("/* more weights */", "churn(context, 1);")
	p.build("-O0", "-s")
	p.gate("--baseline=baseline.json").passes(allKnown)
	p.edit("/* more calls */", "need(make_buffer(context, 77));")
	p.build("-O0", "-s")
	p.gate("--baseline=baseline.json").fails("1 new leak")
}

func TestBaselineOfCxxSurvivesOptimization(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "legacy.c")
	harness.CompileTo(t, p.path("app"), "testdata/pool.cpp", "-O0", "-lOpenCL")
	p.gate("").fails("3 leaks")
	p.keep("baseline.json")
	harness.CompileTo(t, p.path("app"), "testdata/pool.cpp", "-O3", "-flto", "-lOpenCL")
	p.gate("--baseline=baseline.json").passes(allKnown)
}

func TestGrownShrunkAndFixed(t *testing.T) {
	eachWay(t, "legacy.c", func(p *project) {
		p.gate("")
		p.keep("baseline.json")
		p.edit("layer < 3", "layer < 2")
		p.edit("    signal_ready(context);", "    (void)signal_ready;")
		p.build("-O0")
		better := p.gate("--baseline=baseline.json").passes("2 leaks are already in the baseline")
		p.contains("the text", better.text, "[shrunk from 3 buffers",
			"fixed since the baseline:\n  src/app.c:21: ")

		p.edit("layer < 2", "layer < 5")
		p.build("-O0")
		p.contains("the text", p.gate("--baseline=baseline.json").fails("1 grown leak").text, "[grown from 3 buffers")
		p.gate("--baseline=baseline.json --max-leaked-objects=2").passes("1 leak is already in the baseline; " +
			"1 leak is within the budget (2 of 2 objects)")
	})
}

func fingerprints(o outcome) (all []string) {
	for _, leak := range o.Leaks {
		all = append(all, leak.Fingerprint)
	}
	return all
}

// onlyNew checks that in every format the leak of 77 bytes, made at a line, is new and fails, and that no other does.
func (p *project) onlyNew(o outcome, line int) {
	p.Helper()
	o.fails("1 new leak")
	added := slices.DeleteFunc(slices.Clone(o.Leaks), func(l *report.Finding) bool {
		return l.Baseline == report.Same && !l.Fails
	})
	if len(o.Leaks) != 4 || len(o.Fixed) != 0 || len(added) != 1 || added[0].Bytes != 77 ||
		added[0].Baseline != report.New || !added[0].Fails {
		p.Fatalf("the JSON does not have one new leak beside three old ones:\n%s", o.text)
	}
	leak := added[0]

	p.equal("marks in the text", strings.Count(o.text, "[new]"), 1)
	p.contains("the text", o.text, fmt.Sprintf("\nsrc/app.c:%d: error: ", line), "1 buffer (77 B) [new]\n",
		"known from the baseline:")

	var states []string
	results := p.sarifResults()
	for _, result := range results {
		states = append(states, *result.BaselineState+" "+result.Level)
	}
	p.equal("SARIF states", states, []string{"new error", "unchanged note", "unchanged note", "unchanged note"})
	p.equal("SARIF place", sarifPlace(results[0]), fmt.Sprintf("src/app.c:%d", line))
	p.equal("SARIF fingerprint", results[0].PartialFingerprints["cltrace/v1"], leak.Fingerprint)

	var messages []string
	for _, c := range p.junitFailures() {
		messages = append(messages, c.Failure.Message)
	}
	p.equal("JUnit failures", messages, []string{"new leak: 1 buffer (77 B)"})

	marked := slices.DeleteFunc(p.htmlFindings(), func(f htmlFinding) bool {
		return f.Baseline == report.Same && !f.Fails
	})
	p.equal("HTML", marked, []htmlFinding{{leak.Summary, report.New, leak.Fingerprint, true}})
}
