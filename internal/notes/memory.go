package notes

import (
	"fmt"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

// PileUp is a queue that was given many commands with no wait.
type PileUp struct {
	Commands uint64
	Call     string // that enqueued most of them
	Queue    report.Stack
}

// Words implements report.Facts.
func (n PileUp) Words(at string) string {
	return fmt.Sprintf(
		"%s piled up on the queue made at %s with no finish, wait or blocking call, chiefly from %s at %s. "+
			"The driver keeps each until it has run; call clFinish now and then",
		plain.Count(n.Commands, "command"), where(n.Queue), n.Call, at)
}

// Queued is a site whose released objects piled up in the driver.
type Queued struct{ Most Objects }

// Words implements report.Facts.
func (n Queued) Words(string) string {
	return fmt.Sprintf("up to %s was released but still queued, in %s\n"+
		"The driver keeps each until the commands that use it have run, and the peak does not count that\n"+
		"Wait for them now and then, with clFinish or an event, or use one object again",
		plain.Bytes(n.Most.Bytes), n.Most.withoutBytes().words())
}

// Collected is a large part of the peak that a garbage collector released, or at least another thread.
type Collected struct {
	AtPeak    Objects
	Released  report.Stack
	Collector string // the collector's function, if one is in that stack
}

// Words implements report.Facts.
func (n Collected) Words(string) string {
	text := plain.Bytes(n.AtPeak.Bytes) + " of the peak was " + n.AtPeak.withoutBytes().words()
	if n.Collector != "" {
		return text + ", which the garbage collector released, in " + n.Collector + "\n" +
			"A collector does not see the device's memory, and lets it pile up. Release each when its work is done"
	}
	return text + ", which another thread released, at " + where(n.Released) + "\n" +
		"If that is a garbage collector's thread, it lets them pile up. Release each when its work is done"
}
