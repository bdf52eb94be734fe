// Package runner runs a command under the library, follows the traces of all its
// descendants, and returns their tables. It judges nothing.
package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"go.uber.org/zap"

	"cltrace/internal/base/plain"
	"cltrace/internal/base/secret"
	"cltrace/internal/follow"
	"cltrace/internal/proc"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/store"
)

// Config is what to run, and how.
type Config struct {
	Command  []string
	Library  string            // a path that LD_PRELOAD can hold
	Switches map[string]string // for the library, by the names of their variables
	Run      *store.Run
	Keep     bool            // the traces outlast the report
	Handlers follow.Handlers // for the requests of traced processes
	Log      *zap.Logger
}

// Result is what came of a run.
type Result struct {
	PID       int
	Status    int // the command's own: 128+N for signal N
	Path      string
	Processes []*snapshot.Process
	Doubts    []string
	SawOpenCL bool
	// Finished are the traces that a later report has no use for.
	Finished []string
	Outlived bool
	// Untraced are the processes that outlived the command and have no trace so far.
	Untraced []*snapshot.Process
}

// StartError is a command that could not be started.
type StartError struct {
	Name string
	Err  error
}

func (e *StartError) Error() string {
	if e.NotFound() {
		return e.Name + ": command not found"
	}
	return fmt.Sprintf("cannot run %s: %v", e.Name, e.Err)
}

// NotFound tells a missing command from one that cannot be run.
func (e *StartError) NotFound() bool {
	return errors.Is(e.Err, exec.ErrNotFound) || errors.Is(e.Err, fs.ErrNotExist)
}

// Run runs the command to its end.
func Run(c Config) (*Result, error) {
	path, err := exec.LookPath(c.Command[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return nil, &StartError{c.Command[0], innermost(err)}
	}
	watcher := watch(c)
	family, err := start(path, c.Command, environment(c, path))
	if err != nil {
		watcher.finish(nil)
		if errors.Is(err, fs.ErrNotExist) {
			err = errors.New("its interpreter or dynamic linker is missing")
		}
		return nil, &StartError{c.Command[0], err}
	}
	watcher.begin(family.pid)
	c.Log.Info("started", zap.Int("pid", family.pid), zap.String("library", c.Library),
		zap.String("traces", c.Run.Folder))

	result := &Result{PID: family.pid, Path: path, Status: family.wait()}
	c.Log.Info("the command has ended", zap.Int("status", result.Status))
	traced, doubts := watcher.finish(family.statuses)
	result.Processes, result.Doubts = traced.InOrder(), doubts
	removePerfMaps(c.Run.Folder)
	result.SawOpenCL = len(result.Processes) > 0 || len(result.Doubts) > 0
	if doubt := c.Run.Doubt(); doubt != "" && len(result.Doubts) == 0 {
		result.Doubts, result.SawOpenCL = append(result.Doubts, doubt), true
	}
	result.addSignal(family, c.Command)
	result.addStragglers(family)
	isCopy := func(p *snapshot.Process) bool { return proc.Of(p.PID).Stat().IsCopy }
	if len(result.Doubts) > 0 || slices.ContainsFunc(result.Untraced, isCopy) {
		traced.AwaitAny()
	}
	result.Finished = traced.Finished()
	return result, nil
}

func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// addSignal doubts a run whose command was killed, where no trace shows that. It may have had more to start.
func (r *Result) addSignal(f *family, command []string) {
	status := f.statuses[f.pid]
	isShown := slices.ContainsFunc(r.Processes, func(p *snapshot.Process) bool { return !p.Descendant && p.Signal != "" })
	if status.Signaled() && !isShown && r.SawOpenCL {
		r.Doubts = append(r.Doubts, fmt.Sprintf("%s (pid %d) was killed by %s before it had finished",
			plain.Command(secret.Hide(command)), f.pid, follow.SignalName(status.Signal())))
	}
}

// addStragglers lists the descendants that are still running. One that has not used OpenCL yet still may.
func (r *Result) addStragglers(f *family) {
	traced := map[int]bool{}
	for _, p := range r.Processes {
		if p.Running {
			p.Outlived, traced[p.PID], r.Outlived = true, true, true
		}
	}
	host, _ := os.Hostname() // it is only a label
	for _, straggler := range f.stragglers {
		pid := straggler.PID
		if command := proc.Of(pid).Command(); proc.Of(pid).IsRunning() && !traced[pid] {
			process := &snapshot.Process{
				PID: pid, Command: secret.Hide(command), Host: host,
				Running: true, Outlived: true, Descendant: true,
			}
			r.Processes, r.Untraced, r.Outlived = append(r.Processes, process), append(r.Untraced, process), true
		}
	}
}

func statusOf(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
