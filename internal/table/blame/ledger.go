package blame

import (
	"cmp"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
)

// ledger adds up what was gained inside the calls from each call site, and between calls.
type ledger struct {
	entries       []*entry // in order of first sight
	byCallSite    map[snapshot.CallSite]*entry
	total, inside float64 // bytes
	micros        float64
}

type entry struct {
	callSite snapshot.CallSite
	times    uint64
	gain     float64 // bytes, inside the calls
	gapGain  float64 // from their returns to the next calls
	micros   float64
	faults   float64 // of the calling thread
}

// gauge reads one sort of memory from a measurement.
type gauge func(snapshot.Measurement) float64

func (g gauge) gain(from, to snapshot.Measurement) float64 { return g(to) - g(from) }

// rate is the gain for each word that the process records, which measuring does not change.
func (g gauge) rate(from, to snapshot.Measurement) float64 {
	return g.gain(from, to) / (float64(to.Progress) - float64(from.Progress))
}

// lowest returns the measurement of a round that has the least temporaries in it.
func (g gauge) lowest(round []snapshot.Measurement) snapshot.Measurement {
	return slices.MinFunc(round, func(a, b snapshot.Measurement) int { return cmp.Compare(g(a), g(b)) })
}

var (
	heap     gauge = func(m snapshot.Measurement) float64 { return float64(m.Heap) }
	writable gauge = func(m snapshot.Measurement) float64 { return float64(m.Writable) }
)

func gaugeOf(pool timeline.Pool) gauge {
	return func(m snapshot.Measurement) float64 { return float64(m.Memory[pool]) }
}

// account books those of two or more rounds that show the same climb as the run around them.
func account(rounds [][]snapshot.Measurement, pool timeline.Pool) *ledger {
	l := &ledger{byCallSite: map[snapshot.CallSite]*entry{}}
	earlier, later := rounds[len(rounds)-2], rounds[len(rounds)-1]
	read := gaugeOf(pool)
	longTerm := read.rate(read.lowest(earlier), read.lowest(later))
	// The heap's own count is exact and says who keeps a block, so it is used where it shows the climb.
	if rate := heap.rate(heap.lowest(earlier), heap.lowest(later)); pool == timeline.Resident && rate >= longTerm/2 {
		read, longTerm = heap, rate
	}
	for _, round := range rounds {
		if rate := read.rate(round[0], round[len(round)-1]); rate > longTerm/3 && rate < longTerm*3 {
			l.book(round, read)
		}
	}
	return l
}

// splitRounds returns the whole loops of each round that has any.
func splitRounds(measurements []snapshot.Measurement) (rounds [][]snapshot.Measurement) {
	start := 0
	for i, m := range measurements {
		if i+1 == len(measurements) || measurements[i+1].Round != m.Round {
			if loops := wholeLoops(measurements[start : i+1]); loops != nil {
				rounds = append(rounds, loops)
			}
			start = i + 1
		}
	}
	return rounds
}

// wholeLoops cuts a round to whole turns of the program's outermost loop, so that temporaries cancel.
// That loop's calls are the rarest of those that recur through much of the round.
func wholeLoops(round []snapshot.Measurement) []snapshot.Measurement {
	type caller struct {
		callSite snapshot.CallSite
		thread   uint64
	}
	type recurrence struct{ first, last, times int }
	var all []*recurrence
	byCaller := map[caller]*recurrence{}
	longest := 0
	for i, m := range round {
		if m.Returned {
			continue
		}
		r := byCaller[caller{m.CallSite, m.Thread}]
		if r == nil {
			r = &recurrence{first: i}
			byCaller[caller{m.CallSite, m.Thread}] = r
			all = append(all, r)
		}
		r.last = i
		r.times++
		longest = max(longest, r.last-r.first)
	}
	if longest == 0 {
		return nil
	}
	all = slices.DeleteFunc(all, func(r *recurrence) bool { return 3*(r.last-r.first) < longest })
	rarest := slices.MinFunc(all, func(a, b *recurrence) int { return a.times - b.times })
	return round[rarest.first : rarest.last+1]
}

// book gives each step's gain to the call that began last among those under way, or else to the gap after a call.
func (l *ledger) book(round []snapshot.Measurement, read gauge) {
	var open []snapshot.Measurement
	for i, m := range round[:len(round)-1] {
		if m.Returned {
			open = l.close(open, m)
		} else {
			open = append(open, m)
			l.entry(m.CallSite).times++
		}
		gain, micros := read.gain(m, round[i+1]), float64(round[i+1].Micros)-float64(m.Micros)
		l.total += gain
		l.micros += micros
		if len(open) == 0 {
			l.entry(m.CallSite).gapGain += gain
			continue
		}
		e := l.entry(open[len(open)-1].CallSite)
		e.gain += gain
		e.micros += micros
		l.inside += gain
	}
}

// close takes the call that has returned out of those under way, and books its thread's page faults.
func (l *ledger) close(open []snapshot.Measurement, returned snapshot.Measurement) []snapshot.Measurement {
	for i, began := range slices.Backward(open) {
		if began.Thread == returned.Thread && began.CallSite == returned.CallSite {
			if began.Faults != 0 && returned.Faults > began.Faults {
				l.entry(began.CallSite).faults += float64(returned.Faults - began.Faults)
			}
			return slices.Delete(open, i, i+1)
		}
	}
	return open
}

func (l *ledger) entry(callSite snapshot.CallSite) *entry {
	if l.byCallSite[callSite] == nil {
		l.byCallSite[callSite] = &entry{callSite: callSite}
		l.entries = append(l.entries, l.byCallSite[callSite])
	}
	return l.byCallSite[callSite]
}
