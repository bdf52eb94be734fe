package tracker

import (
	"iter"
	"slices"

	"cltrace/internal/table/observe"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/record"
)

// observations is the state behind snapshot.Observations. None of it bears on ownership.
type observations struct {
	ending      observe.Ending
	lastCommand uint64 // its position
	keepers     []snapshot.InContext
	failures    observe.Failures
	queued      observe.Queued
	readings    observe.Readings
	threads     observe.Threads
}

// observe applies a record that has no bearing on ownership.
func (t *Table) observe(position uint64, r record.Record) bool {
	switch r.Type() {
	case record.TypeNoMemory:
		return t.observed.failures.AddShortage(r.AsNoMemory(), t.observed.queued.Bytes(), &t.timeline)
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
		if _, o := t.existing(r.AsWatched().Handle); o != nil {
			o.flags |= watched
		}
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
		Queued:       o.queued.Highest(),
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

func (t *Table) driverDestroyed(d record.Destroyed) {
	r, o := t.find(d.Handle)
	if o != nil {
		o.flags &^= watched // some drivers destroy what we take to be held, such as a mapped buffer
	}
	_, released := t.find(d.Releasing)
	withLastChild := released != nil && released.parent == r
	t.observed.queued.Remove(d.Handle, d.Releasing != d.Handle && !withLastChild)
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
		for o := range s.all {
			if !o.is(gone) && !yield(o.birth()) {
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
