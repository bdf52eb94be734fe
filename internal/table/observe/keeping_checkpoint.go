package observe

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/wire"
)

// Encode writes all that has been gathered into a checkpoint.
func (k *Keeping) Encode(w *wire.Writer) {
	w.Uints(k.clock.step, k.clock.next, uint64(len(k.clock.ticks)))
	for _, t := range k.clock.ticks {
		w.Uints(t.time, t.created, t.position)
	}
	w.Uint(uint64(len(k.evicted)))
	for site, count := range k.evicted {
		w.Uints(uint64(site), count)
	}
	k.tornDown.encode(w)
	w.Uint(wire.Bit(k.atShutdown != nil))
	if result := k.atShutdown; result != nil {
		w.Uints(result.Tests, result.Halfway)
		tally(result.Sites).encode(w)
	}
}

func (t tally) encode(w *wire.Writer) {
	w.Uint(uint64(len(t)))
	for site, kept := range t {
		w.Uints(uint64(site), kept.All.Count, kept.All.Bytes, kept.InBodies.Count, kept.InBodies.Bytes,
			kept.Unused.Count, kept.Unused.Bytes, kept.Evicted, uint64(len(kept.ByTest)))
		for scope, made := range kept.ByTest {
			w.String(scope.Test)
			w.Uints(made.Count, made.Bytes, made.Reused)
		}
	}
}

// Decode reads what Encode wrote, for a table with a number of sites.
func (k *Keeping) Decode(d Decoder, sites int) {
	const longestStep = 1 << 60
	k.clock.step, k.clock.next = d.Below(longestStep), d.Uint()
	for range d.Below(mostTicks + 1) {
		k.clock.ticks = append(k.clock.ticks, tick{d.Below(longestStep), d.Uint(), d.Uint()})
	}
	k.evicted = map[uint32]uint64{}
	for range d.Len() {
		site := uint32(d.Below(uint64(sites)))
		k.evicted[site] = d.Uint()
	}
	k.tornDown = d.readTally(sites)
	if d.Below(2) == 1 {
		k.atShutdown = &snapshot.Keeping{AtShutdown: true, Tests: d.Uint(), Halfway: d.Uint(), Sites: d.readTally(sites)}
	}
}

func (d Decoder) readTally(sites int) tally {
	level := func() timeline.Level { return timeline.Level{Count: d.Uint(), Bytes: d.Uint()} }
	t := tally{}
	for range d.Len() {
		kept := t.of(uint32(d.Below(uint64(sites))))
		kept.All, kept.InBodies, kept.Unused, kept.Evicted = level(), level(), level(), d.Uint()
		for range d.Len() {
			kept.ByTest.Add(snapshot.Scope{Test: d.String()},
				snapshot.InScope{Count: d.Uint(), Bytes: d.Uint(), Reused: d.Uint()})
		}
	}
	return t
}
