// Package analyze turns the snapshots of traced processes into findings. It symbolizes their stacks, merges the
// sites that are alike, and gathers the facts for notes. It knows nothing of causes' order, of the gate or of words.
package analyze

import (
	"fmt"

	"cltrace/internal/base/version"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// Analysis is a report's findings, and the snapshots that they came from.
type Analysis struct {
	Report *report.Report

	processes []*traced
	stacks    *stackSet
	sites     map[siteID]*site // only those that a step has asked for
	leaks     []*leakDraft
	errors    []*errorDraft
	growth    []*growthDraft

	lastDetails map[string]string // of the object that was described last
}

// traced is one process while its findings are being merged.
type traced struct {
	*snapshot.Process
	index    int
	cutShort bool                 // as the snapshot says
	ctest    string               // the name of the CTest test that the whole process belongs to
	frames   map[uint64][]frameID // by the words of its raw stacks
	siteIDs  []siteID             // by the tracker's number
	words    []uint64             // a buffer
	levels   []timeline.Level     // a buffer

	leaksOfSite map[uint32][]uint32        // indexes into Leaks; nil until a site grows
	repeating   map[snapshot.CallSite]bool // nil until repeats is asked
}

// Snapshots finds what some processes leak, misuse and pile up.
func Snapshots(processes []*snapshot.Process, resolver *symbols.Resolver) *Analysis {
	r := &report.Report{Schema: report.Schema, Version: version.String()}
	b := &Analysis{Report: r, stacks: newStackSet(newFrameTable(resolver)), sites: map[siteID]*site{}}
	for _, process := range processes {
		b.addProcess(process)
	}
	b.nameTests()
	b.markTrampolines()
	for _, p := range b.processes {
		b.addEnding(p)
		b.markJars(p)
		b.addLeaks(p)
		b.addErrors(p)
		b.addGrowth(p)
		b.addNotes(p)
		b.addTimeline(p)
	}
	for _, p := range b.processes {
		b.markLateLeaks(p)
	}
	b.addSiteTotals()
	b.compareWithTidySites()
	b.finishLeaks()
	b.finishErrors()
	b.finishGrowth()
	b.doubtEndings()
	b.symbolizeReleases()
	b.noteSymbols()
	b.digestSources()
	r.Frames, r.Sites, r.Dormant = b.stacks.all, b.listSites, b.listDormant
	return b
}

func (b *Analysis) addProcess(process *snapshot.Process) {
	p := &traced{Process: process, index: len(b.processes), cutShort: process.CutShort(), frames: map[uint64][]frameID{}}
	out := report.Process{
		PID: p.PID, Command: p.Command, Complete: p.Incomplete == "", Host: p.Host, Rank: p.Rank, End: endOf(process),
		Signal: p.Signal, Seconds: seconds(p.Millis), Created: map[string]uint64{},
	}
	b.identifySites(p)
	for _, raw := range p.Sites {
		out.Created[raw.Kind.String()] += raw.Made
	}
	b.processes, b.Report.Processes = append(b.processes, p), append(b.Report.Processes, out)
	switch {
	case p.Incomplete != "":
		b.Report.AddDoubt(fmt.Sprintf("the trace of %s is incomplete: %s", out.Title(), p.Incomplete))
	case p.Running:
		b.Report.AddDoubt(out.Title() + " is still running")
	case p.Outlived:
		b.Report.AddDoubt(out.Title() + " has left its objects to a child, which may still release them")
	}
}

func endOf(p *snapshot.Process) string {
	switch {
	case p.Running:
		return report.Running
	case p.Signal != "":
		return report.Killed
	case p.Exited:
		return report.Exited
	}
	return report.Abrupt
}

func seconds(millis uint64) float64 { return float64(millis) / 1000 }

func newFinding(class string, kind calls.Kind, call calls.ID, s *stack) *report.Finding {
	return &report.Finding{Class: class, Kind: kind.String(), Call: call.String(), Stack: s.shown(), StackCut: s.cut}
}

func addShare(f *report.Finding, p *traced, count, bytes uint64) {
	if n := len(f.Shares); n == 0 || f.Shares[n-1].Process != p.index {
		f.Shares = append(f.Shares, report.Share{Process: p.index, PID: p.PID})
	}
	f.Add(count, bytes)
	f.Shares[len(f.Shares)-1].Add(count, bytes)
}
