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

// addEnding says how a process ended, and what it was in the middle of.
func (b *Analysis) addEnding(p *traced) {
	out := &b.Report.Processes[p.index]
	out.Status, out.Descendant, out.CutShort, out.Crashed = p.Status, p.Descendant, p.cutShort, p.Crashed()
	out.DuringExit = p.Exiting && (!p.Exited || p.Signal != "")
	for _, call := range p.Calls {
		out.InCall = append(out.InCall, report.Call{
			Use: b.use(p, call.CallSite), WaitedSeconds: seconds(call.Millis), InCallback: call.InCallback,
			RunsCallback: call.RunsCallback, ByCltrace: call.IsOwn, Launch: b.launch(p, call.Launch),
		})
	}
	slices.SortStableFunc(out.InCall, func(a, b report.Call) int { return int(10 * (b.WaitedSeconds - a.WaitedSeconds)) })
	if !out.Crashed {
		return
	}
	for _, launch := range p.InFlight {
		out.InFlight = append(out.InFlight, b.launch(p, &launch))
	}
	// A fault of another signal is one that the program's own handler dealt with.
	if f := p.Fault; f != nil && (p.Signal == "" || p.Signal == unix.SignalName(syscall.Signal(f.Number))) {
		out.End, out.Signal, out.Fault = report.Killed, unix.SignalName(syscall.Signal(f.Number)), b.fault(p, f)
	}
	note := report.Note{Type: report.NoteCrash, PID: p.PID, Message: out.Title() + " " + out.Fate()}
	if len(out.InCall) > 0 {
		note.Stack = out.InCall[0].Stack
	}
	b.Report.Notes = slices.Insert(b.Report.Notes, 0, note)
}

func (b *Analysis) launch(p *traced, l *snapshot.Launch) *report.Launch {
	if l == nil {
		return nil
	}
	return &report.Launch{Use: b.use(p, l.CallSite), Kernel: l.Kernel, Count: l.Count}
}

// runtimeLibrary matches those that fault or abort on their caller's behalf, as free does when given a bad pointer.
var runtimeLibrary = regexp.MustCompile(`^(ld|lib(c|m|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi))[.-]`)

func (b *Analysis) fault(p *traced, at *snapshot.Signal) *report.Fault {
	fault := &report.Fault{Stack: b.stacks.of(p, at.Stack).shown()}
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
func (b *Analysis) doubtEndings() {
	all := b.Report.Processes
	allCrashed := !slices.ContainsFunc(all, func(p report.Process) bool { return !p.Crashed })
	for _, p := range all {
		switch {
		case p.End == report.Running: // it has its doubt
		case !p.Descendant && p.CutShort:
			b.Report.AddDoubt(p.Title() + " was cut short before it could release its objects")
		case !p.Descendant && (p.Crashed || p.Signal != ""):
			b.Report.AddDoubt(p.Title() + " did not run to its end")
		case allCrashed:
			b.Report.AddDoubt("every process that used OpenCL crashed")
		}
	}
}
