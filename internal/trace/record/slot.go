package record

// The program reads no clock for a call, so the follower times them. It replaces the site in a slot's Calling by a
// stamp, which has the same stack and call and the time at which it first saw them. The program wipes the stamp
// as it would the site, so a stamp that is still there belongs to a call that has not returned.
const (
	stamped    = 1 << 63
	tickMillis = 100
	tickMask   = 1<<30 - 1 // the ticks lie below InCallback, from CallShift on
	stackBits  = 20        // enough for MaxID; the call lies above them
)

// siteIn returns the site, without its route, that a word of a slot has, whether stamped or not.
func siteIn(word uint64) uint64 {
	if word&stamped == 0 {
		return word & (1<<RouteShift - 1)
	}
	return word&(1<<stackBits-1) | uint64(uint32(word)>>stackBits)<<CallShift
}

// NeedsStamp reports whether the thread is in a call that the follower has not seen.
func (s *Slot) NeedsStamp() bool { return s.Calling != 0 && s.Calling&stamped == 0 }

// Stamp returns what stands for Calling once the follower has seen it.
func (s *Slot) Stamp(millis uint64) uint64 {
	stack, call, _ := SplitSite(s.Calling)
	return stamped | (millis/tickMillis&tickMask)<<CallShift | uint64(uint32(call)<<stackBits|stack)
}

// StalledMillis is how long a call must have waited to pass for a hang.
const StalledMillis = 1000

// Activity is a call that has not returned.
type Activity struct {
	Site    uint64
	Millis  uint64    // for which the follower has seen it
	Awaited [3]uint64 // handles, or 0
	// InCallback says that a callback made the call, and RunsCallback that the call is waiting for one to return.
	InCallback, RunsCallback bool
	IsOwn                    bool // cltrace made the call itself
}

// Activity returns the call that the slot's thread is in, as of a header's WatchedAt.
func (s *Slot) Activity(watchedAt uint64) (a Activity, isInCall bool) {
	a.Site = siteIn(s.Calling)
	if ticks := (watchedAt/tickMillis - s.Calling>>CallShift) & tickMask; s.Calling&stamped != 0 && ticks < tickMask/2 {
		a.Millis = ticks * tickMillis // a stamp may be newer than the header that was read
	}
	if s.Callback != 0 {
		a.RunsCallback = siteIn(s.Callback) == a.Site
		a.InCallback = !a.RunsCallback
	}
	if siteIn(s.Waiter) == a.Site {
		a.Awaited = s.Awaited
	}
	a.Site, a.IsOwn = a.Site&^OwnCall, a.Site&OwnCall != 0
	return a, s.Calling != 0
}
