package follow

import (
	"sync"
	"time"

	"cltrace/internal/follow/device"
)

// askingDriver keeps a slow driver from taking a thread for each process.
var askingDriver sync.Mutex

// sampleDevice keeps deviceBytes up to date while the process is busy. A driver can take seconds to answer, so
// nothing waits for this goroutine, and a process that is over in a moment is never looked at.
func (f *Follower) sampleDevice() {
	const (
		firstPause, shortest, longest = 200 * time.Millisecond, 50 * time.Millisecond, 2 * time.Second
		pauseOverCost                 = 50
	)
	var lastCost time.Duration
	for pause := firstPause; f.LocalPID != 0; {
		time.Sleep(pause)
		select {
		case <-f.deviceDue:
		case <-f.lifetime.Done():
		}
		if f.lifetime.Err() != nil {
			return
		}
		askingDriver.Lock()
		began := time.Now()
		bytes := device.NewMeter(f.LocalPID).Bytes()
		f.deviceBytes.Store(bytes)
		cost := time.Since(began)
		askingDriver.Unlock()
		if bytes == 0 {
			pause = min(longest, pause*3/2)
		} else {
			// One slow answer, such as the first, says little about the next.
			pause = min(longest, max(shortest, pauseOverCost*min(cost, lastCost)))
		}
		lastCost = cost
	}
}
