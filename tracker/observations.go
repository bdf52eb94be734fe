package tracker

import (
	"iter"
	"slices"

	"cltrace/internal/table/observe"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

// observations is the state behind snapshot.Observations. None of it bears on ownership.
type observations struct {
	ending      observe.Ending
	lastCommand uint64 // its position
	keepers     []snapshot.InContext
	failures    observe.Failures
	queued      undestroyed
	readings    observe.Readings
	threads     observe.Threads
}

// observe applies a record that has no bearing on ownership.
func (t *Table) observe(position uint64, r record.Record) bool {
	switch r.Type() {
	case record.TypeNoMemory:
		return t.observed.failures.AddShortage(r.AsNoMemory(), t.observed.queued.bytes(), &t.timeline)
	case record.TypeBuildFailure:
		failure := r.AsBuildFailure()
		return t.observed.failures.AddBuild(failure.Site, r.Text(failure.Bytes))
	case record.TypeFailure:
		return t.applyFailure(position, r.AsFailure(), r.Tail())
	case record.TypeFault:
		fault := r.AsFault()
		t.observed.ending.Fault = &snapshot.Signal{
			Number: fault.Signal, Stack: uint32(fault.Stack % record.MaxID), Stray: fault.Stray != 0,
		}
	case record.TypeDriver:
		t.markDriver(uint32(r.AsDriver().Module))
	case record.TypeMeasurement:
		return t.observed.readings.Apply(position, r)
	case record.TypeThreadEnd:
		t.observed.threads.Apply(position, r.AsThreadEnd(), &t.objects)
		t.endLocalsOf(r.AsThreadEnd())
	case record.TypeWatched:
		t.watch(r.AsWatched().Handle)
	case record.TypeDestroyed:
		t.driverDestroyed(r.AsDestroyed())
	case record.TypeDeviceMemory:
		t.timeline.Device(r.AsDeviceMemory().Bytes)
	}
	return true
}

func (t *Table) observations(h *timeline.History) snapshot.Observations {
	o := &t.observed
	return snapshot.Observations{
		Calls:        slices.Clone(o.ending.InCall),
		InFlight:     t.inFlight(),
		FailedCalls:  t.failedCalls(),
		Keepers:      slices.Clone(o.keepers),
		Fault:        o.ending.Fault,
		Shortages:    slices.Clone(o.failures.Shortages),
		FailedBuilds: slices.Clone(o.failures.Builds),
		Queued:       o.queued.highest(),
		PeakReleases: t.peakReleases(h),
		Measurements: o.readings.List(),
		LastReleases: t.lastReleases(),
	}
}

func (t *Table) lastReleases() []snapshot.CallSite {
	var callSites []snapshot.CallSite
	for _, r := range t.dead {
		if callSite := t.objects.at(r).released; callSite != 0 {
			callSites = append(callSites, callSite)
		}
	}
	slices.Sort(callSites)
	return slices.Compact(callSites)
}

func (o *observations) encode(w *wire.Writer) {
	o.failures.Encode(w)
	o.queued.encode(w)
	o.readings.Encode(w)
	o.threads.Encode(w)
}

func (d decoder) readObservations() {
	if d.Version == 2 {
		d.observed.ending.InCall = wire.ReadList(d.Reader, func() snapshot.Call {
			return snapshot.Call{CallSite: d.callSite()}
		})
	}
	d.observed.failures.Decode(d.forObservers())
	d.readQueued()
	d.observed.readings.Decode(d.forObservers())
	d.observed.threads.Decode(d.forObservers())
}

func (d decoder) siteNumber() uint32 { return uint32(d.Below(uint64(len(d.sites)))) }

func (d decoder) forObservers() observe.Decoder {
	return observe.Decoder{Reader: d.Reader, CallSite: d.callSite, Site: d.siteNumber, Misuse: d.misuse}
}

// MayBeClimbing says whether a pool of memory is rising with no objects to explain it.
func (t *Table) MayBeClimbing(pool timeline.Pool) bool { return t.timeline.MayBeClimbing(pool) }

func (o *object) birth() observe.Birth {
	_, thread := record.SplitWhen(o.when)
	return observe.Birth{Position: o.born, Thread: thread}
}

// Births and Len make the slab an observe.Living.
func (s *slab) Births() iter.Seq[observe.Birth] {
	return func(yield func(observe.Birth) bool) {
		for r := ref(1); r < s.size; r++ {
			if o := s.at(r); o.is(inUse) && !o.is(gone) && !yield(o.birth()) {
				return
			}
		}
	}
}

func (s *slab) Len() int { return int(s.size) }

// endedMakers is snapshot.Observations.EndedThreads while it is being filled.
type endedMakers map[uint32][]uint64

// add leaves out a thread that made the object before too, which keeps the list short for most groups.
func (makers endedMakers) add(group uint32, end uint64) {
	if end == 0 {
		return
	}
	if list := makers[group]; len(list) == 0 || list[len(list)-1] != end {
		makers[group] = append(list, end)
	}
}
