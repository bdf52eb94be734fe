package baseline

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/report"
)

// mostBranches limits the entries of one cause, which may be reached along thousands of stacks.
const mostBranches = 8

// learn makes a baseline that tolerates the findings of a report.
func learn(r *report.Report) *Baseline {
	b := &Baseline{Incomplete: isPartial(r), Symbols: Namings(r), tests: len(testsRun(r)), commands: hashCommands(r)}
	l := newLearner(r)
	claims := claimsOf(r.Judged())
	cached := l.libraryCaches(claims)

	causes := map[string]*cause{}
	for _, claim := range claims {
		c := &cause{class: claim.class, frames: claim.run(), file: fileOf(claim.view.Blame.Place())}
		if cached[claim] {
			c.frames, c.file = claim.libraryRun(), ""
		}
		if causes[c.key()] == nil {
			causes[c.key()] = c
		}
	}
	for _, key := range slices.Sorted(maps.Keys(causes)) {
		b.causes = append(b.causes, causes[key])
	}
	// Claims are counted where a comparison will count them, so that a run always passes its own baseline.
	for c, members := range match(b.causes, claims) {
		l.fill(c, members, slices.ContainsFunc(members, func(claim *claim) bool { return cached[claim] }))
	}
	b.causes = slices.DeleteFunc(b.causes, func(c *cause) bool { return len(c.entries) == 0 })
	return b
}

// isPartial reports whether a report may lack findings. That of a running process lacks none that it has so far.
func isPartial(r *report.Report) bool {
	running := 0
	for _, process := range r.Processes {
		if process.Complete && process.End == report.Running {
			running++ // and has a doubt that says so
		}
	}
	return len(r.Doubts) > running || running == 0 && r.Verdict == report.Unknown
}

func fileOf(place *report.Frame) string {
	if place.File == "" {
		return ""
	}
	return asInJSON(filepath.Base(place.File))
}

// learner tells what a process makes once from what each test leaks for itself.
type learner struct {
	// isolated is the number of processes with a test, if there are several and each has only one. Otherwise it is 0.
	isolated int
}

func newLearner(r *report.Report) learner {
	var l learner
	for _, p := range r.Processes {
		if len(p.Tests) > 1 {
			return learner{}
		}
		l.isolated += len(p.Tests)
	}
	if l.isolated == 1 {
		return learner{}
	}
	return l
}

// libraryCaches finds what a library keeps for all its callers. The place of that is in whichever test came first.
func (l learner) libraryCaches(claims []*claim) map[*claim]bool {
	groups := map[string][]*claim{}
	for _, c := range claims {
		if run := c.libraryRun(); run != nil {
			key := c.kind + join(names(run))
			groups[key] = append(groups[key], c)
		}
	}
	cached := map[*claim]bool{}
	for _, group := range groups {
		isUsuallyKept := slices.Contains([]string{"context", "queue", "program"}, group[0].kind)
		if reusedIn(group) > 0 || isUsuallyKept && (!hasTests(group) || l.isMadeOnce(group)) {
			for _, c := range group {
				cached[c] = true
			}
		}
	}
	return cached
}

// fill gives a cause its entries.
func (l learner) fill(c *cause, claims []*claim, isLibraryCache bool) {
	branches := []branch{{isReused: true}}
	if !isLibraryCache {
		branches = l.branches(claims, len(c.frames), nil)
	}
	if len(branches) > mostBranches {
		branches = slices.DeleteFunc(branches, func(b branch) bool { return !b.isReused })
	}
	isPerProcess := map[*entry]bool{}
	for _, b := range branches {
		isPerProcess[c.entryVia(b.via)] = true
	}
	for e, members := range c.divide(claims) {
		e.count(members)
		sums, _ := byProcess(members)
		switch {
		case isPerProcess[e] && !l.isMadeOnce(members), isLibraryCache:
			e.eachProcess, e.isCache = e.total, true
			if l.isMadeOnce(members) && hasTests(members) {
				e.eachProcess = largest(sums)
			}
		case isPerProcess[e], !hasTests(members):
			e.eachProcess = largest(sums)
		}
	}
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool { return e.total.isZero() })
	slices.SortFunc(c.entries, func(a, b *entry) int { return slices.Compare(a.via, b.via) })
	for _, claim := range claims {
		if claim.isMain {
			c.findings = append(c.findings, claim.whole)
		}
	}
}

