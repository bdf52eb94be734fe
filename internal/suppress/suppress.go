// Package suppress reads and writes suppression files, and marks the findings that their rules hide. It refuses a
// wrong file, so that a mistake in one never passes for a clean run.
package suppress

import (
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// Mark hides the findings that the rules match, and accounts for every rule.
func Mark(rules []Rule, r *report.Report) {
	all := report.Shown(r.All())
	noteBroadRules(rules, all, r)

	accounts, used := make([]report.Suppression, len(rules)), make([]bool, len(rules))
	for at, by := range hiders(rules, all) {
		if len(by) == 0 {
			continue
		}
		all[at].Hidden = true
		for _, i := range by {
			used[i] = true
		}
		// Only the first rule counts the finding, so that the accounts add up.
		accounts[by[0]].Findings++
		accounts[by[0]].Add(all[at].Count, all[at].Bytes)
	}
	if slices.Contains(used, true) {
		reduceHeld(r)
	}

	// In a diff, a rule may have done its work when the report was written.
	usedBefore := map[string]bool{}
	for _, s := range r.Suppressed {
		usedBefore[s.Rule] = true
	}
	r.UnusedRules = nil
	for i, account := range accounts {
		account.Rule, account.File, account.Line = rules[i].text, rules[i].file, rules[i].line
		if used[i] {
			r.Suppressed = append(r.Suppressed, account)
		} else if !usedBefore[account.Rule] {
			r.UnusedRules = append(r.UnusedRules, account)
		}
	}
	if len(r.UnusedRules) > 0 {
		leaveUnnamedUndecided(r)
	}
}

// leaveUnnamedUndecided finds the findings that an unused rule might have matched, had their functions had names.
func leaveUnnamedUndecided(r *report.Report) {
	for _, f := range r.Judged() {
		for _, frame := range f.Stack {
			if frame.Function != "" || !frames.IsNative(frame) {
				continue
			}
			if problem := r.SymbolsProblem(frame.Module); problem != "" {
				f.Undecided = problem + ", so suppressions cannot match its functions; " + report.SymbolsAdvice
				break
			}
		}
	}
}

// Used returns the rules that hid something in a judged report. What the
// program marked through cltrace.h is listed beside them, and is no rule.
func Used(r *report.Report) []Rule {
	var rules []Rule
	for _, s := range r.Suppressed {
		if rule, err := parseRule(s.Rule); err == nil {
			rule.file, rule.line = s.File, s.Line
			rules = append(rules, rule)
		}
	}
	return rules
}

// WouldHide says of each finding whether some rules match it.
func WouldHide(rules []Rule, all []*report.Finding) []bool {
	hidden := make([]bool, len(all))
	for i, by := range hiders(rules, all) {
		hidden[i] = len(by) > 0
	}
	return hidden
}

// hiders returns, for each finding, the indexes of the rules that hide it: one that matches its
// stack, or one for each retain of a leak that its retains wholly explain.
func hiders(rules []Rule, all []*report.Finding) [][]int {
	by := make([][]int, len(all))
	if len(rules) == 0 {
		return by
	}
	var calls []call
	for _, f := range all {
		calls = append(calls, call{f, f.Call, f.Stack})
		for _, retain := range f.Retains() {
			calls = append(calls, call{f, retain.Call, retain.Stack})
		}
	}
	first := firstMatches(rules, calls)
	for i, f := range all {
		end := 1 + len(f.Retains())
		own, ofRetains := first[:1:1], first[1:end:end]
		first = first[end:]
		if own[0] != noRule {
			by[i] = own
		} else if !slices.Contains(ofRetains, noRule) && explainedByRetains(f) {
			by[i] = ofRetains
		}
	}
	return by
}

func explainedByRetains(f *report.Finding) bool {
	var explained report.Amount
	for _, retain := range f.Retains() {
		explained.Add(retain.Count, 0)
	}
	return explained.Count > 0 && explained.Count >= max(f.References, f.Count)
}

// reduceHeld leaves in r.Held what the leaks that are not hidden keep alive.
func reduceHeld(r *report.Report) {
	claims := map[*report.Held]report.Amount{}
	for _, leak := range report.Shown(r.Leaks, r.Unconfirmed) {
		for _, hold := range leak.Holds {
			claim := claims[hold.Of]
			claim.Add(hold.Count, hold.Bytes)
			claims[hold.Of] = claim
		}
	}
	for held, claim := range claims {
		held.Count, held.Bytes = min(held.Count, claim.Count), min(held.Bytes, claim.Bytes)
	}
	r.Held = slices.DeleteFunc(r.Held, func(held *report.Held) bool { return claims[held] == report.Amount{} })
	r.NumberHeld()
}
