package gate_test

import (
	"os"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// bothBaselines are the flags that compare causes with each kind of file that adopt writes.
var bothBaselines = []string{"--group-by=cause --baseline=known.json", yamlBaseline}

func (p *project) adopt(arguments string) {
	p.Helper()
	p.check(os.RemoveAll(p.path("known.yaml")))
	p.gate(writeYAML, strings.Fields(arguments)...)
	p.keep("known.json")
}

// against checks a run with each kind of baseline.
func (p *project) against(arguments string, check func(outcome)) {
	p.Helper()
	for _, flags := range bothBaselines {
		check(p.gate(flags, strings.Fields(arguments)...))
	}
}

func holds(known string, fixed int) func(outcome) {
	return func(o outcome) {
		o.project.Helper()
		o.project.equal("fixed", len(o.passes(known+" already in the baseline").Fixed), fixed)
	}
}

func breaks(why string) func(outcome) {
	return func(o outcome) { o.project.Helper(); o.fails(why) }
}

func TestOrderAndShards(t *testing.T) {
	eachWay(t, "suite.c", func(p *project) {
		p.adopt("a b c")
		p.against("c b a", holds("4 leaks are", 0))
		p.against("c", holds("2 leaks are", 0))
		p.against("b a c a", breaks("1 grown leak"))
	})
}

func TestWorkersHaveTheirOwnSingletons(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "suite.c")
	for _, workers := range []string{"a b c", "a + b c"} {
		p.adopt(workers)
		p.against("b + c + a", holds("4 leaks are", 0))
		p.against("c b a", holds("4 leaks are", 0))
		p.against("b + c + a a", breaks("1 grown leak"))
	}
}

// Test c uses the context of test a, and nothing uses the table.
func TestAScopeThatUsesAnObjectProvesASingleton(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "suite.c")
	p.build("-O0", "-DSCOPES")
	p.adopt("a b c")
	p.against("a b + c", holds("4 leaks are", 0))
	p.against("a + b", func(o outcome) {
		p.contains("the text", o.fails("1 grown leak").text, "2 buffers (2.0 KiB)", "set `each_process`")
	})
}

func TestSingletonTakesItsSizeFromItsFirstCaller(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "singletons.c")
	p.adopt("use[1] use[2]")
	p.against("use[2] use[1]", holds("1 leak is", 0))
}

func TestAbsentWorkersSingletonExcusesNoLeak(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "singletons.c")
	p.adopt("use[1] + use[2]")
	p.against("use[2] use[1]", holds("1 leak is", 0))
	p.against("use[1] use[-1]", breaks("1 grown leak"))
}

func TestOneParameterThatLeaksIsNoSingleton(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "singletons.c")
	p.adopt("own[0] own[1] own[2]")
	p.against("own[1] + own[2] own[0]", holds("1 leak is", 0))
	p.against("own[0] + own[9]", breaks("1 grown leak"))
}

func TestCallersOfAFactory(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "suite.c")
	p.adopt("a b c")
	p.edit("need(factory(10));", "cl_mem lost = factory(10);\n need(lost);")
	p.edit("/* more in c */", "ok(clReleaseEvent(ready));")
	p.build("-O0")
	p.against("c b a", holds("3 leaks are", 1))

	// The factory's totals stay as they were, but another caller has the leak.
	p.edit("need(lost);", "clReleaseMemObject(lost);")
	p.edit("ok(clReleaseMemObject(scratch));", "need(scratch);")
	p.build("-O0")
	p.against("a b c", breaks("1 new leak"))
}

func TestAnotherLineInTheSameFunctionIsNew(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "suite.c")
	p.adopt("a b c")
	p.edit("need(factory(10));", "need(factory(5));\n need(factory(10));")
	p.build("-O0")
	p.against("a b c", func(o outcome) {
		p.contains("the text", o.fails("1 new leak").text, "2 buffers (10 B)")
		labels := map[string]int{}
		for _, cause := range o.Causes {
			labels[cause.Baseline]++
		}
		p.equal("the causes", labels, map[string]int{report.New: 1, report.Same: 4})
	})
	p.gate(bothBaselines[1]+" --max-leaked-objects=2", "a", "b", "c").passes(
		"4 leaks are already in the baseline; 1 leak is within the budget (2 of 2 objects)")
}

