package analyze

import (
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

func seconds(millis uint64) float64 { return float64(millis) / 1000 }

// describeProcess fills in what the report says of a process itself.
func (a *Analysis) describeProcess(p *traced) {
	*p.out = report.Process{
		PID: p.PID, Command: p.Command, Complete: p.Incomplete == "", Host: p.Host, Rank: p.Rank, End: p.end(),
		Signal: p.Signal, Status: p.Status, Seconds: seconds(p.Millis), Created: map[string]uint64{},
		Descendant: p.Descendant, CutShort: p.CutShort(), Crashed: p.Crashed(),
		DuringExit: p.Exiting && (!p.Exited || p.Signal != ""),
	}
	for _, raw := range p.Sites {
		p.out.Created[raw.Kind.String()] += raw.Made
	}
	p.addCalls()
	p.addTimeline()
	if p.out.Crashed {
		a.addCrash(p)
	}
	switch title := p.out.Title(); {
	case p.Incomplete != "":
		a.Report.AddDoubt("the trace of " + title + " is incomplete: " + p.Incomplete)
	case p.Running:
		a.Report.AddDoubt(title + " is still running")
	case p.Outlived:
		a.Report.AddDoubt(title + " has left its objects to a child, which may still release them")
	}
}

func (p *traced) end() string {
	switch {
	case p.Running:
		return report.Running
	case p.Signal != "":
		return report.Killed
	case p.Exited:
		return report.Exited
	}
	return report.Abrupt
}

// addCalls lists the calls that have not returned. Those within a tenth of a second keep the order of their threads.
func (p *traced) addCalls() {
	out := p.out
	for _, call := range p.Calls {
		out.InCall = append(out.InCall, report.Call{
			Use: p.Call(call.CallSite).Use(), WaitedSeconds: seconds(call.Millis), InCallback: call.InCallback,
			RunsCallback: call.RunsCallback, ByCltrace: call.IsOwn, Launch: p.launch(call.Launch),
		})
	}
	slices.SortStableFunc(out.InCall, func(a, b report.Call) int { return int(10 * (b.WaitedSeconds - a.WaitedSeconds)) })
}

func (a *Analysis) addCrash(p *traced) {
	out := p.out
	for _, launch := range p.InFlight {
		out.InFlight = append(out.InFlight, p.launch(&launch))
	}
	// A fault of another signal is one that the program's own handler dealt with.
	if f := p.Fault; f != nil && (p.Signal == "" || p.Signal == unix.SignalName(syscall.Signal(f.Number))) {
		out.End, out.Signal, out.Fault = report.Killed, unix.SignalName(syscall.Signal(f.Number)), p.fault(f)
	}
	note := report.Note{Type: report.NoteCrash, PID: p.PID, Message: out.Title() + " " + out.Outcome()}
	if len(out.InCall) > 0 {
		note.Stack = out.InCall[0].Stack
	}
	a.Report.Notes = slices.Insert(a.Report.Notes, 0, note)
}

func (p *traced) launch(l *snapshot.Launch) *report.Launch {
	if l == nil {
		return nil
	}
	return &report.Launch{Use: p.Call(l.CallSite).Use(), Kernel: l.Kernel, Count: l.Count}
}

// runtimeLibrary matches those that fault or abort on their caller's behalf, as free does when given a bad pointer.
var runtimeLibrary = regexp.MustCompile(`^(ld|lib(c|m|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi))[.-]`)

func (p *traced) fault(at *snapshot.Signal) *report.Fault {
	fault := &report.Fault{Stack: p.Stack(at.Stack).Frames}
	if at.Stray || len(fault.Stack) == 0 {
		return fault
	}
	blamed := slices.IndexFunc(fault.Stack, func(f *report.Frame) bool {
		return f.Module != "" && !runtimeLibrary.MatchString(filepath.Base(f.Module))
	})
	fault.Module = fault.Stack[max(blamed, 0)].Module
	for _, frame := range slices.Backward(fault.Stack) {
		for _, module := range p.Modules {
			if module.IsDriver && module.Path == frame.Module {
				fault.Driver = frame.Module
			}
		}
	}
	return fault
}

// doubtEndings gives the reasons why the way in which the run ended leaves it with no verdict. A descendant that was
// cut short is none: a pool's workers and death tests end so in right programs.
func (a *Analysis) doubtEndings() {
	all := a.Report.Processes
	allCrashed := !slices.ContainsFunc(all, func(p report.Process) bool { return !p.Crashed })
	for _, p := range all {
		switch {
		case p.End == report.Running: // it has its doubt
		case !p.Descendant && p.CutShort:
			a.Report.AddDoubt(p.Title() + " was cut short before it could release its objects")
		case !p.Descendant && (p.Crashed || p.Signal != ""):
			a.Report.AddDoubt(p.Title() + " did not run to its end")
		case allCrashed:
			a.Report.AddDoubt("every process that used OpenCL crashed")
		}
	}
}
