package runner

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"cltrace/internal/proc"

	"golang.org/x/sys/unix"
)

// grace is how long descendants get to end after the command has.
const grace = 2 * time.Second

// family is the command and everything that it starts.
type family struct {
	pid        int
	incoming   chan os.Signal
	statuses   map[int]syscall.WaitStatus // of the processes which we reaped
	inherited  []proc.Process             // what ran below us before the command, and is none of its family
	stragglers []proc.Process
}

type ending struct {
	pid    int
	status syscall.WaitStatus
}

var passedOn = []os.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM,
}

// start leaves the command in our process group, with our descriptors, so that the terminal is its own.
func start(path string, command, environment []string) (*family, error) {
	// Orphans become our children, which is how we know when the last descendant has gone.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil && !errors.Is(err, unix.EINVAL) {
		return nil, err
	}
	f := &family{
		incoming: make(chan os.Signal, 16), statuses: map[int]syscall.WaitStatus{}, inherited: inheritedProcesses(),
	}
	ignoreAsInherited()
	for _, s := range passedOn {
		if !signal.Ignored(s) {
			signal.Notify(f.incoming, s)
		}
	}
	var err error
	f.pid, err = forkExec(path, command, environment)
	if errors.Is(err, syscall.ENOEXEC) && isText(path) {
		f.pid, err = forkExec("/bin/sh", append([]string{"sh", path}, command[1:]...), environment)
	}
	if err != nil {
		signal.Stop(f.incoming)
		return nil, err
	}
	return f, nil
}

// wait returns the command's status, once its descendants have ended or had their grace.
func (f *family) wait() (status int) {
	defer signal.Stop(f.incoming)
	endings := make(chan ending)
	go f.reap(endings)
	var timeUp <-chan time.Time
	for {
		select {
		case end, more := <-endings:
			if !more {
				return status
			}
			f.statuses[end.pid] = end.status
			if end.pid == f.pid && timeUp == nil {
				status, timeUp = statusOf(end.status), time.After(grace)
			}
		case s := <-f.incoming:
			if timeUp != nil {
				timeUp = time.After(0)
			} else if !f.hasToo(s) {
				_ = syscall.Kill(f.pid, s.(syscall.Signal)) // it may just have ended
			}
		case <-timeUp:
			f.stragglers = proc.Descendants(os.Getpid(), f.inherited)
			return status
		}
	}
}

// reap goes on until none of the family is left. It looks between waits, so that a child
// which forks and ends meanwhile is still there to be seen.
func (f *family) reap(endings chan<- ending) {
	defer close(endings)
	for commandEnded := false; !commandEnded || len(f.inherited) == 0 || proc.HasChild(os.Getpid(), f.inherited); {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err == nil && status.Stopped() {
			continue // a thread that the scan has stopped
		}
		if err == nil {
			commandEnded = commandEnded || pid == f.pid
			endings <- ending{pid, status}
		} else if !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

// hasToo reports whether a signal is likely to be from a key, which the terminal has sent
// to the command as well. Many programs take a second Ctrl-C to mean "don't clean up".
func (f *family) hasToo(s os.Signal) bool {
	if s != syscall.SIGINT && s != syscall.SIGQUIT {
		return false
	}
	terminal, err := os.OpenFile("/dev/tty", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	group, _ := syscall.Getpgid(f.pid)
	return err == nil && int(foreground) == group
}
