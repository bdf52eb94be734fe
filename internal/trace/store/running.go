package store

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"cltrace/internal/proc"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
)

// Running finds the traces of this user's running processes.
func Running() []string {
	var traces []string
	for _, pid := range proc.PIDs() {
		if trace := journal.WrittenBy(pid); trace != "" {
			traces = append(traces, trace)
		}
	}
	return traces
}

// RunningBelow finds the traces below a folder that are still being written, whether or not
// this machine's list of processes shows their writers.
func RunningBelow(folder string) []string {
	found, _ := Below(folder) // the folder may be made later
	return slices.DeleteFunc(found.Traces, func(trace string) bool { return !IsAlive(trace) })
}

// IsAlive reports whether a trace's process may still add to it.
func IsAlive(trace string) bool { return ask(trace, (*journal.Reader).MayGrow) }

// IsWritten reports whether a trace's process lives, or its follower has yet to finish with it.
func IsWritten(trace string) bool {
	return ask(trace, func(r *journal.Reader) bool {
		awaitsFollower := r.Header.Sealed == 0 && r.Header.Follower != record.FollowerGone
		return r.MayGrow() || awaitsFollower && hasFollower(filepath.Dir(trace))
	})
}

// ask is false for a trace that cannot be read.
func ask(trace string, question func(*journal.Reader) bool) bool {
	reader, err := journal.Open(trace, nil)
	if err != nil {
		return false
	}
	defer reader.Close()
	return question(reader)
}

// ResignAsFollower gives up the locked file by which a run's processes know that it has a follower.
func ResignAsFollower(run string, locked *os.File) {
	// What is in it is the cause of a failure, which a process has yet to read.
	if info, err := locked.Stat(); err == nil && info.Size() == 0 {
		os.Remove(filepath.Join(run, record.FollowerFile))
	}
	_ = unix.Flock(int(locked.Fd()), unix.LOCK_UN) // where there are no locks, none is held
}

// inUse reports whether a run's `cltrace run`, or its first process, is still going.
func inUse(run string) bool {
	return isLocked(filepath.Join(run, record.MarkerFile)) || IsUnfinished(run) && OriginIsRunning(run)
}

func isLocked(path string) bool {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return journal.IsLocked(file)
}

// hasFollower reports whether the library's own follower is at work on a run.
func hasFollower(run string) bool { return isLocked(filepath.Join(run, record.FollowerFile)) }
