// Package baseline compares a run with the known leaks cause by cause, so that the comparison holds when tests
// are shuffled, sharded or spread over workers. A Baseline is learnt from a report, or read from the small file
// that --gen-baseline writes. docs/baselines.md has the rules.
package baseline

import (
	"math"
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/report"
)

// Baseline is what a run may find and still pass.
type Baseline struct {
	// Incomplete says that the run was not fully traced, so that the baseline may lack findings.
	Incomplete bool
	// Symbols is how much each binary's symbols told, by its file name.
	Symbols map[string]Naming
	// SameWork takes any run for one of the baseline's commands, so that what it lacks is fixed.
	SameWork bool

	tests    int    // how many ran
	commands string // see hashCommands
	causes   []*cause
	stored   *report.Report // that it was learnt from; nil for the small file
}

// cause takes in the findings whose stacks start with its frames.
type cause struct {
	class
	frames   []step
	file     string // of the place
	entries  []*entry
	findings []*report.Finding // of the report that it was learnt from, if any
	parts    []*cause          // those that it stands for; see union
}

// class is what findings must have in common before their stacks are compared.
type class struct {
	rule string // "leak", "growth" or the type of error
	kind string
}

// entry is the allowance of a cause, or of the part of it that is reached through some further callers.
// A factory's callers need several entries if one of them makes a singleton.
type entry struct {
	via   []string
	total amount
	tests map[string]amount // their parts of the total
	// eachProcess is allowed to every process, whichever tests make it. It is zero for what tests leak for themselves.
	eachProcess amount
	// isCache lets a process have any part of eachProcess. A singleton's objects are made all together or not at all.
	isCache bool
}

func (c *cause) key() string {
	return strings.Join([]string{c.rule, c.kind, join(names(c.frames)), sources(c.frames)}, "\n")
}

// entryVia returns the entry of some callers, and adds one if there is none.
func (c *cause) entryVia(via []string) *entry {
	at := slices.IndexFunc(c.entries, func(e *entry) bool { return slices.Equal(e.via, via) })
	if at < 0 {
		at, c.entries = len(c.entries), append(c.entries, &entry{via: via, tests: map[string]amount{}})
	}
	return c.entries[at]
}

// divide gives each claim to the entry that names the most of its callers.
func (c *cause) divide(claims []*claim) map[*entry][]*claim {
	parts := map[*entry][]*claim{}
	for _, claim := range claims {
		callers, best := names(claim.steps[min(len(c.frames), len(claim.steps)):]), c.entryVia(nil)
		for _, e := range c.entries {
			if len(e.via) > len(best.via) && len(e.via) <= len(callers) && slices.Equal(e.via, callers[:len(e.via)]) {
				best = e
			}
		}
		parts[best] = append(parts[best], claim)
	}
	return parts
}

// hashCommands is equal for runs of the same programs with the same arguments.
func hashCommands(r *report.Report) string {
	var commands []string
	for _, p := range r.Processes {
		if len(p.Command) > 0 {
			program := p.Command[0][strings.LastIndex(p.Command[0], "/")+1:]
			commands = append(commands, asInJSON(program+" "+join(p.Command[1:])))
		}
	}
	slices.Sort(commands)
	return frames.Hash(slices.Compact(commands), nil)
}

func testsRun(r *report.Report) map[string]bool {
	ran := map[string]bool{}
	for _, p := range r.Processes {
		for _, test := range p.Tests {
			ran[asInJSON(test)] = true
		}
	}
	return ran
}

// amount is a finding.Amount whose two figures are reckoned apart, and never wrap around.
type amount report.Amount

func (a amount) isZero() bool { return a == amount{} }

func (a amount) plus(b amount) amount {
	return amount{a.Count + min(b.Count, math.MaxUint64-a.Count), a.Bytes + min(b.Bytes, math.MaxUint64-a.Bytes)}
}

func (a amount) beyond(b amount) amount {
	return amount{a.Count - min(a.Count, b.Count), a.Bytes - min(a.Bytes, b.Bytes)}
}

func (a amount) atMost(b amount) amount  { return a.beyond(a.beyond(b)) }
func (a amount) atLeast(b amount) amount { return a.plus(b.beyond(a)) }
