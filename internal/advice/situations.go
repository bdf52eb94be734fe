package advice

import "cltrace/report"

// situation is something that a run can show, with what to do about it. Advise returns "" if the run did not show it.
// It must say nothing that the finding's fields do not.
type situation struct {
	name   string
	advise func(*subject) string
}

// retained stands in the table for the leaks in which a retain has no release.
const retained = "retained"

// situations has the advice for each type of error, for leaks and for growth. The first row that says something is the
// fix, so the most particular come first. Each row needs a program in test/advice/testdata, which follows it.
var situations = map[string][]situation{
	report.OverRelease: {
		{"two-owners", twoOwners},
		{"release-repeats", releaseRepeats},
		{"released-twice", releasedTwice},
	},
	report.UseAfterRelease: {
		{"release-repeats", releaseRepeats},
		{"owner-ended-early", ownerEndedEarly},
		{"released-early", releasedEarly},
	},
	report.RetainAfterRelease:   {{"retained-too-late", retainedTooLate}},
	report.StrandedUserEvent:    {{"stranded", stranded}},
	report.FreedWhilePending:    {{"pending", pending}},
	report.ReturnedWhilePending: {{"pending", pending}},
	report.ChangedWhilePending:  {{"pending", pending}},
	report.UseAfterFree:         {{"host-memory-freed", hostMemoryFreed}},
	retained: {
		{"released-late", releasedLate},
		{"wrapper-copy", wrapperCopy},
		{"wrapper-retain", wrapperRetain},
		{"library-retain", libraryRetain},
		{"retain", unmatchedRetain},
	},
	report.ClassLeak: {
		{"released-late", releasedLate},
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
		{"kept-contexts", keptContexts},
		{"holder", holder},
		{"growth", growth},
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

// advise finds the row for a finding, and its fix. Live objects have none.
func advise(s *subject) (situation, fix string) {
	rows := situations[s.ClassOrType()]
	switch {
	case s.IsLive():
		rows = nil
	case len(s.Retains()) > 0:
		rows = situations[retained]
	case s.Leak != nil && s.isHoard():
		rows = situations[report.ClassGrowth]
	}
	for _, row := range rows {
		if fix := row.advise(s); fix != "" {
			return row.name, fix + s.setStatusFirst()
		}
	}
	return "", ""
}
