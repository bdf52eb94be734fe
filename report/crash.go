package report

import (
	"slices"
	"strings"
)

// CrashesShown is how many crashed processes a report tells of in full.
const CrashesShown = 3

// Crash is all the crashes of a run, for the formats that make one result of them.
type Crash struct {
	Text   string // how they happened, and what was live
	ID     string // the same for the same calls
	Stacks []TitledStack
	Fails  bool // some of what was live fails the gate
}

// CrashText says how a process crashed: "./camera (pid 4312) died of SIGSEGV in clFinish".
func (p *Process) CrashText() string {
	text := p.Title() + " died"
	if p.Signal != "" {
		text += " of " + p.Signal
	}
	var names []string
	for _, call := range p.InCall {
		if !slices.Contains(names, call.Call) {
			names = append(names, call.Call)
		}
	}
	if len(names) == 0 {
		return text + " outside any traced OpenCL call"
	}
	return text + " in " + strings.Join(names, " or ")
}

// Crashed lists the processes that crashed.
func (r *Report) Crashed() []*Process {
	var crashed []*Process
	for i := range r.Processes {
		if r.Processes[i].Crashed {
			crashed = append(crashed, &r.Processes[i])
		}
	}
	return crashed
}

// SplitMerelyLive parts Listed into what was merely live at a crash, which it adds up, and the rest.
func (r *Report) SplitMerelyLive() (live []*Cause, total Amount, rest []*Cause) {
	for _, c := range r.Listed {
		if c.Leak != nil && c.LiveAtCrash {
			live = append(live, c)
			total.Add(c.Count, c.Bytes)
		} else {
			rest = append(rest, c)
		}
	}
	return live, total, rest
}
