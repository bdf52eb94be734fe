package baseline

import (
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
	isLibraryCache, libraryKey := map[string]bool{}, func(s *sighting) string { return s.kind + keyOf(s.inLibrary()) }
	for _, s := range seen {
		if isAnyReused(s.shares) {
			isLibraryCache[libraryKey(s)] = true
		}
	}
	byKey := map[string]*entry{}
	for _, s := range seen {
		for _, e := range l.entriesFor(s, isLibraryCache[libraryKey(s)]) {
			// The choice of a caller must not depend on the order of the tests.
			if other := byKey[e.key()]; other == nil || e.calledFrom.String() < other.calledFrom.String() {
				byKey[e.key()] = e
			}
		}
	}
	entries := sorted(byKey)
	// Findings are counted where a comparison will count them, so that a run always passes its own baseline.
	members, _ := match(entries, seen)
	for e, its := range members {
		if e.limit == counted {
			e.allowance = l.allowanceFor(e, its)
		}
		e.remember(its...)
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return members[e] == nil })
}

// entriesFor says by what a sighting is known: by its holders, by its frames inside a library, or else by its place.
func (l learner) entriesFor(s *sighting, isLibraryCache bool) (entries []*entry) {
	e, inLibrary := entryAt(s), s.inLibrary()
	if variables := s.holders(); variables != nil && l.mayLiftLimits {
		for _, variable := range variables {
			entries = append(entries, &entry{class: s.class, holder: variable, calledFrom: e.place})
		}
		return entries
	}
	ofLibrary := &entry{class: s.class, frames: inLibrary, place: outermost(inLibrary)}
	if len(e.frames) > len(inLibrary) {
		ofLibrary.calledFrom = e.place
	}
	switch {
	case inLibrary == nil:
	// A cache needs no more than a count, which holds whatever the line of its first caller looks like.
	case l.mayLiftLimits && s.isLibraryFault() && (!isLibraryCache || s.kind == "program" || s.isRetain):
		e, ofLibrary.limit = ofLibrary, unlimitedInLibrary
	// What a library keeps for all its callers is made under whichever test comes first.
	case isLibraryCache || slices.Contains([]string{"context", "queue", "program"}, s.kind) && !s.isRetain:
		e = ofLibrary
	}
	return []*entry{e}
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
		e.anyTest = e.anyTest.plus(s.size)
		e.remember(s)
	}
	return sorted(byKey)
}

func (e *entry) remember(seen ...*sighting) {
	for _, s := range seen {
		if s.isFirst {
			e.findings = append(e.findings, s.finding)
		}
	}
}

// allowanceFor is the least under which the work that an entry's sightings came from passes in any order, and on any
// workers.
func (l learner) allowanceFor(e *entry, seen []*sighting) allowance {
	shares := allShares(seen)
	var most amount // in any one process
	for _, its := range byProcess(shares) {
		most = most.atLeast(sum(its))
	}
	a := allowance{tests: map[string]amount{}}
	for _, s := range shares {
		if s.test == "" {
			a.anyTest = a.anyTest.plus(s.amount)
		} else {
			a.tests[s.test] = a.tests[s.test].plus(s.amount)
		}
	}

	switch isReused := isAnyReused(shares); {
	case e.rule == report.ClassGrowth && l.mayLiftLimits:
		return allowance{limit: unlimited} // its level depends on which tests run, and for how long
	case e.rule == report.ClassGrowth:
		return allowance{anyTest: sum(shares), eachProcess: most, isCache: true}
	case isReused && most.Count == 1: // a singleton
		a.eachProcess = most
	case isReused && len(e.frames) <= len(seen[0].inLibrary()): // a library's cache, of which a test uses only parts
		return allowance{eachProcess: sum(shares), isCache: true}
	case len(a.tests) == 0, l.isOncePerProcess(shares): // there may be more ranks or workers of the same programs
		a.eachProcess, a.programs = most, programsOf(shares)
	default:
		// What a later test used, or what was made outside the tests, another test or worker may come to make.
		a = allowance{tests: map[string]amount{}}
		for _, s := range shares {
			if s.isReused || s.test == "" {
				a.eachProcess, a.isCache = a.eachProcess.plus(s.amount), true
			} else {
				a.tests[s.test] = a.tests[s.test].plus(s.amount)
			}
		}
	}
	return a
}

// isOncePerProcess reports whether several processes made as many objects each, in one test each, and no other
// process of the same programs ran a test.
func (l learner) isOncePerProcess(shares []share) bool {
	processes, programs, counts := byProcess(shares), programsOf(shares), map[uint64]bool{}
	for _, its := range processes {
		if slices.ContainsFunc(its, func(s share) bool { return s.test != its[0].test }) {
			return false
		}
		counts[sum(its).Count] = true
	}
	for i, p := range l.r.Processes {
		if processes[i] == nil && len(p.Tests) > 0 && slices.Contains(programs, programOf(l.r, i)) {
			return false
		}
	}
	return len(processes) > len(programs) && len(counts) == 1
}

func isAnyReused(shares []share) bool {
	return slices.ContainsFunc(shares, func(s share) bool { return s.isReused })
}

func programsOf(shares []share) (programs []text) {
	for _, s := range shares {
		programs = append(programs, s.program)
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}
