package suppress

import (
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

func rulesOf(t *testing.T, text string) []Rule {
	t.Helper()
	rules, err := Parse("test.supp", text)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func mark(rules []Rule, r *report.Report) { Mark(rules, reporttest.Placed(r)) }

func TestWhatRulesHide(t *testing.T) {
	for text, left := range map[string]string{
		"leak:ork": "bc", "leak:^ork": "abc", "leak:WORK": "abc", "leak:/src/*.c$": "bc", "leak:^/src/app$": "bc",
		"leak:clCreateBuffer": "bc", "buffer:main": "bc", "event:main": "abc", "error:work": "ac", "growth:work": "ab",
		"over-release:work": "ac", "retain-after-release:work": "abc", "leak:work # on purpose": "bc",
		"leak:app.c:10": "bc", "leak:app.c:1": "abc", "leak:10": "abc",
		"leak:clCreateBuffer <- work <- main": "bc", "leak:main <- work": "abc", "leak:clCreateBuffer <- main": "abc",
	} {
		r := reporttest.Mixed()
		mark(rulesOf(t, text), r)
		reporttest.Expect(t, text, reporttest.Fingerprints(r), left)
	}
}

func TestRulesOnUnbalancedRetains(t *testing.T) {
	for _, c := range []struct {
		rules      string
		references uint64
		left       string
	}{
		{"leak:cache\nleak:pool", 2, ""},
		{"leak:cache", 2, "a"},
		{"leak:cache\nleak:pool", 3, "a"}, // the creation's reference is owed too
	} {
		r := reporttest.Leaking(reporttest.Leak("a", 1, 8, "main"))
		r.Leaks[0].References = c.references
		r.Leaks[0].Unbalanced = []report.Reference{
			{Count: 1, Stack: reporttest.Stack("cache")}, {Count: 1, Stack: reporttest.Stack("pool")},
		}
		mark(rulesOf(t, c.rules), r)
		reporttest.Expect(t, c.rules, reporttest.Fingerprints(r), c.left)
		reporttest.Expect(t, c.rules+": all rules used", len(r.UnusedRules) == 0, c.left == "")
	}
}

func TestSuppressionAccountsAndHeld(t *testing.T) {
	r := reporttest.Leaking(reporttest.Holding(reporttest.Holding(reporttest.Leak("a", 2, 10, "known"), 0, 5), 1, 60),
		reporttest.Holding(reporttest.Leak("b", 1, 1, "other"), 1, 4))
	r.Unconfirmed = []*report.Finding{reporttest.Leak("c", 1, 7, "known")}
	r.Held = []*report.Held{reporttest.Held(5), reporttest.Held(64)}
	mark(rulesOf(t, "leak:nothing\n\nLeak: known"), r)
	reporttest.Expect(t, "held", r.Held, []*report.Held{reporttest.Held(4)})
	reporttest.Expect(t, "index", r.Leaks[1].Holds[0].Held, 0)
	reporttest.Expect(t, "marked, and not deleted", []bool{r.Leaks[0].Hidden, r.Leaks[1].Hidden}, []bool{true, false})
	reporttest.Expect(t, "suppressed", r.Suppressed, []report.Suppression{{
		Rule: "leak:known", File: "test.supp", Line: 3, Findings: 2, Amount: report.Amount{Count: 3, Bytes: 17},
	}})
	reporttest.Expect(t, "unused", r.UnusedRules, []report.Suppression{{Rule: "leak:nothing", File: "test.supp", Line: 1}})
}

func TestOpenCVRulesKeepAUMat(t *testing.T) {
	rules, err := Load("builtin:opencv")
	if err != nil {
		t.Fatal(err)
	}
	context := reporttest.Leak("a", 1, 0, "cv::ocl::Context::create",
		"cv::ocl::OpenCLExecutionContext::getCurrent", "cv::UMat::create")
	program := reporttest.Leak("b", 1, 0, "cv::ocl::Program::create", "cv::ocl::Context::Impl::getProg")
	context.Kind, program.Kind = "context", "program"
	r := reporttest.Leaking(context, program, reporttest.Leak("c", 1, 64, "cv::UMat::create", "main"))
	mark(rules, r)
	reporttest.Expect(t, "left", reporttest.Fingerprints(r), "c")
}
