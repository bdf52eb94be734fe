package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cltrace/report"
)

const noteUnsureBaseline = "unsure-baseline"

// Compare marks each finding of current as new, grown, same or shrunk, and lists
// in current.Fixed those of old that are gone. It leaves the verdict alone.
func Compare(old, current *report.Report) { compare(old, current) }

// compare also returns the old finding that each current fingerprint was paired with.
func compare(old, current *report.Report) map[string]finding {
	earlier := map[string]finding{}
	before, after := inLineOrder(old), inLineOrder(current)
	for _, f := range after {
		f.Baseline, f.Was = report.New, nil
	}
	// The suffixes of a family shift when one is added or fixed, so they cannot
	// pair its members. The best evidence goes first; an empty key is no evidence.
	for _, key := range []func(finding) string{
		func(f finding) string { return sourceKey(f) + lineKey(f) },
		func(f finding) string {
			if source := sourceKey(f); source != "" {
				return fmt.Sprint(source, f.Amount)
			}
			return ""
		},
		sourceKey,
		lineKey,
		func(finding) string { return "in order" },
	} {
		waiting := map[[2]string][]finding{}
		for _, f := range before {
			if k := key(f); k != "" {
				id := [2]string{family(f), k}
				waiting[id] = append(waiting[id], f)
			}
		}
		paired := map[*report.Finding]bool{}
		for _, f := range after {
			if id := [2]string{family(f), key(f)}; len(waiting[id]) > 0 {
				was := waiting[id][0]
				waiting[id] = waiting[id][1:]
				paired[f.Finding], paired[was.Finding] = true, true
				f.Baseline, f.Was = change(was.Amount, f.Amount), &was.Amount
				earlier[f.Fingerprint] = was
			}
		}
		isPaired := func(f finding) bool { return paired[f.Finding] }
		before, after = slices.DeleteFunc(before, isPaired), slices.DeleteFunc(after, isPaired)
	}

	current.Fixed = fixed(before, current)
	current.Notes = slices.DeleteFunc(current.Notes, func(n report.Note) bool { return n.Type == noteUnsureBaseline })
	if unsure(old) {
		current.Notes = append(current.Notes, report.Note{
			Type:    noteUnsureBaseline,
			Message: "the baseline's run was not fully traced, so findings marked new or grown may be older; write it again from a complete run",
		})
	}
	return earlier
}

func unsure(r *report.Report) bool { return len(r.Doubts) > 0 || r.Verdict == report.Unknown }

// fixed keeps, of the old findings that have no partner, those known to be gone.
func fixed(unpaired []finding, current *report.Report) []report.Fixed {
	if unsure(current) {
		return nil
	}
	unconfirmed := map[string]bool{}
	for i := range current.Unconfirmed {
		unconfirmed[family(leakFinding(&current.Unconfirmed[i]))] = true
	}
	// A report that was judged already has lost the findings that its rules hid.
	var rules []Rule
	for _, s := range current.Suppressed {
		if rule, err := parseRule(s.Rule); err == nil {
			rules = append(rules, rule)
		}
	}
	var gone []report.Fixed
	for _, f := range unpaired {
		if !unconfirmed[family(f)] && len(hiders(rules, f)) == 0 {
			entry := report.Fixed{Class: f.class, Finding: *f.Finding, Amount: f.Amount}
			// The shares point into the old report's processes.
			entry.Baseline, entry.Was, entry.Fails, entry.Shares = "", nil, false, nil
			gone = append(gone, entry)
		}
	}
	return gone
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
func family(f finding) string {
	hash, _, _ := strings.Cut(f.Fingerprint, "-")
	return f.class + " " + f.errorType + " " + hash
}

// inLineOrder sorts by suffix; the length goes first so that "-10" follows "-9".
func inLineOrder(r *report.Report) []finding {
	all := findings(r)
	suffix := func(f finding) string {
		_, number, _ := strings.Cut(f.Fingerprint, "-")
		return number
	}
	slices.SortStableFunc(all, func(a, b finding) int {
		return cmp.Or(cmp.Compare(len(suffix(a)), len(suffix(b))), cmp.Compare(suffix(a), suffix(b)))
	})
	return all
}

// sourceKey ignores spacing, and replaces invalid UTF-8 as the baseline's JSON did.
func sourceKey(f finding) string {
	var key strings.Builder
	for _, frame := range f.Stack {
		if frame.Source != "" {
			key.WriteString(strings.Join(strings.Fields(string([]rune(frame.Source))), "") + "\n")
		}
	}
	return key.String()
}

func lineKey(f finding) string {
	var key strings.Builder
	for _, frame := range f.Stack {
		if frame.Line > 0 && !frame.Interpreter {
			fmt.Fprintf(&key, ":%d", frame.Line)
		}
	}
	return key.String()
}
