package baseline

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

// This file has examples of how much one leak is allowed, and of what --gen-baseline writes for it.

var testWord = regexp.MustCompile(`^(@?)([^=]*)(?:=(\d+)(?:/(\d+))?(!?))?$`)

// runOf reads a run in which only the line of careless leaks. A "|" starts a further process.
//
//	a  a=2  a=2/64  a=2!   test a leaks nothing; 2 objects; 2 with 64 bytes in all; 2 that a later test uses
//	=2  @a=2               2 are made outside any test; in a scope of cltrace.h
//	./other                the process's program, if not ./app
//	(tidy) (hidden) (gaps) the line ran and its objects were released; a rule hides the leak; tracing had gaps
func runOf(text string) *report.Report {
	r, f := &report.Report{}, &report.Finding{Kind: "buffer", Stack: stackOf(careless, "main"), TidyFrames: 1}
	isTidy := false
	for i, process := range strings.Split(text, "|") {
		p, all := report.Process{Command: []string{"./app"}}, report.Share{Process: i}
		for _, w := range words(process) {
			switch m := testWord.FindStringSubmatch(w); {
			case w == "(tidy)":
				isTidy = true
			case w == "(hidden)":
				f.Hidden = true
			case w == "(gaps)":
				r.Doubts = []string{"tracing had gaps"}
			case strings.HasPrefix(w, "./"):
				p.Command = []string{w}
			default:
				share := report.TestShare{Process: i, Test: m[2], Reused: uint64(len(m[5]))}
				share.Count, _ = strconv.ParseUint(m[3], 10, 64)
				share.Bytes, _ = strconv.ParseUint(m[4], 10, 64)
				all.Add(share.Count, share.Bytes)
				if m[1] == "" && share.Test != "" {
					p.Tests = append(p.Tests, share.Test)
				}
				if share.Count > 0 && share.Test != "" {
					f.Tests = append(f.Tests, share)
					f.Scopes = append(f.Scopes, report.NameCount{Name: share.Test, Count: share.Count})
				}
			}
		}
		r.Processes, f.Shares = append(r.Processes, p), append(f.Shares, all)
		f.Add(all.Count, all.Bytes)
	}
	if f.Count > 0 {
		r.Leaks = []*report.Finding{f}
	}
	if f.Count > 0 || isTidy {
		r.Sites = func() []report.Site { return []report.Site{{Kind: f.Kind, Stack: f.Stack}} }
	}
	return reporttest.Placed(r)
}

// fileWith is the file of three tests, with one entry, for that line. A ";" parts the entry's fields.
func fileWith(fields string) string {
	return fmt.Sprintf(`cltrace_baseline: 2
tests_run: 3
known:
  - finding: leak
    kind: buffer
    file: app.c
    frames: [make | clCreateBuffer();, lose | make();]
    %s
`, strings.ReplaceAll(fields, "; ", "\n    "))
}

// outcomeOf is "fails" with the tests that are blamed, or else "fixed", "shrunk" or "passes".
func outcomeOf(b *Baseline, r *report.Report) string {
	switch tests := blamed(b, r); {
	case tests != "":
		return strings.TrimSuffix("fails "+tests, " ?")
	case len(r.Fixed) > 0:
		return "fixed"
	case len(r.Leaks) > 0 && r.Leaks[0].Baseline == report.Shrunk:
		return "shrunk"
	}
	return "passes"
}

