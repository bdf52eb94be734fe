package follow

import (
	"context"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/proc"
)

// watchEnd learns how the process ends, although the follower is not its parent, and notes that in the trace.
// It returns a channel that is closed once that is done, or has proved impossible.
func (f *Follower) watchEnd() <-chan struct{} {
	done := make(chan struct{})
	descriptor, err := unix.PidfdOpen(f.LocalPID, 0)
	if err != nil {
		close(done)
		return done
	}
	_ = unix.SetNonblock(descriptor, true) // so that Go's poller waits for it, and closing it ends the wait
	process := os.NewFile(uintptr(descriptor), "pidfd")
	context.AfterFunc(f.lifetime, func() { process.Close() })
	f.helpers.Go(func() {
		defer close(done)
		if connection, err := process.SyscallConn(); err == nil {
			_ = connection.Read(f.noteEnd) // it fails if the trace is closed first
		}
	})
	return done
}

// noteEnd returns false if the process has not ended yet.
func (f *Follower) noteEnd(pidfd uintptr) bool {
	if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}}, 0); ready <= 0 {
		return false
	}
	switch status, known := exitStatus(int(pidfd), f.LocalPID); {
	case known && status.Signaled():
		atomic.StoreUint64(&f.journal.Shared.Signal, uint64(status.Signal()))
	case known && status.ExitStatus() == 0:
		atomic.StoreUint64(&f.journal.Shared.EndedWell, 1)
	case known && atomic.LoadUint64(&f.journal.Shared.Exited) == 0: // otherwise it may be our gate's
		atomic.StoreUint64(&f.journal.Shared.Status, uint64(status.ExitStatus()))
	}
	f.hasEnded.Store(true)
	f.wake()
	return true
}

// exitStatus asks the zombie, which lasts only until its parent waits, and then the pidfd,
// which knows from that moment on (since Linux 6.15).
func exitStatus(pidfd, pid int) (status syscall.WaitStatus, known bool) {
	if status, known = proc.Of(pid).ExitStatus(); known {
		return status, true
	}
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(pidfd, &info) != nil || info.Mask&unix.PIDFD_INFO_EXIT == 0 {
		return 0, false
	}
	return syscall.WaitStatus(info.Exit_code), true
}

// awaitEnd waits for the status of a process that has let go of its trace. One that lives on has called exec.
func (f *Follower) awaitEnd() {
	const interval, limit = 20 * time.Millisecond, 5 * time.Second // a driver can be slow to let a process go
	if atomic.LoadUint64(&f.journal.Shared.Exited) != 0 {
		return
	}
	for start := time.Now(); time.Since(start) < limit; {
		select {
		case <-f.ended:
			return
		case <-time.After(interval):
		}
		if proc.Of(f.LocalPID).Stat().HasMemory {
			atomic.StoreUint64(&f.journal.Shared.EndedWell, 1)
			return
		}
	}
}
