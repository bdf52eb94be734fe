package store

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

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
	others := slices.DeleteFunc(glob(filepath.Dir(run), record.RunPrefix+"*"), func(other string) bool {
		return other == run || inUse(other) || hasFollower(other) || slices.ContainsFunc(tracesIn(other), IsWritten)
	})
	slices.Reverse(others) // a run's name starts with its time
	for _, other := range beyondLimits(others, abandonedRunsKept) {
		os.RemoveAll(other)
	}
}

// PruneOwn removes the oldest traces of a private run that has too many. The run is then never clean.
func PruneOwn(run string) {
	if !isPrivate(run) {
		return
	}
	ended := slices.DeleteFunc(newestFirst(tracesIn(run)), IsWritten)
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

// newestFirst sorts traces by the last change of their journals.
func newestFirst(traces []string) []string {
	changed := map[string]time.Time{}
	for _, trace := range traces {
		if info, err := os.Lstat(filepath.Join(trace, record.JournalFile)); err == nil {
			changed[trace] = info.ModTime()
		}
	}
	slices.SortFunc(traces, func(a, b string) int { return cmp.Or(changed[b].Compare(changed[a]), cmp.Compare(b, a)) })
	return traces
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
