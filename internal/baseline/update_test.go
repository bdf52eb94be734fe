package baseline

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

func TestASubsetLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		content, workers := fileAfter(t, "", mixed.runAll()), deal(random, mixed.names())
		b := opened(t, fileAfter(t, content, mixed.run(workers...)))
		if tests := blamed(b, mixed.runAll()); tests != "" || b.Tests != len(mixed) {
			t.Fatalf("after %v, the whole suite blames %q, and counts as %d tests", workers, tests, b.Tests)
		}
	}
}

func TestShardsAddUp(t *testing.T) {
	s := suite{"a": {careless}, "b": {{functions: "load"}}, "c": {careless}, "d": {{functions: "save"}}}
	b := opened(t, fileAfter(t, fileAfter(t, "", s.run(words("a b"))), s.run(words("c d"))))
	expectBlamed(t, "both", b, s.runAll(), "")
	expectBlamed(t, "one more in a shard", b, s.with("a", careless).run(words("a b")), "a")

	// Test a leaks in a fixture, so its entry names no test.
	first := s.run(words("a b"))
	for _, f := range first.Leaks {
		if f.Stack[0].Function == "make" {
			f.Tests, f.Scopes = nil, nil
		}
	}
	b = opened(t, fileAfter(t, fileAfter(t, "", first), suite{}.run(words("c d"))))
	reporttest.Expect(t, "entries after a shard with as many tests", len(b.entries), 2)
}

func TestProgramsAddUp(t *testing.T) {
	content := ""
	for _, program := range words("./load ./save ./load") {
		content = fileAfter(t, content, runWithNoTests(program))
	}
	b := opened(t, content)
	expectBlamed(t, "both, and more ranks", b, runWithNoTests("./load", "./save", "./save"), "")
	expectBlamed(t, "both, renamed", b, runWithNoTests("./read", "./write"), "")
	expectBlamed(t, "three new ones", b, runWithNoTests("./read", "./write", "./copy"), "?")
}

func TestARunPassesTheFileThatItUpdatedAfterATestIsRenamed(t *testing.T) {
	table := leak{functions: "make", key: "table"}
	before := suite{"a": {table}, "b": {table}, "old": {{functions: "make"}, {functions: "make"}}}
	after := suite{"a": before["a"], "b": before["b"], "renamed": before["old"]}
	b := opened(t, fileAfter(t, fileAfter(t, "", before.runAll()), after.runAll()))
	expectBlamed(t, "that run", b, after.runAll(), "")
}

func TestAnOldNameLeavesNothingForANewTest(t *testing.T) {
	before, after := suite{"a": {careless}, "old": {careless}}, suite{"a": {careless}, "renamed": {careless}}
	content := fileAfter(t, fileAfter(t, "", before.runAll()), after.runAll())
	grown := after.with("new", careless)
	expectBlamed(t, "after a rename", opened(t, content), grown.runAll(), "new")
	expectBlamed(t, "and a subset", opened(t, fileAfter(t, content, after.run(words("a")))), grown.runAll(), "new")

	// A run with every test shows the suite's size again.
	whole := after.with("old", careless)
	reporttest.Expect(t, "after a whole run", fileAfter(t, content, whole.runAll()), fileAfter(t, "", whole.runAll()))
}

func TestAnEntryThatNamesNoTestGoesOnlyIfItsCodeRan(t *testing.T) {
	content := fileAfter(t, "", suite{"a": {libraryLeak}}.runAll())
	tidy := leak{functions: "load", released: true}
	for test, want := range map[string]int{"a": 0, "b": 1} {
		b := opened(t, fileAfter(t, content, suite{test: {tidy}}.runAll()))
		reporttest.Expect(t, "entries after test "+test, len(b.entries), want)
	}
}

func TestAWholeRunWritesTheSameAgainAndDropsWhatIsFixed(t *testing.T) {
	content := fileAfter(t, "", mixed.runAll())
	reporttest.Expect(t, "again", fileAfter(t, content, mixed.runAll()), content)

	better := suite{}
	for test, leaks := range mixed {
		better[test] = slices.DeleteFunc(slices.Clone(leaks), func(l leak) bool { return l == careless })
	}
	reporttest.Expect(t, "after a fix", fileAfter(t, content, better.runAll()), fileAfter(t, "", better.runAll()))
}

