package suppress

import (
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

// generated returns the rules written for r, once some others have hidden their findings.
func generated(t *testing.T, earlier []Rule, r *report.Report) []Rule {
	t.Helper()
	mark(earlier, r)
	var text strings.Builder
	if err := WriteRules(&text, r); err != nil {
		t.Fatal(err)
	}
	return rulesOf(t, text.String())
}

func TestGeneratedRulesStandAlone(t *testing.T) {
	again := reporttest.Mixed()
	mark(generated(t, rulesOf(t, "error:work"), reporttest.Mixed()), again)
	reporttest.Expect(t, "left", reporttest.Fingerprints(again), "")
	reporttest.Expect(t, "unused", len(again.UnusedRules), 0)
}

func TestAGeneratedRuleNamesTheCarelessCaller(t *testing.T) {
	r := reporttest.Leaking(reporttest.Leak("a", 1, 1, "factory", "careless", "main"))
	r.Leaks[0].TidyFrames = 1
	text := string(reporttest.Written(t, WriteRules, r))
	reporttest.Expect(t, text, strings.Contains(text, "# leak at app.c:20: 1 buffer"), true)
}

func TestGeneratedRulesAreNarrow(t *testing.T) {
	libc := &report.Frame{Module: "/lib/libc.so.6", Offset: 0x27}
	stripped := func(offset uint64) report.Stack {
		return report.Stack{{Module: "/bin/app", Offset: 0x10}, {Module: "/bin/app", Offset: offset}, libc}
	}
	python := func(name string) report.Stack {
		return report.Stack{
			{Module: "/lib/_cl.so", Offset: 1}, {Module: "/bin/python3", Interpreter: true},
			{Function: name, File: "a.py", Line: 3, Language: "python"},
		}
	}
	for _, c := range []struct {
		known, other report.Stack
		rule         string
	}{
		{
			reporttest.Stack("factory", "load", "main", "_start"), reporttest.Stack("factory", "draw", "main"),
			"buffer:^clCreateBuffer$ <- ^factory$ <- ^load$ <- ^main$",
		},
		{stripped(0x20), stripped(0x200), "buffer:^clCreateBuffer$ <- ^app+0x10$ <- ^app+0x20$"},
		{python("train"), python("train_more"), "buffer:^clCreateBuffer$ <- *_cl.so$ <- ^train$"},
	} {
		r := reporttest.Leaking(reporttest.Leak("a", 1, 1), reporttest.Leak("b", 1, 1))
		r.Leaks[0].Stack, r.Leaks[1].Stack = c.known, c.other
		rules := generated(t, nil, reporttest.Leaking(r.Leaks[0]))
		mark(rules, r)
		reporttest.Expect(t, "rule", rules[0].text, c.rule)
		reporttest.Expect(t, c.rule+": left", reporttest.Fingerprints(r), "b")
	}
}

func FuzzGeneratedRules(f *testing.F) {
	for _, name := range []string{
		"", "f(char*)::{lambda()#1}", "Outer$Inner$", "^x", "a <- b", "a #b", "x\nleak:*", "\xff\x00\ufeff", " ",
		strings.Repeat("é", 300),
	} {
		f.Add(name, "", "/bin/app", 0)
		f.Add("", name, "", 3)
		f.Add("", "", "/lib/"+name, 0)
	}
	f.Fuzz(func(t *testing.T, function, file, module string, line int) {
		odd := func() *report.Report {
			r := reporttest.Leaking(reporttest.Leak("a", 1, 1, "", "main"), reporttest.Leak("b", 1, 1))
			r.Leaks[0].Stack[0] = &report.Frame{Function: function, File: file, Module: module, Line: line}
			r.Leaks[0].Summary = function
			r.Leaks[1].Kind = "event"
			return r
		}
		known, r := odd(), odd()
		known.Leaks = known.Leaks[:1]
		mark(generated(t, nil, known), r)
		reporttest.Expect(t, "left", reporttest.Fingerprints(r), "b")
	})
}
