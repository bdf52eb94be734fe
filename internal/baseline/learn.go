package baseline

import (
	"maps"
	"path/filepath"
	"slices"

	"cltrace/report"
)

// learner makes the entries that allow the findings of a run.
type learner struct {
	r *report.Report
	// mayLiftLimits is set for the YAML file, in which people see what has no limit, and can change it.
	mayLiftLimits bool
}

func (l learner) entries(seen []*sighting) []*entry {
	// What a library keeps for all its callers is made under whichever test comes first, so its entry must not have
	// that test's frames.
	isCache, libraryKey := map[string]bool{}, func(s *sighting) string { return s.kind + keyOf(s.inLibrary()) }
	for _, s := range seen {
		if s.inLibrary() != nil && isAnyReused(s.shares) {
			isCache[libraryKey(s)] = true
		}
	}
	byKey := map[string]*entry{}
	add := func(e *entry) {
		if other := byKey[e.key()]; other == nil || e.calledFrom < other.calledFrom { // the same in any order
			byKey[e.key()] = e
		}
	}
	for _, s := range seen {
		if variables := s.holders(); variables != nil && l.mayLiftLimits {
			for _, variable := range variables {
				add(&entry{class: s.class, holder: variable, calledFrom: entryAt(s).placeText()})
			}
			continue
		}
		e := entryAt(s)
		switch inLibrary := s.inLibrary(); {
		case inLibrary == nil:
		// A singleton needs no more than a count, which holds whatever the line of its first caller looks like.
		case l.mayLiftLimits && s.isLibraryFault() && (!isCache[libraryKey(s)] || s.kind == "program" || s.isRetain):
			e = libraryEntry(s, unlimitedInLibrary)
		case isCache[libraryKey(s)] || slices.Contains([]string{"context", "queue", "program"}, s.kind) && !s.isRetain:
			e = libraryEntry(s, counted)
		}
		add(e)
	}
	entries := sorted(byKey)
	// Findings are counted where a comparison will count them, so that a run always passes its own baseline.
	members, _ := match(entries, seen)
	for e, its := range members {
		l.allow(e, its)
		e.remember(its)
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return members[e] == nil })
}

// entriesByStack has an entry for each whole stack, which allows the run as many objects as it had, and no more.
func entriesByStack(seen []*sighting) []*entry {
	byKey := map[string]*entry{}
	for _, s := range seen {
		e := entryAt(s)
		e.frames = s.steps
		if byKey[e.key()] == nil {
			byKey[e.key()] = e
		}
		e = byKey[e.key()]
		e.anyTest = e.anyTest.plus(amount(s.finding.Amount))
		e.remember([]*sighting{s})
	}
	return sorted(byKey)
}

func sorted(byKey map[string]*entry) (entries []*entry) {
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		entries = append(entries, byKey[key])
	}
	return entries
}

// entryAt makes an entry for a sighting's place, which allows nothing yet.
func entryAt(s *sighting) *entry {
	frames := s.toPlace()
	return &entry{
		class: s.class, frames: frames, place: max(len(frames)-1, 0), file: fileName(s.blame.Place().File),
		tests: map[string]amount{},
	}
}

// libraryEntry makes an entry that has none of the user's frames.
func libraryEntry(s *sighting, limit limit) *entry {
	e := entryAt(s)
	if len(e.frames) > len(s.inLibrary()) {
		e.calledFrom = e.placeText()
	}
	e.frames, e.file, e.limit = s.inLibrary(), "", limit
	e.place = max(len(e.frames)-1, 0)
	return e
}

func (e *entry) placeText() string {
	if len(e.frames) == 0 {
		return ""
	}
	return e.frames[e.place].String()
}

func fileName(path string) string {
	if path == "" {
		return ""
	}
	return asInJSON(filepath.Base(path))
}

func (e *entry) remember(seen []*sighting) {
	for _, s := range seen {
		if s.isFirst {
			e.findings = append(e.findings, s.finding)
		}
	}
}

// allow gives an entry the least allowance under which the same work passes in any order, and on any workers.
func (l learner) allow(e *entry, seen []*sighting) {
	shares, isInLibrary := allShares(seen), len(e.frames) <= len(seen[0].inLibrary())
	processes := byProcess(shares)
	var most amount // in any one process
	isMadeOnce := true
	for _, its := range processes {
		most = most.atLeast(sum(its))
		isMadeOnce = isMadeOnce && !slices.ContainsFunc(its, func(s share) bool { return s.test != its[0].test })
	}
	hasTests := slices.ContainsFunc(shares, func(s share) bool { return s.test != "" })

	switch {
	case e.limit != counted:
	case e.rule == report.ClassGrowth && l.mayLiftLimits:
		e.limit = unlimited // its level depends on which tests run, and for how long
	case e.rule == report.ClassGrowth:
		e.anyTest, e.eachProcess, e.isCache = sum(shares), most, true
	case !hasTests: // more ranks or workers of the same programs
		e.anyTest, e.eachProcess, e.programs = sum(shares), most, programsOf(shares)
	case isAnyReused(shares) && most.Count == 1: // a singleton
		e.count(shares)
		e.eachProcess = most
	case isAnyReused(shares) && isInLibrary: // a library's cache, whose parts need not all be used again
		e.eachProcess, e.isCache = sum(shares), true
	case isMadeOnce && l.isInEveryProcess(processes): // a singleton that each test, or each worker, made once
		e.count(shares)
		e.eachProcess, e.programs = most, programsOf(shares)
	default:
		// What a later test used, or what was made outside the tests, another test or worker may come to make.
		for _, s := range shares {
			if s.isReused || s.test == "" {
				e.eachProcess, e.isCache = e.eachProcess.plus(s.amount), true
			} else {
				e.count([]share{s})
			}
		}
	}
}

// count allows each test its own shares.
func (e *entry) count(shares []share) {
	for _, s := range shares {
		if s.test == "" {
			e.anyTest = e.anyTest.plus(s.amount)
		} else {
			e.tests[s.test] = e.tests[s.test].plus(s.amount)
		}
	}
}

// isInEveryProcess reports whether several processes have as many objects each, and no other process of the same
// programs ran a test.
func (l learner) isInEveryProcess(processes map[int][]share) bool {
	counts, programs := map[uint64]bool{}, map[string]bool{}
	for _, its := range processes {
		counts[sum(its).Count], programs[its[0].program] = true, true
	}
	for i, p := range l.r.Processes {
		if processes[i] == nil && len(p.Tests) > 0 && programs[programOf(l.r, i)] {
			return false
		}
	}
	return len(processes) > len(programs) && len(counts) == 1
}

func isAnyReused(shares []share) bool {
	return slices.ContainsFunc(shares, func(s share) bool { return s.isReused })
}

func programsOf(shares []share) (programs []string) {
	for _, s := range shares {
		programs = append(programs, s.program)
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}
