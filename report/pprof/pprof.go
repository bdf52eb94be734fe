// Package pprof writes a report as a heap profile.
package pprof

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/google/pprof/profile"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

// Write writes a symbolized heap profile of the report's sites. The OpenCL
// call is a label: as the leaf it would take all of `pprof -top`'s flat column.
func Write(w io.Writer, r *report.Report) error {
	b := newBuilder()
	sites := r.Sites
	if sites == nil {
		sites = func() []report.Site { return leakingSites(r) }
		b.Comments = []string{"Made from a JSON report: the alloc samples have only the objects that leaked."}
	}
	for _, site := range sites() {
		state := ""
		switch {
		case site.Leak == nil || site.Leak.Hidden:
			site.Live = report.Amount{}
		case site.Leak.Unconfirmed:
			state = "unconfirmed"
		default:
			state = "leaked"
		}
		b.add(site, state).NumLabel = pidLabel(r.Processes[site.Process].PID)
	}

	// Held objects still take memory but are no leaks: they count as space and not as objects.
	holders := holdersOf(r)
	for i, held := range r.Held {
		if held.Bytes > 0 {
			live := report.Amount{Bytes: held.Bytes}
			sample := b.add(report.Site{Kind: held.Kind, Call: held.Call, Stack: held.Stack, Live: live}, "held")
			if holders[i] > 0 {
				sample.NumLabel = pidLabel(holders[i])
			}
		}
	}
	if doubts := plain.Text(r.DoubtText()); doubts != "" {
		b.Comments = append(b.Comments, "This profile may be incomplete: "+doubts)
	}
	return b.Write(w)
}

// leakingSites stands in for Report.Sites, which the JSON document does not have.
func leakingSites(r *report.Report) []report.Site {
	var sites []report.Site
	for _, leak := range slices.Concat(r.Leaks, r.Unconfirmed) {
		for _, share := range leak.Shares {
			sites = append(sites, report.Site{
				Kind: leak.Kind, Call: leak.Call, Process: share.Process, Stack: leak.Stack,
				Live: share.Amount, Made: share.Amount, Leak: leak,
			})
		}
	}
	return sites
}

// pidLabel is a numeric label, because -tagfocus compares numbers only with those.
func pidLabel(pid int) map[string][]int64 { return map[string][]int64{"pid": {int64(pid)}} }

// holdersOf gives the pid behind each entry of r.Held, or -1 where there may be several.
func holdersOf(r *report.Report) map[int]int {
	pids := map[int]int{}
	for _, leak := range report.Shown(r.Leaks) {
		for _, hold := range leak.Holds {
			for _, share := range leak.Shares {
				if pid, ok := pids[hold.Held]; ok && pid != share.PID {
					share.PID = -1
				}
				pids[hold.Held] = share.PID
			}
		}
	}
	return pids
}

type builder struct {
	profile.Profile
	functions map[[2]string]*profile.Function
	locations map[profile.Line]*profile.Location
}

func newBuilder() *builder {
	b := &builder{functions: map[[2]string]*profile.Function{}, locations: map[profile.Line]*profile.Location{}}
	b.SampleType = []*profile.ValueType{
		{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"},
		{Type: "inuse_objects", Unit: "count"}, {Type: "inuse_space", Unit: "bytes"},
	}
	b.DefaultSampleType = "inuse_space"
	b.PeriodType, b.Period = &profile.ValueType{Type: "space", Unit: "bytes"}, 1
	// One symbolized mapping with no file, so that pprof looks for no binaries.
	b.Mapping = []*profile.Mapping{{
		ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
	}}
	return b
}

func (b *builder) add(site report.Site, state string) *profile.Sample {
	sample := &profile.Sample{Label: map[string][]string{}}
	for _, n := range []uint64{site.Made.Count, site.Made.Bytes, site.Live.Count, site.Live.Bytes} {
		sample.Value = append(sample.Value, int64(min(n, math.MaxInt64)))
	}
	for key, value := range map[string]string{"kind": site.Kind, "call": site.Call, "name": site.Name, "state": state} {
		if value != "" {
			sample.Label[key] = []string{plain.Text(value)}
		}
	}
	for _, f := range site.Stack {
		if !f.Interpreter {
			sample.Location = append(sample.Location, b.location(f))
		}
	}
	if len(sample.Location) == 0 {
		sample.Location = append(sample.Location, b.location(&report.Frame{Function: site.Call}))
	}
	b.Sample = append(b.Sample, sample)
	return sample
}

// location leaves the address out, so that profiles of two builds subtract.
func (b *builder) location(f *report.Frame) *profile.Location {
	name, file := plain.Text(cmp.Or(f.Function, f.Brief())), plain.Text(f.File)
	function := b.functions[[2]string{name, file}]
	if function == nil {
		function = &profile.Function{ID: uint64(len(b.Function) + 1), Name: name, Filename: file}
		b.functions[[2]string{name, file}] = function
		b.Function = append(b.Function, function)
	}
	line := profile.Line{Function: function, Line: int64(f.Line)}
	location := b.locations[line]
	if location == nil {
		location = &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Line: []profile.Line{line}}
		b.locations[line] = location
		b.Location = append(b.Location, location)
	}
	return location
}
