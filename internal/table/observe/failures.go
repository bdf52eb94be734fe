package observe

import (
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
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

// Encode writes the failures into a checkpoint.
func (f *Failures) Encode(w *wire.Writer) {
	w.Uint(uint64(len(f.Shortages)))
	for _, s := range f.Shortages {
		w.Uints(uint64(s.CallSite), s.Count, uint64(uint32(s.Status)), s.Size, s.Queued)
		w.Uints(s.Millis, s.Live.Count, s.Live.Bytes, s.Memory[timeline.Resident], s.Memory[timeline.Device])
		w.Uint(uint64(len(s.Largest)))
		for _, site := range s.Largest {
			w.Uints(uint64(site.Site), site.Count, site.Bytes)
		}
	}
	w.Uint(uint64(len(f.Builds)))
	for _, b := range f.Builds {
		w.Uints(uint64(b.CallSite), b.Count)
		w.String(b.Log)
	}
}

// Decode reads what Encode wrote.
func (f *Failures) Decode(d Decoder) {
	for range d.Below(maxFailingCallSites + 1) {
		s := snapshot.Shortage{
			CallSite: d.CallSite(), Count: d.Uint(), Status: int32(d.Uint32()), Size: d.Uint(), Queued: d.Uint(),
			State: timeline.State{Millis: d.Uint(), Live: d.Level(), Memory: d.memory()},
		}
		for range d.Len() {
			s.Largest = append(s.Largest, timeline.SiteLevel{Site: d.Site(), Level: d.Level()})
		}
		f.Shortages = append(f.Shortages, s)
	}
	for range d.Below(maxFailingCallSites + 1) {
		f.Builds = append(f.Builds, snapshot.FailedBuild{CallSite: d.CallSite(), Count: d.Uint(), Log: d.String()})
	}
}

// Level reads a count and its bytes.
func (d Decoder) Level() timeline.Level { return timeline.Level{Count: d.Uint(), Bytes: d.Uint()} }

func (d Decoder) memory() timeline.Memory { return timeline.Memory{d.Uint(), d.Uint()} }
