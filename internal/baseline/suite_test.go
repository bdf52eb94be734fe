package baseline

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

// leak is one leak of a simulated test.
type leak struct {
	functions string // below the test's own, the innermost first. Those of a library start with "lib."
	tidy      int    // how many frames a tidy site shares
	key       string // if set, the process makes the object once and every later test uses it
	unused    bool   // later tests don't even use it
}

type suite map[string][]leak

func stackOf(l leak, test string) (stack report.Stack) {
	functions := append(strings.Fields(l.functions), testFunction(test))
	for i, name := range functions {
		f := &report.Frame{Function: name, File: "/src/app.c", Line: 1, Module: "/src/app", Owner: report.Own}
		if strings.HasPrefix(name, "lib.") {
			f = &report.Frame{Function: name, Module: "/usr/lib/lib.so", Owner: report.Library}
		} else if i > 0 {
			f.Source = functions[i-1] + "();"
		}
		stack = append(stack, f)
	}
	return append(stack, &report.Frame{Function: "run", Owner: report.Runner})
}

// run gives the report of some workers, each with its tests in order.
func (s suite) run(workers ...[]string) *report.Report {
	r := &report.Report{}
	for process, tests := range workers {
		r.Processes = append(r.Processes, report.Process{Tests: tests})
		made := map[string]bool{}
		for i, test := range tests {
			for _, l := range s[test] {
				if l.key != "" && made[l.key] {
					continue
				}
				made[l.key] = true
				share := report.TestShare{Process: process, Test: test, Amount: report.Amount{Count: 1, Bytes: 64}}
				needsIt := func(later string) bool {
					return slices.ContainsFunc(s[later], func(other leak) bool { return other.key == l.key })
				}
				if l.key != "" && !l.unused && slices.ContainsFunc(tests[i+1:], needsIt) {
					share.Reused = 1
				}
				addLeak(r, l, share)
			}
		}
	}
	return reporttest.Placed(r)
}

func addLeak(r *report.Report, l leak, share report.TestShare) {
	fingerprint := l.functions + " " + testFunction(share.Test)
	at := slices.IndexFunc(r.Leaks, func(l *report.Finding) bool { return l.Fingerprint == fingerprint })
	if at < 0 {
		f := &report.Finding{
			Kind: "buffer", Fingerprint: fingerprint, Stack: stackOf(l, share.Test), TidyFrames: l.tidy,
		}
		at, r.Leaks = len(r.Leaks), append(r.Leaks, f)
	}
	f := r.Leaks[at]
	f.Add(share.Count, share.Bytes)
	f.Tests, f.Scopes = append(f.Tests, share), append(f.Scopes, report.NameCount{Name: share.Test, Count: 1})
	if n := len(f.Shares); n == 0 || f.Shares[n-1].Process != share.Process {
		f.Shares = append(f.Shares, report.Share{Process: share.Process})
	}
	f.Shares[len(f.Shares)-1].Add(share.Count, share.Bytes)
}

func (s suite) names() []string { return slices.Sorted(maps.Keys(s)) }

func (s suite) with(test string, more leak) suite {
	changed := maps.Clone(s)
	changed[test] = slices.Concat(s[test], []leak{more})
	return changed
}

// stored gives a report's baseline after a trip through the small file.
func stored(t *testing.T, r *report.Report) *Baseline {
	t.Helper()
	var text bytes.Buffer
	if err := Write(&text, r); err != nil {
		t.Fatal(err)
	}
	b, err := Read(text.Bytes())
	if err != nil {
		t.Fatalf("%v in\n%s", err, &text)
	}
	return b
}

// verdict lists the tests that are blamed, and counts the findings that are fixed.
func verdict(b *Baseline, r *report.Report) (blamed []string, fixed int) {
	gone := b.compareCauses(r, r.Judged(), nil)
	for _, l := range r.Leaks {
		if (l.Baseline == report.New || l.Baseline == report.Grown) && len(l.NewIn) == 0 {
			blamed = append(blamed, "no test")
		}
		for _, scope := range l.NewIn {
			blamed = append(blamed, scope.Name)
		}
	}
	slices.Sort(blamed)
	return slices.Compact(blamed), len(gone)
}

var (
	singleton = leak{functions: "make table", tidy: 1, key: "table", unused: true}
	careless  = leak{functions: "make lose", tidy: 1}
)

func cached(functions string, key int) leak {
	return leak{functions: functions, key: fmt.Sprint(functions[:5], key)}
}