func TestCausesSurviveOptimization(t *testing.T) {
	t.Parallel()
	for _, source := range []string{"legacy.c", "pool.cpp"} {
		p := newProject(t, byRun, "legacy.c")
		for _, levels := range [][2]string{{"-O0", "-O2"}, {"-O2", "-O0"}} {
			harness.CompileTo(t, p.path("app"), "testdata/"+source, levels[0], "-lOpenCL")
			p.adopt("")
			harness.CompileTo(t, p.path("app"), "testdata/"+source, levels[1], "-lOpenCL")
			p.against("", func(o outcome) {
				p.contains(source+levels[1], o.Reason, "passed", "already in the baseline")
				p.equal("fixed", len(o.Fixed), 0)
			})
		}
	}
}

func TestScopesOfTheHeader(t *testing.T) {
	eachWay(t, "suite.c", func(p *project) {
		p.build("-O0", "-DSCOPES")
		o := p.gate(writeYAML, "a-1", "b-2", "b-3")
		p.keep("known.json")
		for _, format := range []string{"text", "sarif", "junit", "html"} {
			p.contains(format, p.read("out."+format), "1 in a-1", "1 in b-2", "1 in b-3")
		}
		p.equal("JUnit's tests", p.failedTests(), []string{"a-1", "b-2", "b-3"})
		p.equal("JSON", scopesOf(o.Report), map[string]uint64{"a-1": 3, "b-2": 1, "b-3": 1})

		p.edit("/* more in b */", "static int calls;\n if (++calls == 2) careless();")
		p.build("-O0", "-DSCOPES")
		p.against("b-2 a-1 b-3", func(o outcome) {
			p.contains("the text", o.fails("1 grown leak").text, "beyond the baseline: 1 in b-3\n",
				"[grown from 3 buffers")
			p.equal("JUnit's tests", p.failedTests(), []string{"b-3"})
		})
	})
}

// scopesOf counts a report's leaked objects by their scopes.
func scopesOf(r *report.Report) map[string]uint64 {
	counts := map[string]uint64{}
	for _, leak := range r.Leaks {
		for _, scope := range leak.Scopes {
			counts[scope.Name] += scope.Count
		}
	}
	return counts
}

// The files were written by the first release, for `suite a b c` at -O0.
func TestReleasedFilesKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "suite.c")
	p.check(os.CopyFS(p.path("released"), os.DirFS("testdata/released")))
	const baseline, rules = "--group-by=cause --baseline=released/baseline.json", "--suppressions=released/rules.supp"
	p.gate(baseline, "a", "b", "c").passes("4 leaks are already in the baseline")
	p.gate(baseline, "b", "a", "c").passes("4 leaks are already in the baseline")
	p.gate(baseline, "a", "b", "c", "b").fails("1 grown leak")
	p.equal("unused", len(p.gate(rules, "a", "b", "c").passes("5 findings are suppressed").UnusedRules), 0)
	p.gate(rules, "b", "a", "c").fails("2 leaks")
}

// The files were written by the second release, for `suite a-1 b-2 b-3 c-4` with -DSCOPES.
func TestBaselinesOfTheSecondRelease(t *testing.T) {
	t.Parallel()
	p := newProject(t, byRun, "suite.c")
	p.build("-O0", "-DSCOPES")
	for _, ending := range []string{".json", ".yaml"} {
		p.write("known"+ending, harness.Read(t, "testdata/released/scopes"+ending))
	}
	p.against("c-4 b-3 b-2 a-1", holds("4 leaks are", 0))
	p.against("b-3", holds("2 leaks are", 0))
	p.against("a-1 b-2 b-3 c-4 b-3", breaks("1 grown leak"))
}
