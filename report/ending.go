package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/trace/record"
)

// Call is an OpenCL call that has not returned.
type Call struct {
	Use
	// WaitedSeconds is how long the call is known to have been under way. It is 0 for one younger than about 0.2 s.
	WaitedSeconds float64 `json:"waited_seconds"`
	InCallback    bool    `json:"in_callback"`             // one of the program's callbacks made the call
	RunsCallback  bool    `json:"runs_callback,omitempty"` // the call is running one, which has not returned
	ByCltrace     bool    `json:"by_cltrace,omitempty"`    // cltrace made the call itself, so it has no stack
	Launch        *Launch `json:"launch,omitempty"`        // that it makes, or the latest that it waits for
}

// IsStalled reports whether the call has waited long enough for that to be worth telling first.
func (c Call) IsStalled() bool { return c.WaitedSeconds*1000 >= record.StalledMillis }

// Launch is the latest kernel launch on a queue that the program has not waited for.
type Launch struct {
	Use
	Kernel string `json:"kernel"`
	Count  uint64 `json:"count"` // of the launches on the queue since the last wait
}

// Fault is where a process crashed during exit.
type Fault struct {
	// Module is the innermost one that is not the language's runtime. It is empty for code that had been unloaded.
	Module string `json:"module"`
	Driver string `json:"driver,omitempty"` // the innermost OpenCL driver in the stack
	Stack  Stack  `json:"stack"`
}

// Ending tells how a process came to a bad end, or where a running one is. It stands for all that ended alike.
type Ending struct {
	Process *Process // the first of them; nil for a command that has no trace
	Title   string   // "./camera (pid 4312) died of SIGSEGV in clFinish"
	Details []Remark // a text may have several lines
	Fix     string   // may be empty
	ID      string   // stable across runs and builds
}

// Rule is the ending's row of Rules.
func (e *Ending) Rule() string {
	if e.Process != nil && e.Process.Crashed {
		return NoteCrash
	}
	return RuleEnding
}

// Stacks lists the details that have one.
func (e *Ending) Stacks() (stacks []TitledStack) {
	for _, detail := range e.Details {
		if len(detail.Stack) > 0 {
			stacks = append(stacks, TitledStack{Title: detail.Text, Frames: detail.Stack})
		}
	}
	return stacks
}

// Text is all of the ending but its stacks.
func (e *Ending) Text() string {
	lines := []string{e.Title}
	for _, detail := range e.Details {
		lines = append(lines, detail.Text)
	}
	if e.Fix != "" {
		lines = append(lines, "fix: "+e.Fix)
	}
	return strings.Join(lines, "\n")
}

// Outcome says how a process ended, to follow its name: "died of SIGSEGV in clFinish".
func (p *Process) Outcome() string {
	var text string
	switch {
	case p.End == Running:
		text = "is still running"
	case p.Crashed && p.Signal != "":
		text = "died of " + p.Signal
	case p.Crashed:
		text = "died"
	case p.Signal != "":
		text = "was killed by " + p.Signal
	case p.Status != 0:
		text = fmt.Sprintf("exited with status %d", p.Status)
	case p.End == Exited:
		text = "exited"
	default:
		text = "ended without its exit handlers, as by _exit or exec"
	}
	if p.DuringExit {
		text += " during exit"
	}
	var names []string
	for _, call := range p.InCall {
		name := call.Call
		if call.ByCltrace {
			name = "cltrace's own " + name
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	switch {
	case p.Fault != nil:
		return text + ", in " + p.Fault.words()
	case len(names) == 0 && p.Crashed:
		return text + " outside any traced OpenCL call"
	case len(names) == 0:
		return text
	case p.Crashed:
		return text + " in " + strings.Join(names, " or ")
	case p.End == Running || p.End == Abrupt && p.Status == 0:
		text += ","
	}
	return text + " in " + strings.Join(names, " and ")
}

func (f *Fault) words() string {
	switch name := filepath.Base(f.Module); {
	case f.Module == "":
		return "code that is no longer loaded"
	case f.Driver == f.Module:
		return name + ", which is an OpenCL driver"
	case f.Driver != "":
		return name + ", called by the OpenCL driver " + filepath.Base(f.Driver)
	default:
		return name + ", which is no OpenCL driver"
	}
}
