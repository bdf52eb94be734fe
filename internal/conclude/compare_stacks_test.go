package conclude

import (
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

func judgeAgainst(t *testing.T, old, current *report.Report) { given{baseline: old}.judge(t, current) }

func TestCompareLinesOfOneFunction(t *testing.T) {
	at := func(fingerprint string, line int, source string, count uint64) *report.Finding {
		l := reporttest.Leak(fingerprint, count, 0, "main")
		l.Stack[0].Line, l.Stack[0].Source = line, source
		return l
	}
	for _, c := range []struct {
		name         string
		old, current *report.Report
		want, fixed  []string
	}{
		{"one added above", reporttest.Leaking(at("h", 10, "a = make()", 1), at("h-2", 20, "b = make()", 5)),
			reporttest.Leaking(at("h", 10, "c = make()", 1), at("h-2", 11, "a=make()", 1), at("h-3", 21, "b = make()", 5)),
			[]string{"new", "same", "same"}, nil},
		{
			"the first fixed", reporttest.Leaking(at("h", 10, "a", 1), at("h-2", 20, "b", 5)),
			reporttest.Leaking(at("h", 10, "b", 5)),
			[]string{"same"}, []string{"h"},
		},
		{
			"equal text", reporttest.Leaking(at("h", 10, "a", 5)),
			reporttest.Leaking(at("h", 11, "a", 1), at("h-2", 12, "a", 5)),
			[]string{"new", "same"}, nil,
		},
		{
			"no text", reporttest.Leaking(at("h", 20, "", 1)), reporttest.Leaking(at("h", 10, "", 2), at("h-2", 20, "", 1)),
			[]string{"new", "same"}, nil,
		},
		{
			"text changed by JSON", reporttest.Leaking(at("h", 10, "\ufffd\ufffd", 1)),
			reporttest.Leaking(at("h", 10, "x", 1), at("h-2", 11, "\xe9\xe9", 1)), []string{"new", "same"}, nil,
		},
		{"fewer but larger", reporttest.Leaking(reporttest.Leak("h", 2, 10)),
			reporttest.Leaking(reporttest.Leak("h", 1, 11)), []string{"grown"}, nil},
	} {
		judgeAgainst(t, c.old, c.current)
		var got, fixed []string
		for _, l := range c.current.Leaks {
			got = append(got, l.Baseline)
			reporttest.Expect(t, c.name+": has old figures", l.Was != nil, l.Baseline != report.New)
		}
		for _, f := range c.current.Fixed {
			fixed = append(fixed, f.Fingerprint)
		}
		reporttest.Expect(t, c.name, got, c.want)
		reporttest.Expect(t, c.name+": fixed", fixed, c.fixed)
	}
}

func TestFixedOnlyWhenKnown(t *testing.T) {
	gone := reporttest.Leaking()
	judgeAgainst(t, reporttest.Mixed(), gone)
	reporttest.Expect(t, "fixed", len(gone.Fixed), 3)

	doubtful := &report.Report{Doubts: []string{"lost"}}
	judgeAgainst(t, reporttest.Mixed(), doubtful)
	reporttest.Expect(t, "fixed despite doubts", len(doubtful.Fixed), 0)

	hidden := reporttest.Mixed()
	given{baseline: reporttest.Mixed(), rules: "leak:work"}.judge(t, hidden)
	reporttest.Expect(t, "fixed by a rule", len(hidden.Fixed), 0)
	judgeAgainst(t, reporttest.Mixed(), hidden)
	reporttest.Expect(t, "fixed by a rule, in a diff", len(hidden.Fixed), 0)
}

func TestUnsureBaselineToleratesOnlyItsFindings(t *testing.T) {
	r := reporttest.Leaking(reporttest.Leak("a", 1, 1))
	given{baseline: &report.Report{Verdict: report.Unknown,
		Unconfirmed: []*report.Finding{reporttest.Leak("a", 1, 1)}}}.judge(t, r)
	reporttest.Expect(t, "verdict", r.Verdict, report.Findings)
	reporttest.Expect(t, "note", len(r.Notes) == 1 && r.Notes[0].Type == "unsure-baseline", true)
}

func TestCompareAcrossTailCalls(t *testing.T) {
	through := func(fingerprint string, calls ...string) *report.Report {
		l := reporttest.Leak(fingerprint, 1, 0, calls...)
		for i, call := range calls {
			l.Stack[i].Function, l.Stack[i].Source, _ = strings.Cut(call, ":")
		}
		return reporttest.Leaking(l)
	}
	whole := []string{"make:return create()", "load:w = make()", "main:load()"}
	for _, c := range []struct {
		name  string
		calls []string
		want  string
	}{
		{"the factory's frame is gone", whole[1:], report.Same},
		{"a frame between is gone", []string{whole[0], whole[2]}, report.Same},
		{"another line of the caller", []string{"load:x = create()", "main:load()"}, report.New},
		{"a renamed caller", []string{whole[0], "save:w = make()", "main:save()"}, report.Same},
		{"no lines to go by", []string{"load", "main"}, report.New},
	} {
		for _, pair := range [][2]*report.Report{
			{through("a", whole...), through("b", c.calls...)}, {through("b", c.calls...), through("a", whole...)},
		} {
			judgeAgainst(t, pair[0], pair[1])
			reporttest.Expect(t, c.name, pair[1].Leaks[0].Baseline, c.want)
		}
	}
}
