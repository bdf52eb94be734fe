package follow

import (
	"sync/atomic"
	"time"

	"cltrace/internal/follow/device"
	"cltrace/internal/proc"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/journal"
)

// While a process's memory climbs with no objects to explain it, the follower reads that memory
// before and after each call, with the calling thread waiting. That is slow, so it is done in
// short rounds, ever further apart.
const (
	costShare      = 40 // the process waits for about one part in this many of its time
	firstRounds    = 3  // these come whatever they cost, because an answer needs several
	fewestReadings = 24
	enoughReadings = 128
	mostReadings   = 4000
	shortestPause  = 200 * time.Millisecond
)

// roundsUnderWay makes processes take turns, since a round takes a thread.
var roundsUnderWay = make(chan struct{}, 2)

// rounds is the schedule of one process's rounds.
type rounds struct {
	number uint64
	// notBefore is when the next may begin. It is nil while one is under way.
	notBefore atomic.Pointer[time.Time]
}

// measureIfClimbing begins a round if one is due. It runs on the goroutine that owns the table.
func (f *Follower) measureIfClimbing() {
	notBefore := f.rounds.notBefore.Load()
	if f.LocalPID == 0 || f.rounds.number > 0 && (notBefore == nil || time.Now().Before(*notBefore)) {
		return
	}
	onDevice := f.Table.MayBeClimbing(timeline.Device)
	if !onDevice && !f.Table.MayBeClimbing(timeline.Resident) {
		return
	}
	select {
	case roundsUnderWay <- struct{}{}:
	default:
		return
	}
	f.rounds.number++
	f.rounds.notBefore.Store(nil)
	f.journal.BeginRound(f.rounds.number)
	pause := max(shortestPause, time.Since(time.Unix(0, int64(f.Started())))/3)
	isEarly := f.rounds.number < firstRounds
	f.helpers.Go(func() {
		cost := f.serveRound(pause, onDevice)
		f.journal.EndRound()
		<-roundsUnderWay
		if !isEarly {
			pause = max(pause, costShare*cost)
		}
		f.rounds.notBefore.Store(new(time.Now().Add(pause)))
	})
}

// serveRound gives readings until there are enough, and returns what they cost the process.
func (f *Follower) serveRound(pause time.Duration, onDevice bool) time.Duration {
	meter := &device.Meter{}
	if onDevice {
		meter = device.NewMeter(f.LocalPID)
	}
	began, budget := time.Now(), pause/costShare
	read := func(thread uint64) journal.Reading {
		process := proc.Of(f.LocalPID)
		resident, writable := process.PrivateMemory()
		return journal.Reading{
			Resident: resident, Writable: writable, Device: meter.Bytes(),
			Faults: process.Thread(int(thread)).Stat().MinorFaults, // 0 in another pid namespace
			Micros: uint64(time.Since(began).Microseconds()),
		}
	}
	for readings := 0; ; {
		goesOn, cost := f.journal.Round()
		switch {
		case !goesOn, f.lifetime.Err() != nil, readings >= mostReadings, cost >= pause,
			readings >= enoughReadings && cost >= budget,
			readings >= fewestReadings && time.Since(began) >= pause:
			return cost
		case f.journal.ServeReading(20*time.Millisecond, read):
			readings++
		}
	}
}
