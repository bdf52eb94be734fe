package baseline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cltrace/report"
)

// compareStacks pairs the findings of two reports one by one, and labels those of current. It returns the
// old findings that have no partner.
func compareStacks(old, current *report.Report) []*report.Finding {
	before, after := inLineOrder(old), inLineOrder(current)
	for _, f := range after {
		f.Baseline, f.Was, f.NewIn, f.Allowed = report.New, nil, nil, report.Allowance{}
	}
	// The suffixes of a family shift when one is added or fixed, so they cannot
	// pair its members. The best evidence goes first.
	for _, partnersAmong := range []func([]*report.Finding) partners{
		byKey(func(f *report.Finding) string { return sourceKey(f) + lineKey(f) }),
		byKey(func(f *report.Finding) string {
			if source := sourceKey(f); source != "" {
				return fmt.Sprint(source, f.Amount)
			}
			return ""
		}),
		byKey(sourceKey),
		byTrail,
		byKey(lineKey),
		byKey(func(*report.Finding) string { return "in order" }),
	} {
		take, paired := partnersAmong(before), map[*report.Finding]bool{}
		for _, f := range after {
			if was, found := take(f); found {
				paired[f], paired[was] = true, true
				f.Baseline, f.Was = change(was.Amount, f.Amount), &was.Amount
				f.Allowed = report.Allowance{Amount: was.Amount, HeldBytes: was.HeldBytes()}
			}
		}
		isPaired := func(f *report.Finding) bool { return paired[f] }
		before, after = slices.DeleteFunc(before, isPaired), slices.DeleteFunc(after, isPaired)
	}
	return before
}

func change(was, now report.Amount) string {
	switch {
	case now.Count > was.Count || now.Bytes > was.Bytes:
		return report.Grown
	case now == was:
		return report.Same
	}
	return report.Shrunk
}

// family is shared by the findings that differ only in their lines.
func family(f *report.Finding) string {
	hash, _, _ := strings.Cut(f.Fingerprint, "-")
	return f.Class + " " + f.ClassOrType() + " " + hash
}

// inLineOrder sorts by suffix; the length goes first so that "-10" follows "-9".
func inLineOrder(r *report.Report) []*report.Finding {
	all := slices.Concat(r.Leaks, r.Errors, r.Growth)
	suffix := func(f *report.Finding) string {
		_, number, _ := strings.Cut(f.Fingerprint, "-")
		return number
	}
	slices.SortStableFunc(all, func(a, b *report.Finding) int {
		return cmp.Or(cmp.Compare(len(suffix(a)), len(suffix(b))), cmp.Compare(suffix(a), suffix(b)))
	})
	return all
}
