package analyze

import (
	"cltrace/internal/frames"
	"cltrace/report"
)

// fingerprint names findings by their rule, their kind and call, and the functions of their stacks. Those that differ
// only in their lines are numbered in the order of those. A finding that shows only a part of its stack has all of it
// in whole.
func fingerprint(findings []*report.Finding, whole map[*report.Finding]report.Stack) {
	stackOf := func(i int) report.Stack {
		if stack, isPart := whole[findings[i]]; isPart {
			return stack
		}
		return findings[i].Stack
	}
	hashes, names := make([]string, len(findings)), frames.StableNames{}
	for i, f := range findings {
		hashes[i] = names.Hash([]string{f.Rule(), f.Kind, f.Call}, stackOf(i))
	}
	frames.NumberAlike(hashes, func(a, b int) int { return frames.CompareStacks(stackOf(a), stackOf(b)) })
	for i, f := range findings {
		f.Fingerprint = hashes[i]
	}
}
