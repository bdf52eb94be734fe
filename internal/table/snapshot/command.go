package snapshot

// Command is one that was pending when its memory died or changed.
type Command struct {
	CallSite  CallSite // of its enqueue
	QueueSite uint32   // plus 1; 0 for a queue that was not seen made
	HasEvent  bool
	Unordered bool // its queue is out of order
}

// HasCommand reports whether errors of this type have one.
func (f Fault) HasCommand() bool {
	return f == FreedWhilePending || f == ReturnedWhilePending || f == ChangedWhilePending
}
