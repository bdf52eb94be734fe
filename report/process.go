package report

import (
	"fmt"
	"path/filepath"
	"slices"

	"cltrace/internal/base/plain"
)

// How a process ended.
const (
	Exited  = "exited"  // through exit or a return from main
	Killed  = "killed"  // by a signal
	Abrupt  = "abrupt"  // with no exit handlers: _exit, exec, or a signal that nobody saw
	Running = "running" // it has not ended
)

// Process is one program image that used OpenCL, or that outlived the command.
type Process struct {
	PID      int      `json:"pid"`
	Command  []string `json:"command"`
	Complete bool     `json:"complete"`
	Host     string   `json:"host"`
	Rank     *int     `json:"rank,omitempty"` // under MPI or Slurm
	End      string   `json:"end"`            // Exited, Killed, Abrupt or Running
	Signal   string   `json:"signal,omitempty"`
	Seconds  float64  `json:"seconds"`
	Launches uint64   `json:"launches"`
	// Created counts the objects made, by kind.
	Created  map[string]uint64 `json:"created"`
	Peak     Peak              `json:"peak"`
	Timeline Timeline          `json:"timeline"`
	// Crashed says that the process died of a fault, or in a call and of a cause that nobody saw.
	Crashed bool `json:"crashed,omitempty"`
	// Tests has those of pytest, GoogleTest or CTest that called OpenCL, in the order in which they ran.
	Tests []string `json:"tests,omitempty"`
	// InCall has the OpenCL calls that have not returned, the oldest first.
	InCall []Call `json:"in_call,omitempty"`
	Status int    `json:"status,omitempty"` // with which it exited, where known
	// Descendant is false for the run's command, or its first process.
	Descendant bool `json:"descendant,omitempty"`
	// CutShort says that it is running, or that it ended without its exit handlers while it owned a context or a queue.
	CutShort bool `json:"cut_short,omitempty"`
	// DuringExit says that it has been stuck, or was stopped, after main returned or exit was called.
	DuringExit bool   `json:"during_exit,omitempty"`
	Fault      *Fault `json:"fault,omitempty"`
	// InFlight has, after a crash, the latest launch of each queue that had not been waited for.
	InFlight []*Launch `json:"in_flight,omitempty"`
}

// Program is the name of the process's program, without its folder.
func (p *Process) Program() string {
	if len(p.Command) == 0 || p.Command[0] == "" {
		return ""
	}
	return filepath.Base(p.Command[0])
}

// Title names a process in a sentence: "./camera (pid 4312)".
func (p *Process) Title() string {
	where := fmt.Sprintf("pid %d", p.PID)
	if p.Rank != nil {
		where = fmt.Sprintf("rank %d, pid %d on %s", *p.Rank, p.PID, p.Host)
	}
	return fmt.Sprintf("%s (%s)", plain.Command(p.Command), where)
}

// Program is that of the first process, or "".
func (r *Report) Program() string {
	if len(r.Processes) == 0 {
		return ""
	}
	return r.Processes[0].Program()
}

// IsStalled reports whether any of the process's calls is.
func (p *Process) IsStalled() bool { return slices.ContainsFunc(p.InCall, Call.IsStalled) }

// HasFailed reports whether the process died of a signal or a fault, or exited with a status other than 0.
func (p *Process) HasFailed() bool { return p.Crashed || p.Signal != "" || p.Status != 0 }

// ProgramFailed reports whether the command itself failed, whatever the gate says.
func (r *Report) ProgramFailed() bool {
	isFailedCommand := func(p Process) bool { return !p.Descendant && p.HasFailed() }
	return r.Status != 0 || slices.ContainsFunc(r.Processes, isFailedCommand)
}
