package follow

import (
	"os"
	"time"

	"cltrace/internal/proc"
	"cltrace/internal/trace/record"
)

// outwaitDriver waits for the lock of a process that has gone. NVIDIA's driver keeps a dead
// process's memory, and so the lock, for a moment. A living process in another pid namespace
// looks the same until it writes, so the wait is bounded and happens once.
func (t *Trace) outwaitDriver() {
	const limit, interval = 5 * time.Second, 2 * time.Millisecond
	if host, _ := os.Hostname(); t.waited || host != t.Host() || t.reader.OutOfSight() ||
		proc.Of(t.PID()).IsRunning() {
		return
	}
	t.waited = true
	head := t.reader.Header.Head
	deadline := time.Now().Add(limit)
	for t.Alive() && t.reader.Header.Head == head && time.Now().Before(deadline) {
		time.Sleep(interval)
		t.reader.CatchUp(0)
	}
}

// awaitFollower gives the follower of a process that has just died a moment to finish. Only it learns the signal.
func (t *Trace) awaitFollower() {
	const limit, interval = 2 * time.Second, 5 * time.Millisecond
	isAtWork := func(h *record.Header) bool {
		return h.Exited == 0 && h.Sealed == 0 && h.Follower != 0 && h.Follower != record.FollowerGone &&
			int(h.Follower) != os.Getpid() && t.reader.SharesPIDs() && proc.Of(int(h.Follower)).IsRunning()
	}
	for start := time.Now(); isAtWork(&t.reader.Header) && t.reader.Damage == nil && time.Since(start) < limit; {
		time.Sleep(interval)
		t.reader.Refresh()
	}
}
