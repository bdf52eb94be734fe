package follow

import (
	"sync/atomic"
	"time"

	"cltrace/internal/proc"
)

// pulse shows the program that its follower lives, however long an answer takes. It also samples the
// program's memory, which the program then records without a system call of its own.
func (f *Follower) pulse() {
	ticks := time.NewTicker(50 * time.Millisecond)
	defer ticks.Stop()
	for header := f.journal.Shared; ; {
		atomic.AddUint64(&header.Heartbeat, 1)
		resident, _ := proc.Of(f.LocalPID).PrivateMemory()
		atomic.StoreUint64(&header.Resident, resident)
		atomic.StoreUint64(&header.Device, f.deviceBytes.Load())
		select {
		case <-ticks.C:
		case <-f.closing:
			return
		}
	}
}
