package observe

import (
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/record"
)

// roundsKept is how many rounds of measurements are kept. Earlier ones may be of start-up.
const roundsKept = 3

// Readings has the readings of memory that were taken around calls.
type Readings struct {
	list  []snapshot.Measurement
	words uint64 // of the trace that all measurements so far have taken up
}

// List returns those of the latest few rounds, in order.
func (m *Readings) List() []snapshot.Measurement { return slices.Clone(m.list) }

// Apply takes in a measurement, and returns false for one that no cltrace wrote.
func (m *Readings) Apply(position uint64, r record.Record) bool {
	read := r.AsMeasurement()
	callSite, valid := snapshot.CallSiteOfSite(read.Site)
	if !valid {
		return false
	}
	if len(m.list) > 0 && m.list[0].Round+roundsKept <= read.Round {
		m.list = slices.DeleteFunc(m.list, func(old snapshot.Measurement) bool {
			return old.Round+roundsKept <= read.Round
		})
	}
	m.list = append(m.list, snapshot.Measurement{
		CallSite: callSite, Returned: record.Edge(read.Edge) == record.EdgeReturn, Round: read.Round, Thread: read.Thread,
		Micros: read.Micros, Progress: position - m.words, Faults: read.Faults,
		Memory: timeline.Memory{timeline.Resident: read.Resident, timeline.Device: read.Device},
		Heap:   read.Heap, Writable: read.Writable,
	})
	m.words += uint64(len(r))
	return true
}
