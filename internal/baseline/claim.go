package baseline

import (
	"slices"

	causes "cltrace/internal/cause"
	"cltrace/report"
)

// claim is a finding under one of the stacks that answer for it. Most have one. A leak has one for each retain
// that lacks a release, so that it keeps its place in the baseline when only some of those retains run.
type claim struct {
	class
	view   *report.Finding // as if the claim's stack were the only one to blame
	whole  *report.Finding
	isMain bool // the stack is the one by which the report groups the finding
	steps  []step
	shares []share
}

// share is what one test made in one process. The test is "" for what was made outside any.
type share struct {
	process int
	test    string
	amount
	reused uint64
}

func claimsOf(views []*report.Finding) []*claim {
	var claims []*claim
	for _, v := range views {
		c, shares := classOf(v), sharesOf(v)
		for i, view := range slices.Concat([]*report.Finding{v}, otherCulprits(v)) {
			claims = append(claims, &claim{c, view, v, i == 0, stepsOf(view.Blame.Stack), shares})
		}
	}
	return claims
}

func classOf(v *report.Finding) class {
	if v.Error != nil {
		return class{v.Error.Type, v.Kind}
	}
	return class{v.Class, v.Kind}
}

// otherCulprits has a view for each unbalanced retain after the first, and one for the creation if that is owed too.
func otherCulprits(v *report.Finding) (others []*report.Finding) {
	if v.Leak == nil || len(v.Leak.Unbalanced) == 0 {
		return nil
	}
	blame := func(retains []report.Reference) {
		view := new(*v)
		view.Leak, view.TidyFrames, view.Blame = new(*v.Leak), 0, report.Blame{}
		view.Unbalanced = retains
		others = append(others, view)
	}
	var retained uint64
	for i, retain := range v.Leak.Unbalanced {
		retained += retain.Count
		if i > 0 {
			blame(v.Leak.Unbalanced[i : i+1])
		}
	}
	if v.Leak.References > retained {
		blame(nil)
	}
	causes.Place(others)
	return others
}

func sharesOf(v *report.Finding) []share {
	var shares []share
	inTests := map[int]amount{}
	for _, t := range v.Tests {
		shares = append(shares, share{t.Process, asInJSON(t.Test), amount(t.Amount), t.Reused})
		inTests[t.Process] = inTests[t.Process].plus(amount(t.Amount))
	}
	processes := v.Shares
	if len(processes) == 0 {
		processes = []report.Share{{Amount: v.Amount}}
	}
	for _, p := range processes {
		if rest := amount(p.Amount).beyond(inTests[p.Process]); !rest.isZero() {
			shares = append(shares, share{process: p.Process, amount: rest})
		}
	}
	return shares
}

// byProcess adds up claims for each process.
func byProcess(claims []*claim) (sums map[int]amount, total amount) {
	sums = map[int]amount{}
	for _, c := range claims {
		for _, s := range c.shares {
			sums[s.process], total = sums[s.process].plus(s.amount), total.plus(s.amount)
		}
	}
	return sums, total
}

// run is the steps up to the place of the claim's cause.
func (c *claim) run() []step {
	blame := c.view.Blame
	return stepsOf(blame.Stack[:min(blame.At+1, len(blame.Stack))])
}

// libraryRun is the steps that tell the claim from every tidy site before the user's own code is reached, or nil.
func (c *claim) libraryRun() []step {
	if c.view.Leak == nil || len(c.view.Leak.Unbalanced) > 0 {
		return nil
	}
	shared := c.view.TidyFrames
	for i, f := range c.view.Stack {
		switch owner := ownerOf(f); {
		case f.Interpreter:
		case owner == report.Own, owner == report.Runner:
			return nil
		case shared > 0:
			shared--
		case owner == report.Library:
			return stepsOf(c.view.Stack[:i+1])
		}
	}
	return nil
}