// mixed has each sort of leak that a suite keeps: a singleton, a cache, a library's cache, a helper that
// leaks, a test that does, and a factory of which all callers leak, one of them into a singleton.
var mixed = suite{
	"t.py::a":    {singleton, cached("cache", 1), cached("lib.build lib.gemm", 1)},
	"t.py::b[1]": {singleton, careless, cached("cache", 1), cached("cache", 2)},
	"t.py::b[2]": {careless, cached("cache", 2), cached("lib.build lib.axpy", 1), {functions: "factory"}},
	"t.py::c":    {careless, careless, cached("cache", 3), cached("lib.build lib.axpy", 2)},
	"t.py::d":    {singleton, {functions: "make", tidy: 1}, {functions: "factory pool", key: "pool", unused: true}},
	"t.py::e":    {{functions: "factory"}, {functions: "factory pool", key: "pool", unused: true}},
	"t.py::f":    {cached("cache", 1), cached("lib.build lib.gemm", 1)},
	"t.py::g":    nil,
}

// deal shuffles some of the tests over one to four workers.
func deal(random *rand.Rand, tests []string) [][]string {
	random.Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
	if random.IntN(2) == 0 {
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
		order := mixed.names()
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		b, workers := stored(t, mixed.run(order)), deal(random, mixed.names())
		if blamed, fixed := verdict(b, mixed.run(workers...)); blamed != nil || fixed > 0 {
			t.Fatalf("after %v, %v blames %v and has %d fixed", order, workers, blamed, fixed)
		}
		tests := slices.Concat(workers...)
		victim := tests[random.IntN(len(tests))]
		more := []leak{careless, {functions: "make tidy", tidy: 1}}[random.IntN(2)]
		if blamed, _ := verdict(b, mixed.with(victim, more).run(workers...)); !slices.Equal(blamed, []string{victim}) {
			t.Fatalf("after %v, %v with %v in %s blames %v", order, workers, more, victim, blamed)
		}
	}
}

func TestBaselineWrittenWithWorkers(t *testing.T) {
	s := suite{"a": {singleton, careless}, "b": {singleton, careless}, "c": {singleton}, "d": nil}
	b := stored(t, s.run([]string{"a", "c"}, []string{"b", "d"}))
	for name, c := range map[string]struct {
		r      *report.Report
		blamed []string
	}{
		"one worker":         {s.run([]string{"c", "b", "a", "d"}), nil},
		"three workers":      {s.run([]string{"c"}, []string{"b"}, []string{"a", "d"}), nil},
		"a second singleton": {s.with("d", leak{functions: "make table", tidy: 1}).run(s.names()), []string{"d"}},
	} {
		if blamed, _ := verdict(b, c.r); !slices.Equal(blamed, c.blamed) {
			t.Errorf("%s: blames %v, want %v", name, blamed, c.blamed)
		}
	}
}

func TestOneProcessForEachTest(t *testing.T) {
	s := suite{"a": {singleton, careless}, "b": {singleton, careless}, "c": {singleton}}
	apart := [][]string{{"a"}, {"b"}, {"c"}}
	b := stored(t, s.run(apart...))
	if blamed, _ := verdict(b, s.with("d", singleton).run(append(apart, []string{"d"})...)); blamed != nil {
		t.Errorf("what every test has is blamed on %v", blamed)
	}
	if blamed, _ := verdict(b, s.with("c", careless).run(apart...)); !slices.Equal(blamed, []string{"c"}) {
		t.Errorf("what only some tests have is blamed on %v", blamed)
	}
}

func TestOtherNamesForTheSameTests(t *testing.T) {
	b := stored(t, suite{"t.py::a[cpu]": {careless}, "t.py::b": {careless}, "t.py::c": nil}.run(
		[]string{"t.py::a[cpu]", "t.py::b", "t.py::c"}))
	for name, s := range map[string]suite{
		"renamed":                     {"t.py::a[cpu]": {careless}, "t.py::z": {careless}, "t.py::c": nil},
		"a shard on another device":   {"t.py::a[gpu]": {careless}},
		"a shard from another folder": {"tests/t.py::b": {careless}},
	} {
		if blamed, _ := verdict(b, s.run(s.names())); blamed != nil {
			t.Errorf("%s: blames %v", name, blamed)
		}
	}
}

func TestFixedOnlyIfItsTestsRan(t *testing.T) {
	b := stored(t, suite{"a": {careless}, "b": {careless}, "c": nil}.run([]string{"a", "b", "c"}))
	for tests, want := range map[string]int{"a b": 1, "a c": 0, "c": 0} {
		if _, fixed := verdict(b, suite{}.run(strings.Fields(tests))); fixed != want {
			t.Errorf("after %s, %d are fixed; want %d", tests, fixed, want)
		}
	}
}
