package advice

import "cltrace/report"

// situation is something that a run can show, with what to do about it. Advise returns "" if the run did not show it.
// It must say nothing that the finding's fields do not.
type situation struct {
	name   string
	advise func(*subject) string
}

// situations has the advice for each class of finding. The first row that says something is the fix, so the most
// particular come first. Each row needs a program in test/advice/testdata, which follows it.
var situations = map[string][]situation{
	report.ClassError: {
		{"two-owners", twoOwners},
		{"release-repeats", releaseRepeats},
		{"released-twice", releasedTwice},
		{"retained-too-late", retainedTooLate},
		{"owner-ended-early", ownerEndedEarly},
		{"released-early", releasedEarly},
		{"stranded", stranded},
		{"pending", pendingFix},
		{"host-memory-freed", useAfterFreeFix},
	},
	report.ClassLeak: {
		{"released-late", releasedLate},
		{"wrapper-copy", wrapperCopy},
		{"wrapper-retain", wrapperRetain},
		{"library-retain", libraryRetain},
		{"retain", unmatchedRetain},
		{"opencv", openCV},
		{"python-owner", pythonOwner},
		{"sycl-owner", syclOwner},
		{"wrapper-overwritten", wrapperOverwritten},
		{"wrapper", wrapper},
		{"library", library},
		{"unwanted-event", unwantedEvent},
		{"overwritten", overwritten},
		{"release-skipped", releaseSkipped},
		{"mapping", mapping},
		{"beside-siblings", besideSiblings},
		{"block", block},
		{"unused-event", unusedEvent},
		{"constructor", constructor},
		{"after-last-use", afterLastUse},
		{"when-done", whenDone},
	},
	report.ClassGrowth: {
		{"kept-contexts", keeperFix},
		{"holder", holderFix},
		{"growth", growthFix},
	},
}

// Situations names every row of the table.
func Situations() (names []string) {
	for _, rows := range situations {
		for _, row := range rows {
			names = append(names, row.name)
		}
	}
	return names
}

// advise fills in a finding's situation and fix. Live objects have none.
func advise(s *subject) {
	s.Situation, s.Fix = "", ""
	class := s.Class
	switch {
	case s.Leak != nil && s.Live:
		return
	case s.Leak != nil && len(s.Unbalanced) == 0 && isHoard(s.report, s.Finding):
		class = report.ClassGrowth
	}
	for _, row := range situations[class] {
		if s.Fix = row.advise(s); s.Fix != "" {
			s.Situation = row.name
			return
		}
	}
}
