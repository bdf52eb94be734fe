// Package blame says where a climb of memory happens: inside OpenCL calls, and which, or between them.
// It works from measurements taken before and after every call of a few short rounds, and says
// that it cannot tell unless they agree with the climb. docs/architecture.md has the method.
package blame

import (
	"cmp"
	"math"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/calls"
)

// Where is the part of the process in which memory climbs.
type Where int

// The answers.
const (
	Unknown      Where = iota
	BetweenCalls       // in the program's own code, or on a thread that makes no calls
	InsideCalls
	OtherThread // during calls, but not on the thread that makes them
	FirstTouch  // nothing is being allocated: pages that the process already had are coming into use
)

// Answer says where memory climbs.
type Answer struct {
	Where Where
	Calls []Call // the chief ones, for InsideCalls and OtherThread. There may be none
}

// RulesOutCommands says that the climb is known to lie outside commands and the waits for them.
func (a Answer) RulesOutCommands() bool {
	if a.Where == InsideCalls && len(a.Calls) > 0 {
		return groupOf(a.Calls[0].CallSite) != calls.Event
	}
	return a.Where == BetweenCalls
}

// Call is a call site whose calls add memory that is never given back.
type Call struct {
	snapshot.CallSite
	Bytes uint64 // for each call, on average
	Times uint64 // that it was measured
}

const callsNamed = 3

// Find explains the climb of a pool.
func Find(measurements []snapshot.Measurement, pool timeline.Pool) Answer {
	rounds := splitRounds(measurements)
	if len(rounds) < 2 {
		return Answer{}
	}
	if pool == timeline.Resident && isFirstTouch(rounds) {
		return Answer{Where: FirstTouch}
	}
	l := account(rounds, pool)
	between := l.total - l.inside
	switch {
	case l.total <= 0:
		return Answer{}
	case between >= l.total*3/4:
		return Answer{Where: BetweenCalls}
	case between > l.total/2 || between < -l.total/4 || l.hasGapOf(l.total):
		// A driver's threads free between calls what the calls took, which can mask what the program keeps.
		return Answer{}
	case pool == timeline.Resident && !hasHeapCount(rounds):
		// Fresh pages go to whoever allocates next, although the program may have lost the block that the driver freed.
		return Answer{}
	}
	kept := min(l.inside, l.total)
	chief, gain := l.chiefCalls(kept)
	answer := Answer{Where: InsideCalls}
	for _, c := range chief {
		each := c.gain * min(1, kept/gain) / float64(c.times)
		answer.Calls = append(answer.Calls, Call{c.callSite, uint64(math.Round(each)), c.times})
	}
	if pool == timeline.Resident && len(chief) > 0 && !l.isOwnGain(chief[0]) {
		answer.Where = OtherThread
	}
	return answer
}

// hasHeapCount says that the C library's allocator is in use, and was counted.
func hasHeapCount(rounds [][]snapshot.Measurement) bool {
	const leastHeap = 1 << 20 // any driver takes more
	return rounds[len(rounds)-1][0].Heap >= leastHeap
}

// isFirstTouch says that resident memory rises while neither the heap nor the mappings do, as when frames are read into
// one large array. An allocator other than the C library's maps far ahead of its needs, and so would look the same.
func isFirstTouch(rounds [][]snapshot.Measurement) bool {
	first, last := rounds[0], rounds[len(rounds)-1]
	if last[0].Writable == 0 || !hasHeapCount(rounds) {
		return false
	}
	gain := func(g gauge) float64 { return g.gain(g.lowest(first), g.lowest(last)) }
	touched := gain(gaugeOf(timeline.Resident))
	return touched > 0 && gain(heap) < touched/4 && gain(writable) < touched/4
}

func isAbout(value, target float64) bool { return math.Abs(value-target) <= target/4 }

func (l *ledger) hasGapOf(bytes float64) bool {
	return slices.ContainsFunc(l.entries, func(e *entry) bool { return isAbout(e.gapGain, bytes) })
}

// chiefCalls picks the call sites that account for the bytes that calls keep, and sums the gains of all that share
// them. Many calls gain memory that another gives back, as a creation does with its release, so calls are netted by
// group.
func (l *ledger) chiefCalls(kept float64) (chief []*entry, gain float64) {
	var net [calls.KindLimit]float64
	for _, e := range l.entries {
		net[groupOf(e.callSite)] += e.gain
	}
	largestFirst := slices.SortedStableFunc(slices.Values(l.entries), func(a, b *entry) int {
		return cmp.Compare(b.gain, a.gain)
	})
	for _, e := range largestFirst {
		if isAbout(e.gain, kept) && math.Abs(net[groupOf(e.callSite)]) > kept/4 {
			return []*entry{e}, e.gain
		}
	}
	for _, e := range largestFirst {
		// A group that keeps far more than the whole has its memory freed by another group.
		if group := net[groupOf(e.callSite)]; e.gain <= 0 || group < kept/4 || group > 2*kept {
			continue
		}
		gain += e.gain
		if len(chief) == 0 || len(chief) < callsNamed && e.gain >= chief[0].gain/4 {
			chief = append(chief, e)
		}
	}
	return chief, gain
}

// groupOf returns the kind of object that a call works on. Commands and waits go with their events.
func groupOf(callSite snapshot.CallSite) calls.Kind {
	switch call := &calls.Table[callSite.Call()]; {
	case call.Operation == calls.OpBuild || call.Operation == calls.OpCompile:
		return calls.Program
	case call.Kind == calls.None || call.Kind == calls.Mapping:
		return calls.Event
	default:
		return call.Kind.Family()
	}
}

// isOwnGain tells a call that takes memory from one that only lasts long, while another thread takes it.
// The first has more than its share of the gain, or has the page faults to go with it.
func (l *ledger) isOwnGain(e *entry) bool {
	const page, hugePage = 4 << 10, 2 << 20
	bytesPerFault := float64(page)
	if e.gain >= hugePage*float64(e.times) {
		bytesPerFault = hugePage
	}
	return e.gain/l.total >= 2*e.micros/l.micros || e.faults*bytesPerFault >= min(e.gain, l.total)/4
}
