package baseline

import (
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

func growth(function string, count uint64, holders ...string) *report.Finding {
	f := reporttest.Leak(function, count, 0, function)
	for _, path := range holders {
		f.Holders = append(f.Holders, report.Holder{Path: path})
	}
	return f
}

func growing(tests string, findings ...*report.Finding) *report.Report {
	return reporttest.Placed(&report.Report{
		Growth: findings, Causes: []*report.Cause{}, Processes: []report.Process{{Tests: words(tests)}},
	})
}

func TestGrowthIsKnownByItsHolder(t *testing.T) {
	whole := growing("a b", growth("a", 100, "lib.KEPT (list of 100)"), growth("native", 100))
	whole.Dormant = func() []*report.Finding { return growing("", growth("a", 9, "lib.CACHE")).Growth }
	b := stored(t, whole)
	expectBlamed(t, "the same", b, whole, "")
	reporttest.Expect(t, "fixed", len(whole.Fixed), 0)
	expectBlamed(t, "more, from elsewhere", b,
		growing("b a", growth("b", 200, "lib.KEPT (list of 200)"), growth("native", 200)), "")
	subset := growing("b", growth("b", 100, "lib.CACHE"))
	expectBlamed(t, "a subset", b, subset, "")
	reporttest.Expect(t, "fixed in a subset", len(subset.Fixed), 0)
	expectBlamed(t, "a further holder", b, growing("a b", growth("a", 100, "lib.KEPT (list of 90)", "lib.NEW")), "?")
}

func TestGrowthInAReportKeepsItsAmount(t *testing.T) {
	b := Of(growing("a", growth("fill", 100, "lib.KEPT")))
	expectBlamed(t, "as much, in another variable", b, growing("a", growth("fill", 100, "lib.OTHER")), "")
	expectBlamed(t, "more", b, growing("a", growth("fill", 200, "lib.KEPT")), "?")

	onWorkers := growing("a", growth("fill", 150))
	onWorkers.Growth[0].Shares = []report.Share{
		{Process: 0, Amount: report.Amount{Count: 80}}, {Process: 1, Amount: report.Amount{Count: 70}},
	}
	expectBlamed(t, "less in each of two workers", b, onWorkers, "")
}

func TestGrowthWithNoKnownHolderIsKnownByItsPlace(t *testing.T) {
	b := stored(t, growing("a", growth("fill", 100, "")))
	some := growth("fill", 50, "lib.KEPT")
	expectBlamed(t, "a holder is found for some", b, growing("a", some, growth("fill", 50)), "")
	expectBlamed(t, "another place", b, growing("a", growth("fill", 100, ""), growth("other", 100, "")), "?")
}

func TestAShorterRunFixesNoGrowth(t *testing.T) {
	r := withNoTests("./short", leak{functions: "fill", released: true})
	reporttest.Expect(t, "outcome", outcomeOf(stored(t, growing("", growth("fill", 100))), r), "passes")
}

func TestOnlyALeakWithNoLimitExcusesItsGrowth(t *testing.T) {
	s := suite{"a": {libraryLeak, careless}}
	for i, want := range []string{"", "?"} {
		r := s.runAll()
		r.Growth = []*report.Finding{{Kind: "buffer", Stack: r.Leaks[i].Stack, Amount: r.Leaks[i].Amount}}
		expectBlamed(t, s["a"][i].functions, stored(t, s.runAll()), reporttest.Placed(r), want)
	}
}

func TestHowWhatIsFixedIsNamed(t *testing.T) {
	before := reporttest.Mixed()
	before.Growth = append(before.Growth, growth("fill", 100, "lib.KEPT"))
	r := &report.Report{}
	stored(t, reporttest.Placed(before)).Compare(r)
	var got []string
	for _, f := range r.Fixed {
		got = append(got, f.Summary)
	}
	reporttest.Expect(t, "fixed", got, []string{
		"every buffer in work", "every buffer held by lib.KEPT", "2 buffers (100 B) in work",
		"over-release of 1 buffer in work",
	})
}

func TestAShardLeavesACountForGrowthAlone(t *testing.T) {
	content := fileAfter(t, "", growing("a b", growth("fill", 100)))
	content = strings.Replace(content, "    allow: any", "    allow: 100", 1)
	b := opened(t, fileAfter(t, content, growing("b")))
	expectBlamed(t, "more", b, growing("a b", growth("fill", 200)), "?")
}
