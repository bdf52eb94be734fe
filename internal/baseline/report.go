package baseline

import (
	"bytes"
	"fmt"
	"slices"

	"cltrace/internal/base/plain"
	"cltrace/internal/base/textfile"
	causes "cltrace/internal/cause"
	"cltrace/internal/suppress"
	"cltrace/report"
)

const (
	noteUnsureBaseline = "unsure-baseline"
	noteHiddenBefore   = "suppressed-in-baseline"
	noteOlderBaseline  = "older-baseline"
)

// Load reads a JSON report, or the file that --gen-baseline wrote.
func Load(path string) (b *Baseline, err error) {
	text, err := textfile.Read(path, report.MaxFileBytes)
	switch {
	case err != nil:
	case isFile(text):
		b, err = Read(text)
	default:
		var stored *report.Report
		if stored, err = report.ReadJSON(bytes.NewReader(text)); err == nil {
			b = Of(stored)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

// Of makes a baseline of an earlier report.
func Of(stored *report.Report) *Baseline {
	causes.Place(stored.All())
	b := learn(stored)
	b.stored = stored
	return b
}

// comparesStacks is true for a JSON report from before there were causes, so that it keeps its meaning.
func (b *Baseline) comparesStacks(r *report.Report) bool {
	return b.stored != nil && (b.stored.Causes == nil || r.Listing.ByStack)
}

// Compare marks each finding as new, grown, same or shrunk, and lists in r.Fixed those of the baseline that are gone.
// The findings have been placed, and the rules have hidden theirs.
func (b *Baseline) Compare(r *report.Report) {
	var gone []*report.Finding
	if b.comparesStacks(r) {
		gone = compareStacks(b.stored, r)
	} else {
		others := slices.DeleteFunc(r.All(), func(f *report.Finding) bool {
			return !f.Hidden && f.Rule() != report.RuleUnconfirmed
		})
		gone = b.compareCauses(r, report.Shown(r.Leaks, r.Errors, r.Growth), others)
	}
	r.Fixed = fixed(gone, r)

	r.DropNotes(noteUnsureBaseline, noteHiddenBefore, noteOlderBaseline)
	added := slices.DeleteFunc(r.Judged(), func(f *report.Finding) bool { return f.Baseline != report.New })
	if b.stored != nil {
		r.Notes = append(r.Notes, hiddenBefore(b.stored, added)...)
	}
	if b.Incomplete {
		r.Notes = append(r.Notes, report.Note{Type: noteUnsureBaseline, Message: "the baseline's run was not fully " +
			"traced, so findings marked new or grown may be older; write it again from a complete run"})
	} else if b.comparesStacks(r) && !r.Listing.ByStack && len(added) > 0 && len(r.Fixed) > 0 {
		r.Notes = append(r.Notes, report.Note{Type: noteOlderBaseline, Message: "the baseline is from an earlier " +
			"release and compares whole stacks; one written with --gen-baseline holds when tests are reordered"})
	}
	b.setAsideUnnamed(r)
}

// hiddenBefore explains findings that may be new only because the baseline's run suppressed them.
func hiddenBefore(old *report.Report, added []*report.Finding) []report.Note {
	hidden := slices.DeleteFunc(suppress.WouldHide(suppress.Used(old), added), func(hides bool) bool { return !hides })
	if len(hidden) == 0 {
		return nil
	}
	return []report.Note{{Type: noteHiddenBefore,
		Message: "the baseline was written with suppressions that would hide " +
			plain.Count(len(hidden), "new finding") + "; give the same --suppressions, or write it again without them"}}
}

// fixed keeps, of the old findings that have no partner, those known to be gone.
func fixed(unpaired []*report.Finding, current *report.Report) (gone []*report.Finding) {
	if current.IsUnsure() {
		return nil
	}
	unconfirmed := map[string]bool{}
	for _, f := range current.Unconfirmed {
		unconfirmed[family(f)] = true
	}
	hidden := suppress.WouldHide(suppress.Used(current), unpaired) // a stored report has lost what its rules hid
	for i, f := range unpaired {
		if !unconfirmed[family(f)] && !hidden[i] {
			gone = append(gone, f.AsFixed())
		}
	}
	causes.Place(gone)
	return gone
}
