package runner

import (
	"errors"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"cltrace/internal/follow"
	"cltrace/internal/proc"

	"golang.org/x/sys/unix"
)

// settling is how long a signal is held back. timeout sends one to cltrace, and a moment later to the group.
const settling = 50 * time.Millisecond

// family is the command and everything that it starts.
type family struct {
	pid        int
	incoming   chan os.Signal
	witness    witness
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
	f.witness = startWitness() // after the command, which has then had every signal that the witness has
	return f, nil
}

// wait returns the command's status, once its descendants have ended or had their grace.
func (f *family) wait() (status int) {
	defer signal.Stop(f.incoming)
	endings := make(chan ending)
	go f.reap(endings)
	var timeUp, settled <-chan time.Time
	received := map[syscall.Signal]bool{}
	for {
		select {
		case end, more := <-endings:
			if !more {
				return status
			}
			f.statuses[end.pid] = end.status
			if end.pid == f.pid && timeUp == nil {
				status, timeUp = statusOf(end.status), time.After(follow.Grace)
				f.witness.dismiss()
			}
		case s := <-f.incoming:
			if timeUp != nil {
				timeUp = time.After(0)
			} else if received[s.(syscall.Signal)] = true; settled == nil {
				settled = time.After(settling)
			}
		case <-settled:
			if timeUp == nil {
				f.passOn(received)
			}
			clear(received)
			settled = nil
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

// passOn leaves out the signals that the command has had already. Many programs take a second to mean "don't clean up".
func (f *family) passOn(signals map[syscall.Signal]bool) {
	group, _ := syscall.Getpgid(f.pid)
	for _, s := range slices.Sorted(maps.Keys(signals)) {
		if !f.witness.saw(s) || group != syscall.Getpgrp() {
			_ = syscall.Kill(f.pid, s) // it may just have ended
		}
	}
}