func TestWhatAPersonWroteStays(t *testing.T) {
	s := suite{"a": {careless}, "b": nil}
	for _, edit := range []string{"allow: any", "each_process: 1 (64 bytes)"} {
		content := strings.Replace(fileAfter(t, "", s.runAll()), "    tests:", "    "+edit+"\n    tests:", 1)
		b := opened(t, fileAfter(t, content, s.runAll()))
		expectBlamed(t, edit, b, s.with("b", careless).run(words("a"), words("b")), "")
	}
	content := strings.Replace(fileAfter(t, "", s.runAll()), "    tests:", "    allow: any\n    tests:", 1)
	renamed := fileAfter(t, content, suite{"a": {{functions: "make drop", tidy: 1}}, "b": nil}.runAll())
	if !strings.Contains(renamed, "- drop | make();\n    allow: any\n") || strings.Contains(renamed, "lose") {
		t.Errorf("after a rename:\n%s", renamed)
	}
	reporttest.Expect(t, "renamed back", fileAfter(t, renamed, s.runAll()), fileAfter(t, content, s.runAll()))
}

func TestACountThatAPersonWroteStays(t *testing.T) {
	for unlimited, run := range map[string]func() *report.Report{
		"allow: any\n":                    func() *report.Report { return growing("a", growth("a", 100, "lib.KEPT")) },
		"allow: any inside the library\n": suite{"a": {libraryLeak}}.runAll,
	} {
		content := strings.Replace(fileAfter(t, "", run()), unlimited, "allow: 500 (64000 bytes)\n", 1)
		if again := fileAfter(t, content, run()); again != content || !strings.Contains(again, "allow: 500") {
			t.Errorf("the file\n%s\nbecame\n%s", content, again)
		}
	}
}

func TestWhatIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known.yaml")
	write := func(content, verdict string) error {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return Write(io.Discard, &report.Report{Verdict: verdict}, path)
	}
	reporttest.Expect(t, "with no verdict", errors.Is(write(sample, report.Unknown), ErrNoVerdict), true)
	reporttest.Expect(t, "an empty file", write("", report.Unknown), nil)
	reporttest.Expect(t, "with a verdict", write(sample, report.Clean), nil)
	reporttest.Expect(t, "no file yet", Write(io.Discard, &report.Report{}, path+".new"), nil)
	if err := Write(io.Discard, &report.Report{}, filepath.Dir(path)); err == nil {
		t.Error("what cannot be read would be replaced")
	}
	if err := write(strings.Replace(sample, "kind:", "kinds:", 1), report.Clean); err == nil {
		t.Error("a baseline with a mistake in it would be replaced")
	}
}

func TestACommandDoesNotFixWhatAnotherAdded(t *testing.T) {
	load, save := leak{functions: "load"}, leak{functions: "save"}
	more := withNoTests("./app", load, save)
	more.Processes[0].Command = words("./app --save")
	b := opened(t, fileAfter(t, fileAfter(t, "", withNoTests("./app", load)), more))
	reporttest.Expect(t, "outcome", outcomeOf(b, withNoTests("./app", load)), "passes")
}

func TestAWholeRunDropsWhatNamesNoTest(t *testing.T) {
	content := fileAfter(t, "", withNoTests("./app", careless))
	reporttest.Expect(t, "entries", len(opened(t, fileAfter(t, content, withNoTests("./app"))).entries), 0)
}

func TestAProcessThatStillRunsHasFixedNothing(t *testing.T) {
	content, r := fileAfter(t, "", withNoTests("./app", careless)), withNoTests("./app")
	r.Processes[0].End, r.Processes[0].Complete, r.Doubts = report.Running, true, words("running")
	reporttest.Expect(t, "entries", len(opened(t, fileAfter(t, content, r)).entries), 1)
}

func TestATestThatCrashedHasFixedNothing(t *testing.T) {
	s := suite{"a": {careless, libraryLeak}, "b": {careless}}
	content := fileAfter(t, "", s.runAll())
	crashed := func(workers ...[]string) *report.Report {
		r := suite{"b": s["b"]}.run(workers...)
		r.Processes[0].Crashed = true
		return r
	}
	r := crashed(words("a"), words("b"))
	reporttest.Expect(t, "outcome", outcomeOf(opened(t, content), r), "passes")
	reporttest.Expect(t, "the file", fileAfter(t, content, r), content)
	if after := fileAfter(t, content, crashed(words("a"), words("a b"))); strings.Contains(after, " a: ") {
		t.Errorf("a death test's child keeps what its parent has fixed:\n%s", after)
	}

	r = withNoTests("./app")
	r.Processes[0].Crashed = true
	content = fileAfter(t, "", withNoTests("./app", careless))
	reporttest.Expect(t, "entries with no tests", len(opened(t, fileAfter(t, content, r)).entries), 1)
}
