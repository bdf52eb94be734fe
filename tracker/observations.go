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
	inCall []snapshot.Place
	failures
	queued   undestroyed
	readings observe.Readings
	threads  observe.Threads
}

// DiedIn says that the process died while a thread was in the call with this site.
func (t *Table) DiedIn(site uint64) {
	t.confirmSuspects(site)
	if place, valid := placeOf(site); valid && !slices.Contains(t.observed.inCall, place) {
		t.observed.inCall = append(t.observed.inCall, place)
	}
}

// observe applies a record that has no bearing on ownership.
func (t *Table) observe(position uint64, r record.Record) bool {
	switch r.Type() {
	case record.TypeNoMemory:
		return t.addShortage(r.AsNoMemory())
	case record.TypeBuildFailure:
		failure := r.AsBuildFailure()
		return t.addFailedBuild(failure.Site, r.Text(failure.Bytes))
	case record.TypeMeasurement:
		return t.observed.readings.Apply(position, r)
	case record.TypeThreadEnd:
		t.observed.threads.Apply(position, r.AsThreadEnd(), &t.objects)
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
		InCall:       slices.Clone(o.inCall),
		Shortages:    slices.Clone(o.shortages),
		FailedBuilds: slices.Clone(o.builds),
		Queued:       o.queued.highest(),
		PeakReleases: t.peakReleases(h),
		Measurements: o.readings.List(),
		LastReleases: t.lastReleases(),
	}
}

func (t *Table) lastReleases() []snapshot.Place {
	var places []snapshot.Place
	for _, r := range t.dead {
		if place := t.objects.at(r).released; place != 0 {
			places = append(places, place)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

func (o *observations) encode(w *wire.Writer) {
	w.Uint(uint64(len(o.inCall)))
	for _, place := range o.inCall {
		w.Uint(uint64(place))
	}
	o.failures.encode(w)
	o.queued.encode(w)
	o.readings.Encode(w)
	o.threads.Encode(w)
}

func (d decoder) readObservations() {
	for range d.Len() {
		d.observed.inCall = append(d.observed.inCall, d.place())
	}
	d.readFailures()
	d.readQueued()
	d.observed.readings.Decode(d.forObservers())
	d.observed.threads.Decode(d.forObservers())
}

func (d decoder) siteNumber() uint32 { return uint32(d.Below(uint64(len(d.sites)))) }

func (d decoder) forObservers() observe.Decoder {
	return observe.Decoder{Reader: d.Reader, Place: d.place, Misuse: d.misuse}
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
