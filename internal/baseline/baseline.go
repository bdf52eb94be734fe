// Package baseline compares a run with the findings that are already known, so that only new ones fail the gate. The
// comparison holds when tests are shuffled, sharded or spread over workers. docs/baselines.md has the rules.
//
// A baseline is a list of entries (entry.go), read from the file that --gen-baseline writes (file.go) or learnt from a
// report (learn.go). A comparison gives each finding to an entry (match.go, moved.go), weighs it against what that
// allows (weigh.go), and marks it (label.go). Writing the file again starts with such a comparison (update.go).
package baseline

import (
	"bytes"
	"fmt"

	"cltrace/internal/base/textfile"
	"cltrace/internal/cause"
	"cltrace/report"
)

// Baseline is what a run may find and still pass.
type Baseline struct {
	// SameWork says that the run to be compared did the same work as the baseline's, whatever its commands were.
	SameWork bool

	entries []*entry
	work

	path    string         // of the file
	version int            // of the YAML file
	stored  *report.Report // the JSON report that the entries are learnt from; nil for the YAML file
}

// Load reads a JSON report, or the file that --gen-baseline wrote.
func Load(path string) (b *Baseline, err error) {
	text, err := textfile.Read(path, report.MaxFileBytes)
	switch {
	case err != nil:
	case isFile(text):
		b, err = read(text)
	default:
		var stored *report.Report
		if stored, err = report.ReadJSON(bytes.NewReader(text)); err == nil {
			b = Of(stored)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b.path = path
	return b, nil
}

// Of makes a baseline of an earlier report. Its entries are learnt by Compare, which knows how findings are grouped.
func Of(stored *report.Report) *Baseline {
	for _, f := range stored.Leaks {
		f.SetAside = false // a later report of the same running process is compared with these
	}
	cause.Place(stored.All())
	return &Baseline{work: workOf(stored), stored: stored}
}
