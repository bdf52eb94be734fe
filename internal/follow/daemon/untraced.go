package daemon

import (
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/base/secret"
	"cltrace/internal/proc"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

// timeToLeave is how long a new child gets to call setsid.
const timeToLeave = 200 * time.Millisecond

// hasUntracedDaemon looks for a daemon that has made no OpenCL call so far, and so has no trace.
// A parent that is still there, waiting for its report, has a daemon only once a copy has left its session.
func (all Processes) hasUntracedDaemon(p *snapshot.Process, header record.Header) bool {
	if host, _ := os.Hostname(); host != p.Host {
		return false
	}
	traced := map[int]bool{}
	for _, other := range all {
		traced[other.PID] = true
	}
	copies := slices.DeleteFunc(proc.RunningCopies(p.Started), func(pid int) bool {
		return traced[pid] || !isCopyOf(p, header, proc.Of(pid))
	})
	session, err := unix.Getsid(p.PID)
	if err != nil || !p.Exited && !p.EndedWell || !proc.Of(p.PID).IsRunning() || len(copies) == 0 {
		return len(copies) > 0
	}
	hasLeft := func(pid int) bool {
		own, err := unix.Getsid(pid)
		return err == nil && own != session
	}
	for start := time.Now(); !slices.ContainsFunc(copies, hasLeft); time.Sleep(time.Millisecond) {
		if time.Since(start) > timeToLeave {
			return false
		}
	}
	return true
}

// isCopyOf goes by the command only where it must: a daemon may change its title, and another run may have the same.
func isCopyOf(p *snapshot.Process, header record.Header, other proc.Folder) bool {
	if start := other.Stat().StackStart; start != 0 && header.StackStart != 0 {
		return start == header.StackStart
	}
	return slices.Equal(secret.Hide(other.Command()), p.Command)
}
