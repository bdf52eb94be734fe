package report

import (
	"cmp"
	"slices"

	"cltrace/internal/base/plain"
)

// Peak is the moment with the most live bytes.
type Peak struct {
	Amount
	Seconds float64    `json:"seconds"`
	Sites   []PeakSite `json:"sites"` // the largest few; Amount has the total
}

// PeakSite is one cause's part of the peak, or of what was live when memory ran out.
type PeakSite struct {
	Kind string `json:"kind"`
	Call string `json:"call"`
	Amount
	Stack   Stack  `json:"stack"` // of its largest site
	Place   *Frame `json:"place,omitempty"`
	Callers Stack  `json:"callers,omitempty"` // of the place, as in a Cause
}

// From names the callers, to follow the place: ", from a.c:3, b.c:9 and 2 more".
func (s PeakSite) From() string {
	if len(s.Callers) == 0 {
		return ""
	}
	var names []string
	for _, caller := range s.Callers {
		names = append(names, caller.Where())
	}
	return ", from " + plain.Some(names)
}

// Timeline is a process's history. Its arrays all have one entry per point.
type Timeline struct {
	Seconds  []float64 `json:"seconds"`
	Created  []uint64  `json:"created"`          // objects made so far
	Resident []uint64  `json:"resident"`         // bytes; 0 where not sampled
	Device   []uint64  `json:"device,omitempty"` // the same for the device's memory; absent if it never was
	Kinds    []Series  `json:"kinds"`
	Sites    []Series  `json:"sites"` // the growing sites and the largest others
}

// Series is the live objects of a kind or of a site over time.
type Series struct {
	Kind        string   `json:"kind"`
	Label       string   `json:"label,omitempty"` // where a site is
	Fingerprint string   `json:"fingerprint,omitempty"`
	Growing     bool     `json:"growing,omitempty"`
	Count       []uint64 `json:"count"`
	Bytes       []uint64 `json:"bytes"`
}

// HighestPeak returns the process that had the most live bytes. It is empty if there is none.
func (r *Report) HighestPeak() Process {
	if len(r.Processes) == 0 {
		return Process{}
	}
	return slices.MaxFunc(r.Processes, func(a, b Process) int { return cmp.Compare(a.Peak.Bytes, b.Peak.Bytes) })
}
