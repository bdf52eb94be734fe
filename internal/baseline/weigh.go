package baseline

import (
	"maps"
	"slices"
)

// This file weighs the findings of one entry against what it allows. They pass if they fit when counted test by test,
// or when counted process by process. Both ways are needed: two tests that each leak a buffer, on two workers, look
// just like a singleton, and must still pass when they come to share a worker.

// outcome is how the findings of an entry compare with it.
type outcome struct {
	excess amount
	// suspects are the shares that went beyond their own test's allowance, with what each has too much. They may add
	// up to more than the excess, since one test may use what another has left.
	suspects []suspect
	// shrinkage is the allowance of code that ran and no longer needs it.
	shrinkage amount
}

type suspect struct {
	*sighting
	share
}

func (c coverage) exceeds(e *entry, seen []*sighting) bool { return !c.weigh(e, seen).excess.isZero() }

func (c coverage) weigh(e *entry, seen []*sighting) (o outcome) {
	shares := allShares(seen)
	if e.limit != counted || e.wasMadeByAnotherTest(shares) {
		return o
	}

	// Each share uses its own test's allowance, and then that of any test.
	left, leftToAny, names := maps.Clone(e.tests), e.anyTest, c.namesIn(e, shares)
	var beyondOwn []share
	for _, s := range seen {
		for _, part := range s.shares {
			if name, has := names[part.test]; has {
				part.amount, left[name] = part.beyond(left[name]), left[name].beyond(part.amount)
			}
			beyondOwn = append(beyondOwn, part)
			part.amount, leftToAny = part.beyond(leftToAny), leftToAny.beyond(part.amount)
			if !part.isZero() {
				o.excess, o.suspects = o.excess.plus(part.amount), append(o.suspects, suspect{s, part})
			}
		}
	}

	// What a test did not use, another may. But in a shard, a test that did not run keeps its allowance: otherwise
	// each shard could leak as much as the whole suite.
	var spare amount
	for test, unused := range left {
		if c.didFinish(test) {
			o.shrinkage = o.shrinkage.plus(unused)
		}
		if c.didRun(test) || !c.isShard {
			spare = spare.plus(unused)
		}
	}
	if c.isWhole || len(e.tests) == 0 {
		o.shrinkage = o.shrinkage.plus(leftToAny)
	}
	o.shrinkage = o.shrinkage.beyond(o.excess)

	if e.isSingleton() {
		// If two workers made it and now one does, the leak has not shrunk, and the other's allowance is not spare.
		o.countByProcess(e, shares)
		o.shrinkage = o.shrinkage.atMost(e.eachProcess.beyond(sum(shares)))
		return o
	}
	if e.isCache {
		o.countByProcess(e, beyondOwn)
	}
	o.excess = o.excess.beyond(spare)
	return o
}

// countByProcess counts what each process has beyond eachProcess, and keeps that if it is the smaller excess.
func (o *outcome) countByProcess(e *entry, shares []share) {
	var excess amount
	isExcused := map[int]bool{}
	for process, its := range byProcess(shares) {
		over := sum(its)
		switch {
		case e.programs != nil && !slices.Contains(e.programs, its[0].program):
		case !e.isCache && over.Count == e.eachProcess.Count && e.hasNoneOfTheTests(its):
			over = amount{} // a singleton may take its size from its first caller
		case e.isCache || over.Count >= e.eachProcess.Count:
			over = over.beyond(e.eachProcess)
		}
		excess, isExcused[process] = excess.plus(over), over.isZero()
	}
	if excess.isZero() || excess.Count < o.excess.Count {
		o.excess = excess
	}
	rest := slices.DeleteFunc(slices.Clone(o.suspects), func(s suspect) bool { return isExcused[s.process] })
	if len(rest) > 0 {
		o.suspects = rest
	}
}

// wasMadeByAnotherTest reports whether what a single test made in the baseline has now been made by another instead.
// It may be a singleton that no later test was seen to use. That is no proof, so the run may still have it only once.
func (e *entry) wasMadeByAnotherTest(shares []share) bool {
	return len(e.tests) == 1 && !e.isCache && sum(shares).Count == e.total().Count && e.hasNoneOfTheTests(shares)
}

// hasNoneOfTheTests reports whether some shares are all of tests, and the entry lists only other tests.
func (e *entry) hasNoneOfTheTests(shares []share) bool {
	return len(e.tests) > 0 && !slices.ContainsFunc(shares, func(s share) bool {
		_, isListed := e.tests[s.test]
		return isListed || s.test == ""
	})
}

// namesIn gives the name under which an entry lists each test of some shares. If it lacks test_blur[gpu], and has
// test_blur[cpu] which did not run, then that is the name.
func (c coverage) namesIn(e *entry, shares []share) map[string]string {
	names, unlisted := map[string]string{}, map[string]bool{}
	for _, s := range shares {
		if _, isListed := e.tests[s.test]; isListed {
			names[s.test] = s.test
		} else if s.test != "" {
			unlisted[s.test] = true
		}
	}
	// The tests of a singleton's entry are only those that happened to come first.
	if len(unlisted) == 0 || e.isSingleton() {
		return names
	}
	absent := map[string][]string{}
	for _, test := range slices.Sorted(maps.Keys(e.tests)) {
		if !c.ran[test] && names[test] == "" {
			absent[testFunction(test)] = append(absent[testFunction(test)], test)
		}
	}
	for _, test := range slices.Sorted(maps.Keys(unlisted)) {
		if others := absent[testFunction(test)]; len(others) > 0 {
			names[test], absent[testFunction(test)] = others[0], others[1:]
		}
	}
	return names
}