func (e *entry) count(claims []*claim) {
	for _, c := range claims {
		for _, s := range c.shares {
			e.total = e.total.plus(s.amount)
			if s.test != "" {
				e.tests[s.test] = e.tests[s.test].plus(s.amount)
			}
		}
	}
}

func largest(sums map[int]amount) (most amount) {
	for _, sum := range sums {
		most = most.atLeast(sum)
	}
	return most
}

// branch is some callers of a cause through which a singleton or a cache is filled.
type branch struct {
	via      []string
	isReused bool
}

// branches looks outwards from a depth of the claims' stacks, which agree up to there.
func (l learner) branches(claims []*claim, depth int, via []string) []branch {
	if slices.ContainsFunc(claims, func(c *claim) bool { return c.isInPlainTest(depth) }) {
		return nil
	}
	reused := reusedIn(claims)
	if _, total := byProcess(claims); l.maybeSingleton(claims) || reused > total.Count/2 {
		return []branch{{via, reused > 0}}
	}
	var found []branch
	callers, direct := map[string][]*claim{}, []*claim(nil)
	for _, c := range claims {
		if depth < len(c.steps) && !c.isInTest(depth+1) {
			callers[c.steps[depth].name] = append(callers[c.steps[depth].name], c)
		} else {
			direct = append(direct, c)
		}
	}
	if reusedIn(direct) > 0 {
		found = append(found, branch{via, true})
	}
	for name, group := range callers {
		found = append(found, l.branches(group, depth+1, slices.Concat(via, []string{name}))...)
	}
	return found
}

// maybeSingleton is isMadeOnce, unless the same stack has also made objects that were released. Then it is one
// parameter of a test that misses a release.
func (l learner) maybeSingleton(claims []*claim) bool {
	isOftenReleased := func(c *claim) bool { return c.view.Leak != nil && c.view.Leak.Released > 0 }
	return l.isMadeOnce(claims) && (reusedIn(claims) > 0 || !slices.ContainsFunc(claims, isOftenReleased))
}

// isMadeOnce reports whether, in each process, one test made all the objects. With no test, one stack did.
func (l learner) isMadeOnce(claims []*claim) bool {
	makers := map[int]string{}
	for _, c := range claims {
		for _, s := range c.shares {
			maker := s.test
			if maker == "" {
				maker = join(names(c.steps))
			}
			if other, known := makers[s.process]; known && other != maker {
				return false
			}
			makers[s.process] = maker
		}
	}
	// Where each test has a process, those that need a singleton are all known by name. A further one is a change.
	return len(makers) >= l.isolated
}

// isInTest reports whether the test's own function is among the claim's first steps.
func (c *claim) isInTest(depth int) bool {
	test := c.firstTest()
	return test != "" && slices.ContainsFunc(c.steps[:depth], func(s step) bool { return s.isBodyOf(test) })
}

// isInPlainTest is isInTest for a test without parameters, whose function no other test runs.
func (c *claim) isInPlainTest(depth int) bool {
	test := c.firstTest()
	return c.isInTest(depth) && !strings.HasSuffix(test, "]") && !strings.Contains(testFunction(test), "/")
}

func (c *claim) firstTest() string {
	if len(c.shares) == 0 {
		return ""
	}
	return c.shares[0].test
}

func hasTests(claims []*claim) bool {
	return slices.ContainsFunc(claims, func(c *claim) bool { return len(c.view.Tests) > 0 })
}

func reusedIn(claims []*claim) (count uint64) {
	for _, c := range claims {
		for _, s := range c.shares {
			count += s.reused
		}
	}
	return count
}
