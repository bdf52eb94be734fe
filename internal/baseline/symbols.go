package baseline

import (
	"fmt"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"cltrace/internal/frames"
	"cltrace/report"
)

// A baseline knows a finding by the names of its functions. Where a binary has lost or gained its symbols, an old
// finding would pass for a new one, so the gate must not judge it.

// naming is how much the symbols of one binary tell. 0 means that no stack has the binary.
type naming uint8

const (
	noNames naming = iota + 1
	namesOnly
	namesAndLines // and so the names of inlined functions
)

var namingWords = []string{"", "none", "names", "lines"}

// String gives the word in the YAML file.
func (n naming) String() string { return namingWords[n] }

// UnmarshalYAML reads that word.
func (n *naming) UnmarshalYAML(word *yaml.Node) error {
	at := slices.Index(namingWords, word.Value)
	if at < 0 {
		return fmt.Errorf("line %d: symbols has %.40q: use none, names or lines", word.Line, word.Value)
	}
	*n = naming(at)
	return nil
}

// namings returns the best that a report's frames show of each binary, by its file name.
func namings(r *report.Report) map[string]naming {
	best := map[string]naming{}
	for _, f := range r.Judged() {
		for _, frame := range f.Stack {
			level := noNames
			if frame.Line > 0 {
				level = namesAndLines
			} else if frame.Function != "" {
				level = namesOnly
			}
			if name := fileName(frame.Module); frames.IsNative(frame) {
				best[name] = max(best[name], level)
			}
		}
	}
	return best
}

// leaveUnnamedUndecided takes the labels off the findings that may be in the baseline under other names.
func (c *comparison) leaveUnnamedUndecided() {
	known := map[class]bool{}
	for _, e := range c.entries {
		known[e.class] = true
	}
	for _, f := range c.judged {
		if f.IsTolerated() || !known[classOf(f)] {
			continue
		}
		if why := c.whyIncomparable(f); why != "" {
			f.Undecided, f.Baseline, f.Was, f.NewIn, c.r.Fixed = why, "", nil, nil, nil
		}
	}
}

// whyIncomparable is empty if the binaries of a finding's stack have the symbols that they had for the baseline.
func (c *comparison) whyIncomparable(f *report.Finding) string {
	for _, frame := range f.Stack {
		name := fileName(frame.Module)
		before, now := c.Symbols[name], c.symbolsNow[name]
		if !frames.IsNative(frame) || before == 0 || before == now {
			continue
		}
		switch problem := c.r.SymbolsProblem(frame.Module); {
		case before < now:
			return fmt.Sprintf("the baseline was written without the symbols of %s, "+
				"so findings in it cannot be compared; write the baseline again", filepath.Base(frame.Module))
		case problem != "":
			return problem + ", so its findings cannot be compared with the baseline; " + report.SymbolsAdvice
		default:
			return fmt.Sprintf("%s lacks symbols that it had in the baseline's run, "+
				"so its findings cannot be compared; %s", frame.Module, report.SymbolsAdvice)
		}
	}
	return ""
}
