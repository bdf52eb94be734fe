package follow

import (
	"math"

	"cltrace/internal/scan"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/journal"
)

// OpenMemory is the Handler that opens the process's memory for a later Scan, unless it is open already.
func OpenMemory(f *Follower, _ uint64) journal.Answer {
	if f.openMemory() != nil {
		return CannotTell
	}
	return journal.Answer{}
}

func (f *Follower) openMemory() (err error) {
	if f.memory == nil {
		f.memory, err = scan.Open(f.LocalPID)
	}
	return err
}

// Scan is the Handler that tells an exiting process's lost objects from its kept ones.
// Its argument is the address of the library's description of the process.
func Scan(f *Follower, facts uint64) journal.Answer {
	f.scanned = f.scan(facts)
	_ = scan.Store(f.Folder, f.scanned) // without the file, a later report judges no leak
	return journal.Answer{}
}

func (f *Follower) scan(facts uint64) *snapshot.Scan {
	if !f.CatchUp() {
		return &snapshot.Scan{Obstacle: "the trace was incomplete when the process exited"}
	}
	if err := f.openMemory(); err != nil {
		return &snapshot.Scan{Obstacle: err.Error()}
	}
	request := f.scanRequest(facts, scan.AtExit)
	if !f.watch.isOver {
		return f.memory.Scan(request)
	}
	// What a variable held at shutdown is kept whatever this scan finds, so it need not look for that again.
	known := snapshot.Scan{End: math.MaxUint64}
	known.KeepToo(f.holders, request.Handles)
	request.Known = known.Kept
	result := f.memory.Scan(request)
	result.KeepToo(f.holders, request.Handles)
	return result
}

func (t *Trace) scanRequest(facts uint64, moment scan.Moment) scan.Request {
	return scan.Request{
		Facts: facts, Moment: moment, Started: t.Started(), Handles: t.Table.Handles(),
		Table: t.Table.Snapshot(AfterAll), // for its stacks
	}
}

// scanResult judges nothing until the process has been scanned.
func (t *Trace) scanResult() *snapshot.Scan {
	if t.scanned != nil {
		return t.scanned
	}
	return scan.Load(t.Folder)
}
