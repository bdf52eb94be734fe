package baseline

import (
	"math/rand/v2"
	"slices"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

// mixed has each sort of leak that a suite keeps: a singleton, a cache, a library's cache, a helper that
// leaks, a test that does, and a factory of which all callers leak, one of them into a singleton.
var mixed = suite{
	"t.py::a":    {singleton, cached("cache", 1), cached("lib.build lib.gemm", 1)},
	"t.py::b[1]": {singleton, careless, cached("cache", 1), cached("cache", 2)},
	"t.py::b[2]": {careless, cached("cache", 2), cached("lib.build lib.axpy", 1), {functions: "factory"}},
	"t.py::c":    {careless, careless, cached("cache", 3), cached("lib.build lib.axpy", 2)},
	"t.py::d":    {singleton, {functions: "make", tidy: 1}, {functions: "factory pool", key: "pool"}},
	"t.py::e":    {{functions: "factory"}, {functions: "factory pool", key: "pool"}},
	"t.py::f":    {cached("cache", 1), cached("lib.build lib.gemm", 1)},
	"t.py::g":    nil,
}

func shuffled(random *rand.Rand, tests []string) []string {
	random.Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
	return tests
}

// deal shuffles some of the tests over one to four workers.
func deal(random *rand.Rand, tests []string) [][]string {
	if tests = shuffled(random, tests); random.IntN(2) == 0 {
		tests = tests[:1+random.IntN(len(tests))]
	}
	workers := make([][]string, 1+random.IntN(4))
	for _, test := range tests {
		at := random.IntN(len(workers))
		workers[at] = append(workers[at], test)
	}
	return workers
}

func TestHoldsInAnyOrderAndFailsOneMoreLeak(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		order := shuffled(random, mixed.names())
		b, workers := stored(t, mixed.run(order)), deal(random, mixed.names())
		r := mixed.run(workers...)
		if tests := blamed(b, r); tests != "" || len(r.Fixed) > 0 {
			t.Fatalf("after %v, %v blames %q and has %d fixed", order, workers, tests, len(r.Fixed))
		}
		tests := slices.Concat(workers...)
		victim := tests[random.IntN(len(tests))]
		more := []leak{careless, {functions: "make tidy", tidy: 1}}[random.IntN(2)]
		if tests := blamed(b, mixed.with(victim, more).run(workers...)); tests != victim {
			t.Fatalf("after %v, %v with %v in %s blames %q", order, workers, more, victim, tests)
		}
	}
}

func TestBaselineWrittenWithWorkers(t *testing.T) {
	s := suite{"a": {singleton, careless}, "b": {singleton, careless}, "c": {singleton}, "d": nil}
	b := stored(t, s.run(words("a c"), words("b d")))
	expectBlamed(t, "one worker", b, s.run(words("c b a d")), "")
	expectBlamed(t, "three workers", b, s.run(words("c"), words("b"), words("a d")), "")
	expectBlamed(t, "a second singleton", b, s.with("d", leak{functions: "make table", tidy: 1}).runAll(), "d")
}

func TestOneSightingIsNoProofOfASingleton(t *testing.T) {
	s := suite{"a": {careless}, "b": nil}
	b := stored(t, s.runAll())
	expectBlamed(t, "a second test on another worker", b, s.with("b", careless).run(words("a"), words("b")), "b")

	unused := leak{functions: "make table", tidy: 1, key: "table", unused: true}
	s = suite{"a": {unused}, "b": {unused}}
	b = stored(t, s.runAll())
	expectBlamed(t, "another test comes first", b, s.run(words("b a")), "")
	expectBlamed(t, "that test alone", b, s.run(words("b")), "")
	expectBlamed(t, "both, once each was seen", stored(t, s.run(words("a"), words("b"))), s.run(words("b"), words("a")),
		"")
}

