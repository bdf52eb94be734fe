// Package analyze turns the snapshots of traced processes into findings. It knows nothing of causes' order, of the
// gate or of advice.
package analyze

import (
	"cltrace/internal/analyze/stacks"
	"cltrace/internal/base/version"
	"cltrace/internal/notes"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/report"
)

// Analysis is a report's findings, and the snapshots that they came from.
type Analysis struct {
	Report *report.Report

	processes []*traced
	stacks    *stacks.Set
	sites     map[stacks.SiteID]*site // only those that a step has asked for
	leaks     []*leak

	paths       callPaths
	lastDetails map[string]string // of the object that was described last
}

// traced is one of the run's processes.
type traced struct {
	*stacks.Process
	index    int
	out      *report.Process
	standing standing
	ctest    string       // the name of the CTest test that the whole process belongs to
	owned    []ownedGroup // stands for Leaks, once those have been made findings

	levels    []timeline.Level           // a buffer
	repeating map[snapshot.CallSite]bool // nil until repeats is asked
}

// Snapshots finds what some processes leak, misuse and pile up.
func Snapshots(processes []*snapshot.Process, resolver *symbols.Resolver) *Analysis {
	r := &report.Report{Schema: report.Schema, Version: version.String()}
	r.Processes = make([]report.Process, len(processes))
	set, symbolized := stacks.Symbolize(processes, resolver)
	a := &Analysis{
		Report: r, stacks: set, sites: map[stacks.SiteID]*site{},
		paths: callPaths{map[pathStep]int32{}, map[*stacks.Stack][]int32{}},
	}
	for i, p := range symbolized {
		a.processes = append(a.processes, &traced{Process: p, index: i, out: &r.Processes[i], standing: standingOf(p)})
		a.describeProcess(a.processes[i])
	}
	a.nameTests()
	a.doubtEndings()

	// First it is settled which sites have a finding, since each is placed by those that have none.
	leaking, growing := a.findLeaks(), a.findGrowth()
	a.compareWithTidySites()
	a.addLeaks(leaking)
	a.dropLeakGroups()
	a.addGrowth(growing)
	a.addErrors()
	for _, p := range a.processes {
		part := func(number uint32, amount report.Amount) *report.Finding { return a.site(p, number).part(amount) }
		r.Notes = append(r.Notes, notes.Of(p.Process, p.out, part)...)
	}
	a.symbolizeReleases()
	if len(r.All()) > 0 { // otherwise no stack suffers from them
		r.Notes = append(r.Notes, notes.OfSymbols(resolver.Warnings())...)
	}
	a.digestSources()
	r.Frames, r.Sites, r.Dormant = set.Frames, a.listSites, a.listDormant
	return a
}

func addShare(f *report.Finding, p *traced, count, bytes uint64) {
	if n := len(f.Shares); n == 0 || f.Shares[n-1].Process != p.index {
		f.Shares = append(f.Shares, report.Share{Process: p.index, PID: p.PID})
	}
	f.Add(count, bytes)
	f.Shares[len(f.Shares)-1].Add(count, bytes)
}
