package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
)

// The limits on what nobody has reported, in the private folder.
const (
	abandonedRunsKept   = 32
	abandonedTracesKept = 128 // in one run
	abandonedBytesKept  = 256 << 20
)

func isPrivate(run string) bool {
	private, err := privatePath()
	return err == nil && filepath.Dir(run) == private
}

// PruneOthers keeps the private folder within its limits, if a run is in it. That run stays.
func PruneOthers(run string) {
	if !isPrivate(run) {
		return
	}
	others := slices.DeleteFunc(newestFirst(filepath.Dir(run), record.RunPrefix+"*"), func(other string) bool {
		return other == run || inUse(other) || isLocked(filepath.Join(other, record.FollowerFile)) ||
			slices.ContainsFunc(newestFirst(other, "*"+record.FolderSuffix), IsWritten)
	})
	for _, other := range beyondLimits(others, abandonedRunsKept) {
		os.RemoveAll(other)
	}
}

// PruneOwn removes the oldest traces of a private run that has too many. The run is then never clean.
func PruneOwn(run string) {
	if !isPrivate(run) {
		return
	}
	ended := slices.DeleteFunc(newestFirst(run, "*"+record.FolderSuffix), IsWritten)
	for _, trace := range beyondLimits(ended, abandonedTracesKept) {
		remove(trace)
		_ = os.WriteFile(filepath.Join(run, record.MarkerFile), nil, 0o600) // removing the trace has made room
	}
}

// beyondLimits returns the folders that do not fit. The first may have any size.
func beyondLimits(folders []string, most int) []string {
	var keptBytes int64
	for i, folder := range folders {
		size := diskBytes(folder)
		if i == most || keptBytes > 0 && keptBytes+size > abandonedBytesKept {
			return folders[i:]
		}
		keptBytes += size
	}
	return nil
}

// newestFirst returns the paths in a folder that match a pattern. A run's name has its time, and a trace's has not.
func newestFirst(folder, pattern string) []string {
	var paths []string
	changed := map[string]time.Time{}
	for _, name := range slices.Backward(matches(folder, pattern)) {
		path := filepath.Join(folder, name)
		if info, err := os.Lstat(filepath.Join(path, record.JournalFile)); err == nil {
			changed[path] = info.ModTime()
		}
		paths = append(paths, path)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return changed[b].Compare(changed[a]) })
	return paths
}

// IsWritten reports whether a trace's process lives, or its follower has yet to finish with it.
func IsWritten(trace string) bool {
	reader, err := journal.Open(trace, nil)
	if err != nil {
		return false
	}
	defer reader.Close()
	isFollowed := reader.Header.Sealed == 0 && reader.Header.Follower != record.FollowerGone &&
		isLocked(filepath.Join(filepath.Dir(trace), record.FollowerFile))
	return isFollowed || reader.Header.Sealed == 0 && reader.Alive()
}

func diskBytes(folder string) (total int64) {
	_ = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error { // what cannot be seen is not counted
		if err == nil {
			total += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return nil
	})
	return total
}
