package observe

import (
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/record"
)

// maxFailingCallSites bounds each list, because the first shortage at a call site takes a look at every site.
const maxFailingCallSites = 256

// Failures has the calls that failed for want of memory, and the builds that failed, by call site.
type Failures struct {
	Shortages []snapshot.Shortage
	Builds    []snapshot.FailedBuild
}

// AddShortage returns false for a record that no cltrace wrote. Queued is the bytes that wait to be destroyed.
func (f *Failures) AddShortage(r record.NoMemory, queued uint64, history *timeline.Recorder) bool {
	callSite, valid := snapshot.CallSiteOfSite(r.Site)
	switch at := slices.IndexFunc(f.Shortages, func(s snapshot.Shortage) bool { return s.CallSite == callSite }); {
	case at >= 0:
		f.Shortages[at].Count++
	case valid && len(f.Shortages) < maxFailingCallSites:
		f.Shortages = append(f.Shortages, snapshot.Shortage{
			CallSite: callSite, Count: 1, Status: int32(r.Status), Size: r.Size, Queued: queued, State: history.State(),
		})
	}
	return valid
}

// AddBuild returns false for a site that no cltrace wrote.
func (f *Failures) AddBuild(site uint64, log string) bool {
	callSite, valid := snapshot.CallSiteOfSite(site)
	switch at := slices.IndexFunc(f.Builds, func(b snapshot.FailedBuild) bool { return b.CallSite == callSite }); {
	case at >= 0:
		f.Builds[at].Count++
	case valid && len(f.Builds) < maxFailingCallSites:
		f.Builds = append(f.Builds, snapshot.FailedBuild{CallSite: callSite, Count: 1, Log: log})
	}
	return valid
}
