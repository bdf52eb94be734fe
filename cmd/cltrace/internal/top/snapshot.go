package top

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"cltrace/internal/frames"
	"cltrace/report"
)

const (
	trendLength = 16 // refreshes in a site's sparkline
	rateLength  = 5  // refreshes that a rate is averaged over, so that rows don't jump about
)

// snapshot is one report and what earlier ones say about its sites. It is never
// changed once made, so that it can be handed to another goroutine.
type snapshot struct {
	at        time.Time
	processes []process
	listed    []int   // the processes that are shown
	followed  []*site // each site of the report
	sites     []*site // the rows: those of one cause are added up
	doubts    []string
	ended     bool
}

type process struct {
	report.Process
	live  report.Amount
	alike int      // how many others it stands for
	waits []string // its calls that have stalled, and what holds them up
}

type site struct {
	report.Site
	key     siteKey
	lead    *report.Frame
	samples []sample // oldest first
}

// siteKey identifies a site across reports.
type siteKey struct {
	pid                     int
	kind, call, name, stack string
	repeat                  int // tells apart processes that share a pid, as after an exec
}

type sample struct {
	at   time.Time
	live report.Amount
}

// next returns the snapshot of r, which follows s.
func (s *snapshot) next(r *report.Report, at time.Time) *snapshot {
	if len(r.Processes) == 0 {
		return s.abandoned(at)
	}
	next := &snapshot{at: at, doubts: r.Doubts, ended: true}
	for _, p := range r.Processes {
		next.processes = append(next.processes, process{Process: p, waits: waitsOf(r, &p)})
		next.ended = next.ended && p.End != report.Running
	}
	earlier := make(map[siteKey][]sample, len(s.followed))
	for _, old := range s.followed {
		earlier[old.key] = old.samples[max(0, len(old.samples)-trendLength+1):]
	}
	taken := make(map[siteKey]bool, len(s.followed))
	for _, found := range r.Sites() {
		p := &next.processes[found.Process]
		p.live.Add(found.Live.Count, found.Live.Bytes)

		key := siteKey{pid: p.PID, kind: found.Kind, call: found.Call, name: found.Name, stack: stackKey(found.Stack)}
		for taken[key] {
			key.repeat++
		}
		taken[key] = true
		samples := append(slices.Clip(earlier[key]), sample{at, found.Live})
		lead := frames.Lead(found.Stack)
		if found.Cause != nil {
			lead = found.Cause.Place()
		}
		next.followed = append(next.followed, &site{found, key, lead, samples})
	}
	next.sites = next.followed
	if !r.Listing.ByStack {
		next.sites = byCause(next.followed)
	}
	next.foldAlike()
	return next
}

// abandoned keeps the last figures of processes whose traces are gone.
func (s *snapshot) abandoned(at time.Time) *snapshot {
	last := *s
	last.at, last.ended, last.processes = at, true, slices.Clone(s.processes)
	for i := range last.processes {
		if p := &last.processes[i]; p.End == report.Running {
			p.End = "gone"
		}
	}
	return &last
}

func stackKey(stack report.Stack) string {
	var key strings.Builder
	for _, f := range stack {
		fmt.Fprintf(&key, "%s\x00%s\x00%d\x00%s\x00%d\x00", f.Function, f.File, f.Line, f.Module, f.Offset)
	}
	return key.String()
}

// rate is the live objects gained per second of late. It is unknown for a site seen only once.
func (s *site) rate() (perSecond float64, known bool) {
	first, last := s.samples[max(0, len(s.samples)-1-rateLength)], s.samples[len(s.samples)-1]
	seconds := last.at.Sub(first.at).Seconds()
	if seconds <= 0 {
		return 0, false
	}
	return (float64(last.live.Count) - float64(first.live.Count)) / seconds, true
}
