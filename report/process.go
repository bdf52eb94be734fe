package report

import (
	"fmt"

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
	// InCall has the OpenCL calls that were under way when the process ended without its exit handlers.
	InCall []Use `json:"in_call,omitempty"`
}

// Title names a process in a sentence: "./camera (pid 4312)".
func (p *Process) Title() string {
	where := fmt.Sprintf("pid %d", p.PID)
	if p.Rank != nil {
		where = fmt.Sprintf("rank %d, pid %d on %s", *p.Rank, p.PID, p.Host)
	}
	return fmt.Sprintf("%s (%s)", plain.Command(p.Command), where)
}
