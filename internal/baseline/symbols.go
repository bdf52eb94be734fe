package baseline

import (
	"fmt"
	"path/filepath"

	"cltrace/internal/frames"
	"cltrace/report"
)

// setAsideUnnamed takes the labels off the findings that may be in the baseline under other names. A baseline knows a
// finding by the names of its functions, so where those are missing an old finding would pass for a new one.
func (b *Baseline) setAsideUnnamed(r *report.Report) {
	now := Namings(r)
	for _, f := range r.Judged() {
		if why := b.whyIncomparable(r, now, f); why != "" {
			f.Undecided, f.Baseline, f.Was, f.NewIn, r.Fixed = why, "", nil, nil, nil
		}
	}
}

func (b *Baseline) whyIncomparable(r *report.Report, now map[string]Naming, f *report.Finding) string {
	if f.IsTolerated() || !b.Has(f) {
		return ""
	}
	for _, frame := range f.Stack {
		name := filepath.Base(frame.Module)
		switch before, problem := b.Symbols[name], r.SymbolsProblem(frame.Module); {
		case !frames.IsNative(frame) || before == 0 || before == now[name]:
		case before < now[name]:
			return fmt.Sprintf("the baseline was written without the symbols of %s, "+
				"so findings in it cannot be compared; write the baseline again", name)
		case problem != "":
			return problem + ", so its findings cannot be compared with the baseline; " + report.SymbolsAdvice
		default:
			return fmt.Sprintf("%s lacks symbols that it had in the baseline's run, "+
				"so its findings cannot be compared; %s", frame.Module, report.SymbolsAdvice)
		}
	}
	return ""
}
