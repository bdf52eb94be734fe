package store

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"cltrace/internal/proc"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
)

// Discard deletes a trace, and its run's folder if nothing more can come into that.
func Discard(trace string) {
	remove(trace)
	RemoveIfEmpty(filepath.Dir(trace))
}

// remove first takes a trace's name away, so that a follower which is still sealing it can add no file.
func remove(trace string) {
	name := strings.TrimSuffix(filepath.Base(trace), record.FolderSuffix)
	if hidden := filepath.Join(filepath.Dir(trace), "."+name); os.Rename(trace, hidden) == nil {
		trace = hidden
	}
	os.RemoveAll(trace)
}

// RemoveIfEmpty deletes a run's folder if it has no trace, and no `cltrace run` that is still going.
// An empty marker is a doubt about the run, and stays until that has been reported.
func RemoveIfEmpty(run string) {
	entries, _ := os.ReadDir(run)
	isWorthKeeping := func(e fs.DirEntry) bool {
		return e.Name() != record.FollowerFile && e.Name() != record.MarkerFile && e.Name() != record.BellFile
	}
	if strings.HasPrefix(filepath.Base(run), record.RunPrefix) && !slices.ContainsFunc(entries, isWorthKeeping) &&
		!inUse(run) && doubtAbout(run) == "" {
		os.Remove(filepath.Join(run, record.MarkerFile))
		os.Remove(filepath.Join(run, record.FollowerFile))
		os.Remove(filepath.Join(run, record.BellFile))
		os.Remove(run)
	}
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

// DiscardReported deletes the private traces of finished processes, and the private runs that have
// nothing else but doubts. Earlier images stay for the next report of their process.
func (f Found) DiscardReported(finished []string) {
	for _, run := range f.doubted {
		isUnreported := func(name string) bool { return !slices.Contains(finished, filepath.Join(run, name)) }
		traces := matches(run, "*"+record.FolderSuffix)
		if isAbandoned(run) && !mayGrow(run) && !slices.ContainsFunc(traces, isUnreported) {
			os.RemoveAll(run)
		}
	}
	for _, trace := range finished {
		if run := filepath.Dir(trace); isAbandoned(run) && !slices.Contains(f.Earlier, trace) {
			forgetSettled(run)
			Discard(trace)
		}
	}
}

// DiscardUnreadable deletes the private traces that no cltrace will ever read, which would hide all older runs.
func DiscardUnreadable(traces []string) {
	for _, trace := range traces {
		if isAbandoned(filepath.Dir(trace)) && !mayBeReadLater(trace) && !slices.Contains(Running(), trace) {
			Discard(trace)
		}
	}
}

// isAbandoned reports whether a run is private, and has no `cltrace run` to tidy it.
func isAbandoned(run string) bool {
	private, err := PrivateRoot()
	if err == nil {
		private, err = filepath.EvalSymlinks(private)
	}
	return err == nil && filepath.Dir(run) == private && !inUse(run)
}

// mayGrow reports whether a process that outlived a run may yet start a trace in it.
func mayGrow(run string) bool {
	return slices.ContainsFunc(openDoubts(run), func(d Doubt) bool { return proc.Of(d.Straggler).IsRunning() })
}

// mayBeReadLater reports whether the fault is the reader's: it is too old, or short of descriptors, say.
func mayBeReadLater(trace string) bool {
	file, err := os.OpenFile(filepath.Join(trace, record.JournalFile), os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ELOOP)
	}
	defer file.Close()
	var start struct{ Magic, Version uint64 }
	return binary.Read(file, binary.LittleEndian, &start) == nil && start.Magic == record.Magic &&
		start.Version > record.Version
}
