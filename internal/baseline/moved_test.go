package baseline

import (
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

func TestEdits(t *testing.T) {
	const line = "clCreateBuffer(context, 64);"
	old := leak{functions: "load", line: line}
	fixed := leak{functions: "load", line: "cl_mem kept = " + line, released: true}
	b := stored(t, suite{"a": {old}, "z": nil}.runAll())
	for _, c := range []struct {
		name   string
		leaks  []leak
		blamed string
	}{
		{"the line is edited", []leak{{functions: "load", line: "need(" + line + ")"}}, ""},
		{"the function is renamed", []leak{{functions: "load_all", line: line}}, ""},
		{"the line moves into a helper", []leak{{functions: "load_one load", line: line}}, ""},
		{"and is rewritten", []leak{{functions: "load_one load", line: "return clCreateBuffer(c, size);"}}, ""},
		{"and its caller is renamed", []leak{{functions: "load_one load_all", line: "return clCreateBuffer(c, size);"}}, ""},
		{"it leaks more after the move", []leak{{functions: "load_all", line: line},
			{functions: "load_all", line: line}}, "a"},
		{"it is copied", []leak{old, {functions: "save", line: line}}, "a"},
		{"it is fixed, and copied", []leak{fixed, {functions: "save", line: line}}, "a"},
		{"it is fixed, and a helper leaks", []leak{fixed, {functions: "helper load"}}, "a"},
		{"it is fixed, and the next line leaks",
			[]leak{{functions: "load", line: line, released: true}, {functions: "load"}}, "a"},
		{"its function makes other things now",
			[]leak{{functions: "load", kind: "event", released: true}, {functions: "save", line: line}}, "a"},
		{"another kind leaks", []leak{{functions: "load_all", line: line, kind: "image"}}, "a"},
	} {
		expectBlamed(t, c.name, b, suite{"a": c.leaks, "z": nil}.runAll(), c.blamed)
	}
	expectBlamed(t, "the same line in a shard without the old test", b,
		suite{"z": {{functions: "save", line: line}}}.runAll(), "z")
}

func TestTwoEqualLinesAreRenamedAtOnce(t *testing.T) {
	b := stored(t, suite{"a": {{functions: "load"}, {functions: "save"}}}.runAll())
	expectBlamed(t, "renamed", b, suite{"a": {{functions: "read"}, {functions: "write"}}}.runAll(), "")
}

// When a function has another name and another line, only the size of its objects tells that it is the old one.
func TestALeakThatIsRewrittenAsItMoves(t *testing.T) {
	run := func(tests string, l leak, bytes uint64) *report.Report {
		r := suite{words(tests)[0]: {l}}.run(words(tests))
		f := r.Leaks[0]
		f.Bytes, f.Tests[0].Bytes, f.Shares[0].Bytes = bytes, bytes, bytes
		return r
	}
	old, renamed := leak{functions: "load"}, leak{functions: "read", line: "rewritten();"}
	inHelper := leak{functions: "helper load", line: "rewritten();"}
	for _, c := range []struct {
		name        string
		before, now *report.Report
		want        string
	}{
		{"as large", run("a z", old, 64), run("a z", renamed, 64), "passes"},
		{"in a shard with its test", run("a z", old, 64), run("a", renamed, 64), "passes"},
		{"of another size", run("a z", old, 64), run("a z", renamed, 32), "fails a"},
		{"with no size", run("a z", old, 0), run("a z", renamed, 0), "fails a"},
		{"with no size, below its old function", run("a z", old, 0), run("a z", inHelper, 0), "passes"},
	} {
		reporttest.Expect(t, c.name, outcomeOf(stored(t, c.before), c.now), c.want)
	}

	content := fileAfter(t, "", run("a", old, 0))
	noText := opened(t, strings.Replace(content, " | clCreateBuffer();", "", 1))
	expectBlamed(t, "with neither size nor text", noText, run("a", renamed, 0), "")
	moreSymbols := opened(t, strings.Replace(fileAfter(t, "", run("a", old, 64)), "app: lines", "app: names", 1))
	r := run("a", renamed, 64)
	moreSymbols.Compare(r)
	reporttest.Expect(t, "undecided with other symbols", r.Leaks[0].Undecided != "", true)
	noLimit := opened(t, strings.Replace(content, "    tests:", "    allow: any\n    tests:", 1))
	expectBlamed(t, "into an entry with no limit", noLimit, run("a", inHelper, 0), "a")
}

func TestEachTestHasItsOwnSize(t *testing.T) {
	run := func(l leak, bytesInB uint64) *report.Report {
		r := suite{"a": {l}, "b": {l}}.runAll()
		f := r.Leaks[1]
		f.Bytes, f.Tests[0].Bytes, f.Shares[0].Bytes = bytesInB, bytesInB, bytesInB
		return r
	}
	b, rewritten := stored(t, run(leak{functions: "load"}, 256)), leak{functions: "read", line: "rewritten();"}
	expectBlamed(t, "as large", b, run(rewritten, 256), "")
	expectBlamed(t, "of another size", b, run(rewritten, 128), "b")
}

// That changes the text of its caller's line too. Events have no size to go by.
func TestAHelperIsRenamed(t *testing.T) {
	run := func(functions, line string) *report.Report {
		r := suite{"a": {{functions: functions, line: line, kind: "event", tidy: 1}}}.runAll()
		r.Leaks[0].Bytes, r.Leaks[0].Tests[0].Bytes, r.Leaks[0].Shares[0].Bytes = 0, 0, 0
		return r
	}
	b := stored(t, run("mark flush", "clEnqueueMarker();"))
	expectBlamed(t, "with its caller", b, run("marker drain", "clEnqueueMarker();"), "")
	expectBlamed(t, "another helper", b, run("copy drain", "clEnqueueCopyBuffer();"), "a")
}

func TestASingletonMovesAndAShardWithoutItsFirstTestMakesIt(t *testing.T) {
	table := func(function string) []leak { return []leak{{functions: function, key: "table"}} }
	b := stored(t, suite{"a": table("old::table"), "b": table("old::table")}.runAll())
	expectBlamed(t, "moved", b, suite{"b": table("moved::table")}.runAll(), "")
	expectBlamed(t, "another function", b, suite{"b": table("old::mask")}.runAll(), "b")
}

func TestWritingAgainFollowsARename(t *testing.T) {
	s := suite{"a": {{functions: "load"}}, "b": {{functions: "load"}}}
	renamed := suite{"a": {{functions: "read"}}, "b": {{functions: "read"}}}
	b := opened(t, fileAfter(t, fileAfter(t, "", s.runAll()), renamed.run(words("a"))))
	reporttest.Expect(t, "the whole suite, after a shard wrote", outcomeOf(b, renamed.runAll()), "passes")

	content := fileAfter(t, "", s.run(words("a")))
	content = strings.Replace(content, "    tests:", "    each_process: 1 (64 bytes)\n    tests:", 1)
	b = opened(t, fileAfter(t, content, renamed.run(words("a"))))
	expectBlamed(t, "what a person called a singleton", b, renamed.run(words("a"), words("b")), "")
}

// At -O2, make ends in a jump and leaves no frame below load. At -O0 it does, and load's stack then starts like that
// of another leak.
func TestAStackGainsOrLosesAFrame(t *testing.T) {
	other, withFrame := leak{functions: "make"}, leak{functions: "make load"}
	without := leak{functions: "load", line: "make();"}
	optimized := suite{"a": {other}, "b": {without}}
	expectBlamed(t, "lost", stored(t, suite{"b": {{functions: "make load", tidy: 1}}}.runAll()),
		suite{"b": {without}}.runAll(), "")
	b := stored(t, optimized.runAll())
	for _, c := range []struct {
		name, blamed string
		s            suite
	}{
		{"gained", "", suite{"a": {other}, "b": {withFrame}}},
		{"and leaks more", "b", suite{"a": {other}, "b": {withFrame, withFrame}}},
		{"another caller leaks instead", "b", suite{"a": {other}, "b": {{functions: "make save"}}}},
		{"in a shard without its test", "a", suite{"a": {other, withFrame}}},
	} {
		expectBlamed(t, c.name, b, c.s.runAll(), c.blamed)
	}
	expectBlamed(t, "a stack that ends early", stored(t, suite{"b": {careless}}.runAll()),
		reporttest.Placed(reporttest.Leaking(&report.Finding{
			Kind: "buffer", Stack: stackOf(careless, "b")[:1], Amount: report.Amount{Count: 1},
		})), "?")
	expectBlamed(t, "another kind", stored(t, suite{"b": {{functions: "make load", tidy: 1}}}.runAll()),
		suite{"b": {{functions: "load", line: "make();", kind: "image"}}}.runAll(), "b")
}

// withNoTests makes a run that of a plain program.
func withNoTests(program string, leaks ...leak) *report.Report {
	r := suite{"main": leaks}.runAll()
	r.Processes = []report.Process{{Command: []string{program}}}
	for _, f := range r.Leaks {
		f.Tests, f.Scopes = nil, nil
	}
	return r
}

func TestEditsSeenByAnotherCommand(t *testing.T) {
	b := stored(t, withNoTests("./app", leak{functions: "load"}))
	for want, l := range map[string]leak{
		"passes": {functions: "read"},
		"fixed":  {functions: "load", line: "kept = clCreateBuffer();", released: true},
	} {
		reporttest.Expect(t, l.functions, outcomeOf(b, withNoTests("./other", l)), want)
	}
}
