package baseline

import (
	"maps"
	"slices"
)

// This file weighs the claims of one entry against its allowance.

// balance is the outcome.
type balance struct {
	excess amount
	// spare is allowance that was not used, and that other entries of the cause may have.
	spare amount
	// gone is the part of that which is known not to leak any more.
	gone amount
	// suspects are the shares that may be the excess, with what each has too much. They may add up to more.
	suspects []suspect
}

type suspect struct {
	claim *claim
	share
}

func (c *comparison) weigh(e *entry, claims []*claim) balance {
	var b balance
	left, aliases := e.allowances(), c.aliases(e, claims)
	for _, claim := range claims {
		for _, s := range claim.shares {
			test := aliases[s.test]
			over := s.beyond(left[test])
			left[test] = left[test].beyond(s.amount)
			s.amount = over
			if !over.isZero() {
				b.excess, b.suspects = b.excess.plus(over), append(b.suspects, suspect{claim, s})
			}
		}
	}
	isAlias := map[string]bool{}
	for _, test := range aliases {
		isAlias[test] = true
	}
	for test, unused := range left {
		didRun := c.ran[test] || c.isSameRun || len(claims) > 0 && len(e.tests) == 0
		if didRun {
			b.gone = b.gone.plus(unused)
		}
		// A test that did not run keeps its allowance, or each shard could leak as much as the whole suite.
		if didRun || isAlias[test] || test == "" || !c.isShard {
			b.spare = b.spare.plus(unused)
		}
	}
	if !e.eachProcess.isZero() {
		b.allowEachProcess(e, claims)
	}
	return b
}

// allowances has the total test by test, with "" for what was made outside any.
func (e *entry) allowances() map[string]amount {
	all, outside := maps.Clone(e.tests), e.total
	for _, part := range e.tests {
		outside = outside.beyond(part)
	}
	all[""] = outside
	return all
}

// aliases gives the name in an entry of each test of the claims. One that the entry lacks takes the name of a test
// of the same function that did not run, unless the entry is for each process: there any test may come first.
func (c *comparison) aliases(e *entry, claims []*claim) map[string]string {
	aliases := map[string]string{}
	if len(e.tests) == 0 {
		return aliases // all count as made outside any test
	}
	for _, claim := range claims {
		for _, s := range claim.shares {
			aliases[s.test] = s.test
		}
	}
	if !e.eachProcess.isZero() && len(e.tests) > 1 && !e.isCache {
		return aliases
	}
	absent := map[string][]string{}
	for _, test := range slices.Sorted(maps.Keys(e.tests)) {
		if !c.ran[test] && aliases[test] == "" {
			absent[testFunction(test)] = append(absent[testFunction(test)], test)
		}
	}
	for _, test := range slices.Sorted(maps.Keys(aliases)) {
		_, isKnown := e.tests[test]
		if others := absent[testFunction(test)]; !isKnown && len(others) > 0 {
			aliases[test], absent[testFunction(test)] = others[0], others[1:]
		}
	}
	return aliases
}

// allowEachProcess weighs again, process by process, and keeps the smaller excess. Both ways are needed: two tests
// that leak on two workers look just like a singleton, and yet pass when they come to share a worker.
func (b *balance) allowEachProcess(e *entry, claims []*claim) {
	sums, total := byProcess(claims)
	hasOtherMakers := e.otherMakers(claims)
	var excess amount
	for process, sum := range sums {
		if !e.isCache && sum.Count == e.eachProcess.Count && hasOtherMakers[process] {
			sums[process] = amount{} // a singleton may take its size from its first caller
		} else if e.isCache || sum.Count >= e.eachProcess.Count {
			sums[process] = sum.beyond(e.eachProcess)
		}
		excess = excess.plus(sums[process])
	}
	if excess.isZero() || excess.Count < b.excess.Count {
		b.excess = excess
	}
	isExcused := func(s suspect) bool { return sums[s.process].isZero() }
	if rest := slices.DeleteFunc(slices.Clone(b.suspects), isExcused); len(rest) > 0 || b.excess.isZero() {
		b.suspects = rest
	}
	// That fewer workers made a singleton is no gain.
	unused := e.eachProcess.beyond(total)
	b.gone = b.gone.atMost(unused)
	if len(e.tests) > 0 {
		b.spare = b.spare.atMost(unused)
	}
}

// otherMakers says of each process whether its objects were all made by tests that made none in the baseline.
func (e *entry) otherMakers(claims []*claim) map[int]bool {
	allOthers := map[int]bool{}
	for _, c := range claims {
		for _, s := range c.shares {
			_, isKnown := e.tests[s.test]
			soFar, seen := allOthers[s.process]
			allOthers[s.process] = (soFar || !seen) && len(e.tests) > 0 && s.test != "" && !isKnown
		}
	}
	return allOthers
}