func TestWhatAnEntryAllows(t *testing.T) {
	const (
		oneTest   = "tests: {a: 1}"
		twoTests  = "tests: {a: 1, b: 1}"
		singleton = "each_process: 1 (64 bytes); tests: {a: 1 (64 bytes)}"
		cache     = "each_process: up to 1 (64 bytes); tests: {a: 1 (64 bytes)}"
	)
	for _, c := range []struct{ name, entry, run, want string }{
		{"a test of a shard leaves its part to another", twoTests, "a c=1", "passes"},
		{"a shard leaks less", "tests: {a: 2, b: 1}", "a=1", "shrunk"},
		{"a whole run leaks less outside its tests", "allow: 2; tests: {a: 1}", "=1 a=1 b c", "shrunk"},
		{"a shard may have left out the code that does", "allow: 2; tests: {a: 1}", "=1 a=1", "passes"},
		{"so that is not fixed in a shard", "allow: 2; tests: {a: 1}", "a", "passes"},
		{"an entry with no tests shrinks in any run", "allow: 2", "a=1", "shrunk"},
		{"a run with no tests is no shard", twoTests, "=2", "passes"},

		{"another test makes what only one made", oneTest, "b=1", "passes"},
		{"but no more of it", oneTest, "b=2", "fails b"},
		{"the same test makes it larger", "tests: {a: 1 (64 bytes)}", "a=1/128", "fails a"},
		{"it is made outside the tests of a shard", oneTest, "=1 b", "fails"},
		{"another test makes what two made", twoTests, "c=2", "fails c"},

		{"a singleton takes its size from its first caller", singleton, "b=1/128 | c=1/256", "passes"},
		{"but not from the test that made it before", singleton, "a=1/128 b c", "fails a"},
		{"nor if no test is known to make it", "each_process: 1 (64 bytes)", "a=1/128 b c", "fails a"},
		{"a singleton is made twice", singleton, "b=2/128", "fails b"},
		{"each process has its bytes", "each_process: 1 (128 bytes); tests: {a: 1 (64 bytes)}", "a=1/128", "passes"},
		{"a run fits neither by test nor by process", "each_process: 1; tests: {a: 2}", "a=2 | b=1 | c=1", "fails b c"},
		{"only the worker that has too many is blamed", "each_process: 1", "a=1 | b=1 | c=2", "fails c"},
		{"a cache is larger", cache, "b=1/128", "fails b"},
		{"a cache has no share in what a test may leak", cache, "b=2/128", "fails b"},
		{"a shard may not need a cache", cache, "a", "passes"},

		{"another parameter instead of one that did not run", "tests: {'a[1]': 1, b: 1}", "a[2]=1", "passes"},
		{"another parameter of a singleton's test",
			"each_process: 1; tests: {'a[1]': 1, b: 1}", "a[2]=1 b=1", "fails a[2]"},
		{"a scope with another parameter too", "tests: {'a[1]': 1, b: 1}", "@a[2]=1 @a[1]=1 c", "fails a[2]"},
		{"a parameter that ran is not the one that is renamed",
			"tests: {'a[1]': 1, 'a[2]': 2}", "a[1] a[3]=3", "passes"},

		{"its line is tidy, but its test did not run", oneTest, "b (tidy)", "passes"},
		{"a rule hides it", oneTest, "a=5 (hidden)", "passes"},
		{"tracing had gaps", oneTest, "a b c (gaps)", "passes"},
	} {
		reporttest.Expect(t, c.name, outcomeOf(opened(t, fileWith(c.entry)), runOf(c.run)), c.want)
	}
}

func TestOnlyWhatAWorkerHasTooManyCountsAgainstABudget(t *testing.T) {
	r := runOf("a=1 | b=1 | c=2")
	opened(t, fileWith("each_process: 1")).Compare(r)
	reporttest.Expect(t, "allowed", r.Leaks[0].Allowed.Count, 3)
}

func TestALeakThatIsSetAsideUsesNoAllowance(t *testing.T) {
	r := runOf("a=5")
	r.Leaks[0].SetAside = true
	opened(t, fileWith("tests: {a: 1}")).Compare(r)
	reporttest.Expect(t, "state", r.Leaks[0].Baseline, "")
}

func TestWhatARunAllowsALaterOne(t *testing.T) {
	for _, c := range []struct {
		name      string
		written   string // the runs that wrote the file, one after another
		run, want string
	}{
		{"the same command leaks nothing", "=1", "", "fixed"},
		{"another command leaks nothing", "=1", "./other", "passes"},
		{"another command runs the line, and releases", "=1", "./other (tidy)", "fixed"},
		{"the same command has no leak in its scope", "@a=1", "", "fixed"},
		{"the command of a file that another added nothing to", "=1, ./other", "", "fixed"},
		{"but not one of two that leak", "=1, ./other =1", "", "passes"},
		{"nor if another leaks more at the same line", "@a=1, ./other @b=2", "", "passes"},
		{"scopes of another command stay", "@a=1 @b=1, ./other @a=1", "@a=1 @b=1", "passes"},
		{"the second of two programs has more ranks",
			"=1, ./other =1", "./other =1 | ./other =1 | ./other =1", "passes"},
		{"one of more ranks leaks more", "=2", "=2 | =2 | =3", "fails"},
	} {
		content := ""
		for run := range strings.SplitSeq(c.written, ",") {
			content = fileAfter(t, content, runOf(run))
		}
		reporttest.Expect(t, c.name, outcomeOf(opened(t, content), runOf(c.run)), c.want)
	}
}

