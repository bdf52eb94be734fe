package follow

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"cltrace/internal/pyheap"
	"cltrace/internal/scan"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/journal"
)

// A process's memory is searched for the holders of its objects at three moments: as it begins to shut down, when a
// report is made while it runs, and in Python each time that it has come to have many more objects. The last is for
// a list that is gone by shutdown, and for a process that is killed.

// wantedFile in a trace's folder asks its follower for a search. The follower removes it when that is stored.
const wantedFile = "holders-wanted"

// search is one search, with all that it needs from the table. So it can run while the table goes on.
type search struct {
	python  pyheap.Interpreter // zero in a process without one
	limits  pyheap.Limits
	request scan.Request // its Facts are 0 unless native memory is searched too
}

func (t *Trace) newSearch(facts uint64, moment scan.Moment) search {
	h := &t.reader.Header
	s := search{
		python: pyheap.Interpreter{State: h.Python, Minor: int(h.PythonMinor)}, limits: pyheap.DefaultLimits,
		request: scan.Request{Handles: t.Table.Handles()},
	}
	if facts != 0 {
		s.request = t.scanRequest(facts, moment)
	}
	return s
}

func (s search) run(memory *scan.Process) (result snapshot.Search) {
	defer func() {
		if failure := recover(); failure != nil {
			result = snapshot.Search{Obstacle: fmt.Sprintf("the search had an internal error (%v)", failure)}
		}
	}()
	result.Found = map[uint64]snapshot.Holder{}
	if s.request.Facts != 0 {
		native := memory.Scan(s.request)
		for position, holder := range native.Kept {
			result.Found[position] = native.Holders[holder]
		}
		result.Obstacle = native.Obstacle
	}
	if s.python.State == 0 {
		return result
	}
	found, err := pyheap.Find(memory.Data(), s.python, s.request.Handles, s.limits)
	if result.Obstacle, result.Cells = found.Unfinished, found.Cells; err != nil {
		result.Obstacle = err.Error()
	}
	for _, handle := range s.request.Handles {
		if holder, isFound := found.Holders[handle.Value]; isFound && handle.Owned {
			result.Found[handle.Position] = holder
		}
	}
	return result
}

func (t *Trace) addSearch(result snapshot.Search) {
	t.CatchUp()
	// The trace keeps only the cells that have called OpenCL.
	files := t.Table.ScriptFiles()
	maps.DeleteFunc(result.Cells, func(file string, _ snapshot.Cell) bool { return !files[file] })
	t.holders = t.knownHolders().With(result, t.Table.Handles())
}

func (t *Trace) knownHolders() *snapshot.Holders {
	if t.holders != nil {
		return t.holders
	}
	return scan.LoadHolders(t.Folder)
}

// FindHolders searches a running process, so that Read names the holders of its objects. It does nothing for a
// process that has neither Python nor --scan.
func (t *Trace) FindHolders() {
	h := &t.reader.Header
	if !t.Alive() || !t.CatchUp() || h.Python == 0 && h.ScanFacts == 0 || t.Table.Keeping().AtShutdown {
		return
	}
	memory, err := scan.Open(t.reader.LocalPID())
	if err == nil {
		defer memory.Close()
		t.addSearch(t.newSearch(h.ScanFacts, scan.Running).run(memory))
	} else if !t.askFollower() {
		t.addSearch(snapshot.Search{Obstacle: err.Error()})
	}
}

// askFollower is for when we may not read the process, but its follower may. Under Yama, `cltrace run` may as an ancestor.
func (t *Trace) askFollower() (isAnswered bool) {
	const pause = 20 * time.Millisecond
	wanted := filepath.Join(t.Folder, wantedFile)
	if os.WriteFile(wanted, nil, 0o600) != nil {
		return false
	}
	defer os.Remove(wanted)
	bell := journal.OpenBell(filepath.Dir(t.Folder))
	defer bell.Close()
	heartbeat, beatAt := t.reader.Header.Heartbeat, time.Now()
	for ; t.Alive() && time.Since(beatAt) < patience; time.Sleep(pause) {
		if _, err := os.Stat(wanted); err != nil {
			return true
		}
		_ = bell.Nudge(t.Folder) // otherwise the answer only comes later
		if t.CatchUp(); t.reader.Header.Heartbeat != heartbeat {
			heartbeat, beatAt = t.reader.Header.Heartbeat, time.Now()
		}
	}
	return false
}
