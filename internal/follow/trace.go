// Package follow joins a journal to a tracker. It gives the state of one traced
// process, whether by reading its trace now and then or by following it.
package follow

import (
	"fmt"
	"math"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/base/secret"
	"cltrace/internal/proc"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
	"cltrace/tracker"
)

// patience is how long to wait for a running thread to finish a record.
const patience = time.Second

// Grace is how long descendants get to end after the command has.
const Grace = 2 * time.Second

// AfterAll is a position at or after which no object was made, for a snapshot with no leaks.
const AfterAll = math.MaxUint64

// Trace is a trace opened for reading.
type Trace struct {
	Folder string
	Table  *tracker.Table

	reader   *journal.Reader
	finished bool
	waited   bool              // for a driver to let go of the journal
	root     string            // as proc.Folder.Root gave it while the process ran
	scanned  *snapshot.Scan    // set in the follower that has made the scan
	holders  *snapshot.Holders // set where a search has been made
}

// Open opens the trace in a folder.
func Open(folder string) (*Trace, error) {
	table := tracker.New()
	reader, err := journal.Open(folder, table)
	if err != nil {
		return nil, err
	}
	table.TraceVersion = reader.Header.Version
	return &Trace{Folder: folder, Table: table, reader: reader}, nil
}

// Close lets go of the trace.
func (t *Trace) Close() { t.reader.Close() }

// Header returns the journal's header, as it was when the trace was last read.
func (t *Trace) Header() record.Header { return t.reader.Header }

// PID returns the traced process's id.
func (t *Trace) PID() int { return int(t.reader.Header.PID) }

// Started returns when tracing began, in nanoseconds since 1970.
func (t *Trace) Started() uint64 { return t.reader.Header.Started }

// Host returns the name of the machine that the process ran on.
func (t *Trace) Host() string { return t.reader.Host() }

// IsDescendant is false for a run's command or first process, and in a trace from before version 3.
func (t *Trace) IsDescendant() bool { return t.reader.Header.Descendant != 0 }

// Alive reports whether the process is still running.
func (t *Trace) Alive() bool { return t.reader.Alive() }

// CatchUp brings Table up to date with a running process, and reports whether it could.
func (t *Trace) CatchUp() bool { return t.reader.CatchUp(patience) && t.reader.Header.Lost == 0 }

// Read returns the process's state as it is now.
func (t *Trace) Read() *snapshot.Process {
	if !t.finished && t.Alive() {
		t.CatchUp()
		t.outwaitDriver()
	}
	if !t.finished && !t.Alive() {
		t.awaitFollower()
		t.finish()
	}
	return t.Process(0)
}

func (t *Trace) finish() {
	t.reader.Finish()
	t.finished = true
}

// Process returns what has been read so far, with the objects made at or after a position.
func (t *Trace) Process(since uint64) *snapshot.Process {
	h := &t.reader.Header
	if h.Scan != 0 {
		t.Table.SetScan(t.scanResult())
	}
	t.Table.SetHolders(t.knownHolders())
	p := &snapshot.Process{
		Table: t.Table.Snapshot(since), PID: t.PID(), Command: secret.Hide(t.reader.Command()),
		Host: t.Host(), Started: h.Started, Descendant: t.IsDescendant(),
		Forked: h.Forked != 0, Running: !t.finished, Exited: t.finished && h.Exited != 0, Incomplete: t.incomplete(),
		EndedWell: h.EndedWell != 0, Status: int(h.Status), Exiting: h.Exiting != 0, IsGo: h.GoProgram != 0,
	}
	t.setRoot(p)
	if h.Rank != 0 {
		p.Rank = new(int(h.Rank - 1))
	}
	if p.Running && h.Exited == 0 {
		for _, activity := range t.reader.Activities() {
			if call, valid := t.Table.Explain(activity); valid {
				p.Calls = append(p.Calls, call)
			}
		}
	}
	if h.Signal != 0 {
		p.Signal = SignalName(syscall.Signal(h.Signal))
	}
	if times := p.History.Millis; len(times) > 0 {
		p.Millis = times[len(times)-1]
	}
	if p.Running {
		p.Millis = max(p.Millis, uint64(max(0, time.Since(time.Unix(0, int64(h.Started))).Milliseconds())))
	} else if p.Exited {
		p.Millis = max(p.Millis, h.Exited-1)
	}
	return p
}

// setRoot lets a process in a container be symbolized from its own files.
// The root is remembered, so that `top` and `serve` keep the symbols that they have read when the process ends.
func (t *Trace) setRoot(p *snapshot.Process) {
	if p.Running {
		t.root = proc.Of(t.reader.LocalPID()).Root()
	}
	for id, module := range p.Modules {
		module.Root = t.root
		p.Modules[id] = module
	}
}

// SignalName returns a name such as SIGKILL.
func SignalName(signal syscall.Signal) string {
	if name := unix.SignalName(signal); name != "" {
		return name
	}
	return fmt.Sprintf("signal %d", int(signal))
}

func (t *Trace) incomplete() string {
	h := &t.reader.Header
	cause := syscall.Errno(h.LostErrno)
	switch record.Lost(h.Lost) {
	case 0:
		if t.reader.Damage != nil {
			return t.reader.Damage.Error()
		}
		return ""
	case record.LostLimit:
		return "it grew to its limit of 1 GiB with nothing following it"
	case record.LostSpill:
		return fmt.Sprintf("it could not grow: %v", cause)
	case record.LostMemory:
		return fmt.Sprintf("a thread could not be traced: %v", cause)
	case record.LostStuck:
		return "a thread stopped in the middle of a record"
	case record.LostRoutes:
		return "the program fetched too many distinct OpenCL function pointers"
	}
	return "its header is damaged"
}