func TestWhatIsWritten(t *testing.T) {
	for _, c := range []struct {
		name, before string // the entry, if there is a file
		run, after   string
	}{
		{"a later test uses one object", "", "a=1! b c", "each_process: 1; tests: {a: 1}"},
		{"later tests use some of several", "", "a=2! b=1 c", "each_process: up to 2; tests: {b: 1}"},
		{"some are made outside the tests", "", "=2 a=1 b c", "each_process: up to 2; tests: {a: 1}"},
		{"every worker makes as many", "", "a=2 | b=2 c", "each_process: 2; programs: [app]; tests: {a: 2, b: 2}"},
		{"and another program none",
			"", "a=1 | b=1 | ./other c", "each_process: 1; programs: [app]; tests: {a: 1, b: 1}"},
		{"and their parent runs no test", "", "| a=1 | b=1 c", "each_process: 1; programs: [app]; tests: {a: 1, b: 1}"},
		{"workers make different numbers", "", "a=1 | b=2 c", "tests: {a: 1, b: 2}"},
		{"two tests of a worker leak", "", "a=1 b=1 | c=2", "tests: {a: 1, b: 1, c: 2}"},

		{"a shard leaks less", "tests: {a: 2, b: 2}", "a=1", "tests: {a: 1, b: 2}"},
		{"a shard's test is fixed", "tests: {a: 2, b: 2}", "a", "tests: {b: 2}"},
		{"a shard does not need a singleton", "each_process: 1; tests: {a: 1, b: 1}", "a",
			"each_process: 1; tests: {a: 1, b: 1}"},
		{"a shard's program is the first to be named",
			"allow: 2", "=2 a", "allow: 2; each_process: 2; programs: [app]"},
		{"a shard that names no program", "allow: 1; each_process: 1; programs: [app]; tests: {b: 1}", "a=3",
			"allow: 1; each_process: 1; programs: [app]; tests: {a: 3, b: 1}"},
		{"a shard that fits changes no singleton", "each_process: 1; programs: [app]; tests: {b: 1}", "a=1 c",
			"each_process: 1; programs: [app]; tests: {b: 1}"},
		{"a run with gaps lowers nothing", "tests: {a: 2, b: 2}", "a=1 b c (gaps)", "tests: {a: 2, b: 2}"},
		{"and drops nothing", "tests: {a: 2}", "a b c (gaps)", "tests: {a: 2}"},
		{"nor does a rule that hides the leak", "tests: {a: 2}", "a=1 b c (hidden)", "tests: {a: 2}"},
		{"not in a shard either", "tests: {a: 2, b: 2}", "a=1 (hidden)", "tests: {a: 2, b: 2}"},
		{"a shard finds a cache", "tests: {a: 1}", "b=2! c", "each_process: up to 2; tests: {a: 1}"},
		{"a shard leaks beside a cache", "each_process: up to 2", "a=3", "each_process: up to 2; tests: {a: 3}"},
		{"a shard's workers each make one", "tests: {a: 1}", "b=1 | c=1",
			"each_process: 1; programs: [app]; tests: {a: 1, b: 1, c: 1}"},
		{"a singleton stays one for all programs", "each_process: 1; tests: {a: 1}", "b=2 | c=2",
			"each_process: 2; tests: {a: 1, b: 2, c: 2}"},

		{"a cache stays one, though no test was seen to use it", "each_process: up to 3; tests: {a: 1}", "a=1 b=2 c",
			"each_process: up to 3; tests: {a: 1}"},
		{"or only one object of it", "each_process: up to 3", "a=1! b c", "each_process: up to 1"},
		{"a singleton turns out to be a cache", "each_process: 1", "a=2! b c", "each_process: up to 2"},
		{"a singleton grows", "each_process: 1 (8 bytes)", "a=1/64! b c",
			"each_process: 1 (64 bytes); tests: {a: 1 (64 bytes)}"},
		{"two workers only seemed to have a singleton", "each_process: 1; programs: [app]; tests: {a: 1, b: 1}",
			"a=1 b=1 c", "tests: {a: 1, b: 1}"},
	} {
		before := ""
		if c.before != "" {
			before = fileWith(c.before)
		}
		got, want := opened(t, fileAfter(t, before, runOf(c.run))), opened(t, fileWith(c.after))
		reporttest.Expect(t, c.name, allowances(got), allowances(want))
	}
}

