package follow

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cltrace/internal/pyheap"
	"cltrace/internal/scan"
	"cltrace/internal/table/growth"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/journal"
)

// This file has the searches for holders that a follower makes, and when it makes them.

// Shutdown is the Handler for a process that is about to clean up. Its argument is the address of the library's
// description of the process under --scan, and otherwise 0. The answer is CannotTell if its memory is closed to us.
func Shutdown(f *Follower, facts uint64) journal.Answer {
	f.watch.isOver = true
	if f.CatchUp() && (facts != 0 || f.isWorthSearching()) && !f.searchNow(facts, scan.AtShutdown) {
		return CannotTell
	}
	return journal.Answer{}
}

// isWorthSearching spares a Python program that has nothing to explain the wait.
func (f *Follower) isWorthSearching() bool {
	return f.holders != nil || growth.IsPossible(f.Table.Keeping()) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(f.Table.ScriptFiles())), pyheap.IsCell)
}

func (f *Follower) searchNow(facts uint64, moment scan.Moment) (couldRead bool) {
	err := f.openMemory()
	if err != nil {
		f.storeSearch(snapshot.Search{Obstacle: err.Error()})
	} else {
		f.storeSearch(f.newSearch(facts, moment).run(f.memory))
	}
	return err == nil
}

func (f *Follower) storeSearch(result snapshot.Search) {
	f.addSearch(result)
	_ = scan.StoreHolders(f.Folder, f.holders) // without the file, a later report names none
}

// holderWatch is the schedule of the searches that are made while a process runs.
type holderWatch struct {
	lookedAt  time.Time      // for wantedFile
	isOpened  bool           // the process's memory, or that has been tried
	searched  timeline.Level // what was live at the latest search
	notBefore time.Time
	count     uint64               // of the live objects
	countedAt time.Time            // since when it has been that
	repeats   int                  // searches since the objects last rose by half
	result    chan snapshot.Search // nil unless a search is under way
	isOver    bool                 // the process has begun to shut down, so a search that is under way is out of date
}

// backgroundLimits keep the follower small beside a process that may be short of memory.
var backgroundLimits = pyheap.Limits{Time: 3 * time.Second, Objects: 500_000}

// watchHolders runs between rounds, on the goroutine that owns the table.
func (f *Follower) watchHolders() {
	const lookEvery, firstAfter = 50 * time.Millisecond, 300 * time.Millisecond
	w, h, now := &f.watch, &f.reader.Header, time.Now()
	if h.Python == 0 && h.ScanFacts == 0 || now.Sub(w.lookedAt) < lookEvery {
		return
	}
	w.lookedAt = now
	if !w.isOpened {
		_ = f.openMemory() // while that is allowed. A search tries again, and tells of a failure
		w.isOpened, w.notBefore = true, now.Add(firstAfter)
	}
	wanted := filepath.Join(f.Folder, wantedFile)
	if w.isOver {
		os.Remove(wanted) // the search at shutdown is the answer
		return
	}
	if w.result != nil {
		select {
		case result := <-w.result:
			f.storeSearch(result)
			w.result, w.notBefore = nil, now.Add(costShare/4*now.Sub(w.notBefore))
		default:
			return
		}
	}
	if _, err := os.Stat(wanted); err == nil {
		f.searchNow(h.ScanFacts, scan.Running)
		os.Remove(wanted)
	}
	if h.Python != 0 && f.memory != nil && now.After(w.notBefore) {
		f.searchIfRisen(now)
	}
}

// searchIfRisen begins a search in the background, if the process has half as much again as at the last one. Any rise
// will do once it has paused, since the last search may have met a list that was still being built. Each such repeat
// needs a pause of twice the length, so that a slow hoard is not searched all the time.
func (f *Follower) searchIfRisen(now time.Time) {
	const fewest, leastBytes = 4 * timeline.MinRise, 4 * timeline.MinBytesRise
	w, live := &f.watch, f.Table.Live()
	if live.Count != w.count {
		w.count, w.countedAt = live.Count, now
	}
	switch {
	case live.Count >= max(fewest, w.searched.Count*3/2), live.Bytes >= max(leastBytes, w.searched.Bytes*3/2):
		w.repeats = 0
	case w.searched.Count > 0 && live.Count > w.searched.Count && now.Sub(w.countedAt) >= time.Second<<w.repeats:
		w.repeats++
	default:
		return
	}
	s, memory, result := f.newSearch(0, scan.Running), f.memory, make(chan snapshot.Search, 1)
	s.limits = backgroundLimits
	w.searched = timeline.Level{Count: max(w.searched.Count, live.Count), Bytes: max(w.searched.Bytes, live.Bytes)}
	w.result, w.notBefore = result, now
	go func() { result <- s.run(memory) }()
}
