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
	housekeeping := []string{record.MarkerFile, record.FollowerFile, record.BellFile}
	isWorthKeeping := func(name string) bool { return !slices.Contains(housekeeping, name) }
	if !isRun(run) || slices.ContainsFunc(matches(run, "*"), isWorthKeeping) || inUse(run) || doubtAbout(run) != "" {
		return
	}
	for _, name := range housekeeping {
		os.Remove(filepath.Join(run, name))
	}
	os.Remove(run)
}

// DiscardReported deletes the private traces of finished processes, and the private runs that have
// nothing else but doubts. Earlier images stay for the next report of their process.
func (f Found) DiscardReported(finished []string) {
	isUnreported := func(trace string) bool { return !slices.Contains(finished, trace) }
	for _, run := range f.doubted {
		if isAbandoned(run) && !awaitsStraggler(run) && !slices.ContainsFunc(tracesIn(run), isUnreported) {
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

// awaitsStraggler reports whether a process that outlived a run may yet start a trace in it.
func awaitsStraggler(run string) bool {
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