func allowances(b *Baseline) (text string) {
	for _, e := range b.entries {
		text += fmt.Sprintf("%+v", e.allowance)
	}
	return cmp.Or(text, "no entry")
}

func TestWhatTheFileSaysOfItsRuns(t *testing.T) {
	for written, want := range map[string]work{
		"a=1 b=1 c, a=1":        {Tests: 3},
		"a=1 b c, a=1":          {Tests: 3},
		"a=1 b, c=1 d":          {Tests: 3}, // b leaks nothing, so the file does not know it from d
		"@a=1 @b=1, ./other":    {},
		"a=1 b, a=1 (gaps)":     {Tests: 2, Incomplete: true},
		"a=1 b (gaps), a=1":     {Tests: 2, Incomplete: true},
		"a=1 b (gaps), a=1 b":   {Tests: 2},
		"a=1 b c, a=1 b (gaps)": {Tests: 3, Incomplete: true},
	} {
		content := ""
		for run := range strings.SplitSeq(written, ",") {
			content = fileAfter(t, content, runOf(run))
		}
		b := opened(t, content)
		reporttest.Expect(t, written, work{Tests: b.Tests, Incomplete: b.Incomplete}, want)
	}
}

func TestAReportAsABaseline(t *testing.T) {
	for _, c := range []struct {
		name               string
		hasCauses, byStack bool
		want               string
	}{
		{"by cause, each worker may have the singleton", true, false, "passes"},
		{"by stack, the run may have as many as before", true, true, "fails b"},
		{"and so it is with a report that has no causes", false, false, "fails b"},
	} {
		old, r := runOf("a=1! b"), runOf("a=1 | b=1")
		if r.Listing.ByStack = c.byStack; c.hasCauses {
			old.Causes = []*report.Cause{}
		}
		reporttest.Expect(t, c.name, outcomeOf(Of(old), r), c.want)
	}
	b := Of(runOf("=1"))
	b.SameWork = true
	reporttest.Expect(t, "diff takes another command for the same work", outcomeOf(b, runOf("./other")), "fixed")
}

func TestASnapshotOfARunningProcessHasNoGaps(t *testing.T) {
	for _, c := range []struct {
		process report.Process
		want    bool
	}{
		{report.Process{Complete: true, End: report.Running}, false},
		{report.Process{End: report.Running}, true},
		{report.Process{Complete: true, End: report.Exited}, true},
	} {
		r := &report.Report{Verdict: report.Unknown, Doubts: []string{"one"}, Processes: []report.Process{c.process}}
		reporttest.Expect(t, fmt.Sprint(c.process.End, c.process.Complete), Of(r).Incomplete, c.want)
	}
	fleet := &report.Report{Verdict: report.Unknown, Doubts: words("running killed"), Processes: []report.Process{
		{Complete: true, End: report.Running}, {Complete: true, CutShort: true},
	}}
	reporttest.Expect(t, "beside a worker that was killed", Of(fleet).Incomplete, false)
}

func TestAFailureSaysThatTheRunIsTakenForAShard(t *testing.T) {
	b := stored(t, suite{"a": {careless}, "old": {careless}, "tidy": nil}.runAll())
	for tests, want := range map[string]bool{"a renamed": true, "a renamed old": false} {
		r := suite{"a": {careless}, "renamed": {careless}, "old": {careless}}.run(words(tests))
		expectBlamed(t, tests, b, r, "renamed")
		reporttest.Expect(t, tests, strings.Contains(r.Notes[0].Message, "taken for a shard"), want)
	}
}