func TestOneProcessForEachTest(t *testing.T) {
	s := suite{"a": {singleton, careless}, "b": {singleton, careless}, "c": {singleton}}
	apart := [][]string{{"a"}, {"b"}, {"c"}}
	b := stored(t, s.run(apart...))
	further := s.with("d", singleton).run(append(apart, words("d"))...)
	expectBlamed(t, "what every test has", b, further, "")
	further.Processes[3].Command = []string{"./other"}
	expectBlamed(t, "the same in another program", b, further, "d")
	expectBlamed(t, "what only some tests have", b, s.with("c", careless).run(apart...), "c")
}

// runWithNoTests gives the report of some commands, each of which leaks one object at the same line.
func runWithNoTests(commands ...string) *report.Report {
	r := reporttest.Leaking(reporttest.Leak("a", 0, 0, "make"))
	for i, command := range commands {
		r.Processes = append(r.Processes, report.Process{Command: words(command)})
		r.Leaks[0].Shares = append(r.Leaks[0].Shares, report.Share{Process: i, Amount: report.Amount{Count: 1}})
		r.Leaks[0].Count++
	}
	return reporttest.Placed(r)
}

func TestProgramsWithNoTests(t *testing.T) {
	b := stored(t, runWithNoTests("python3 old.py"))
	expectBlamed(t, "more ranks", b, runWithNoTests("python3.11 -u ./old.py 1", "/usr/bin/python3 old.py 2"), "")
	expectBlamed(t, "a new script", b, runWithNoTests("python3 old.py", "python3 new.py"), "?")
	expectBlamed(t, "a renamed script", b, runWithNoTests("python3 new.py"), "")
}

func TestOtherNamesForTheSameTests(t *testing.T) {
	b := stored(t, suite{"t.py::a[cpu]": {careless}, "t.py::b": {careless, careless}, "t.py::c": nil}.runAll())
	for name, s := range map[string]suite{
		"renamed":                     {"t.py::a[cpu]": {careless}, "t.py::z": {careless, careless}, "t.py::c": nil},
		"a shard on another device":   {"t.py::a[gpu]": {careless}},
		"a shard from another folder": {"tests/t.py::b": {careless}},
	} {
		expectBlamed(t, name, b, s.runAll(), "")
	}
	expectBlamed(t, "another test in a shard", b, suite{"t.py::c": {careless}}.runAll(), "t.py::c")
}

func TestFixedOnlyIfItsTestsRan(t *testing.T) {
	b := stored(t, suite{"a": {careless}, "b": {careless}, "c": nil}.runAll())
	for tests, want := range map[string]int{"a b": 1, "a c": 0, "c": 0} {
		r := suite{}.run(words(tests))
		b.Compare(r)
		reporttest.Expect(t, "fixed after "+tests, len(r.Fixed), want)
	}
}

func TestEachRetainWithNoReleaseMustBeKnown(t *testing.T) {
	retainedBy := func(isCreationOwed bool, functions ...string) *report.Report {
		f := reporttest.Leak("a", 1, 0, "setup")
		if f.References = uint64(len(functions)); isCreationOwed {
			f.References++
		}
		for _, name := range functions {
			f.Unbalanced = append(f.Unbalanced, report.Reference{Count: 1, Stack: reporttest.Stack(name)})
		}
		return reporttest.Placed(reporttest.Leaking(f))
	}
	b := stored(t, retainedBy(false, "a", "b"))
	expectBlamed(t, "only the second", b, retainedBy(false, "b"), "")
	expectBlamed(t, "a third", b, retainedBy(false, "a", "b", "c"), "?")
	expectBlamed(t, "the creation too", b, retainedBy(true, "a", "b"), "?")
	expectBlamed(t, "only the creation", stored(t, retainedBy(true, "a")), retainedBy(true), "")
}

func TestALeakIsKnownByItsPlaceThoughAVariableHoldsIt(t *testing.T) {
	run := func(s suite) *report.Report {
		r := s.runAll()
		for _, f := range r.Leaks {
			f.Holders = []report.Holder{{Path: "lib.KEPT"}}
		}
		return r
	}
	s := suite{"a": {careless}}
	expectBlamed(t, "another line", stored(t, run(s)), run(s.with("b", leak{functions: "load"})), "b")
}
