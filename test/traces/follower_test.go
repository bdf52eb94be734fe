package traces_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"cltrace/internal/proc"
	"cltrace/report"
	"cltrace/test/harness"
)

// finishWithoutCLI is for a session whose CLI has been killed.
func (s *session) finishWithoutCLI() harness.Result {
	result := s.finish()
	if result.Out != "done\n" {
		s.Fatalf("the program was disturbed: %+v", result)
	}
	s.awaitEnd()
	return result
}

// stopCLI returns once all of the CLI's threads stand still.
func (s *session) stopCLI() {
	harness.Check(s, s.cmd.Process.Signal(syscall.SIGSTOP))
	harness.Check(s, unix.Waitid(unix.P_PID, s.cmd.Process.Pid, nil, unix.WSTOPPED, nil))
}

func TestCLIKilled(t *testing.T) {
	s := newScene(t, harness.ByRun)
	run := s.start(s.traced(s.steps, "leak=2", laps, "pause", laps, "leak=3")...)
	harness.Check(t, run.cmd.Process.Kill())
	if result := run.finishWithoutCLI(); result.Err != "" {
		t.Errorf("the program printed %q", result.Err)
	}
	s.expectRight(withoutDoubt(s.report(), "did not finish"), 5)
}

// The witness outlives a killed CLI by a moment. With the run's lock, it would make the run seem to go on.
func TestTheSignalWitnessKeepsOnlyItsSocket(t *testing.T) {
	s := newScene(t, harness.ByRun)
	run := s.start(s.traced(s.steps, "pause")...)
	s.await("a witness with one descriptor", func() bool {
		return slices.ContainsFunc(proc.Descendants(run.cmd.Process.Pid, nil), func(p proc.Process) bool {
			name, _ := os.ReadFile(proc.Of(p.PID).Path("comm")) // it may have ended
			return string(name) == "signal-witness\n" && len(proc.Of(p.PID).Descriptors()) == 1
		})
	})
	s.expectDone(run.finish())
}

func withoutDoubt(r *report.Report, cause string) *report.Report {
	if r != nil {
		r.Doubts = slices.DeleteFunc(r.Doubts, func(doubt string) bool { return strings.Contains(doubt, cause) })
	}
	return r
}

func TestCLIStoppedAndContinued(t *testing.T) {
	s := newScene(t, harness.ByRun)
	run := s.start(s.traced(s.steps, "leak=2", laps, "pause", laps, "leak=3", "pause", laps, "pause", "leak=4")...)
	run.stopCLI()
	run.resume()
	run.awaitPause()
	spills := func() int {
		names, _ := filepath.Glob(s.traces()[0] + "/spill-*.program")
		return len(names)
	}
	if live := s.report(s.traces()[0]); leaked(live, "buffer") != 5 || spills() == 0 {
		t.Errorf("with %d spills, a live report says %s", spills(), summary(live))
	}
	harness.Check(t, run.cmd.Process.Signal(syscall.SIGCONT))
	run.resume()
	run.awaitPause()
	s.await("the spills to be taken in", func() bool { return spills() == 0 })
	s.expectRight(s.outcome(run.finish()), 9)
}

func TestCLIStoppedUntilTheProgramHasEnded(t *testing.T) {
	s := newScene(t, harness.ByRun)
	run := s.start(s.traced(s.steps, "leak=2", "pause", laps, "leak=3")...)
	run.stopCLI()
	run.resume()
	s.awaitEnd()
	harness.Check(t, run.cmd.Process.Signal(syscall.SIGCONT))
	s.expectRight(s.outcome(run.collect()), 5)
}

// One of the four runs stops recording inside the retain that revives the context.
func TestRetainThatOutlastsTheRecordingIsNoError(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/revive.c", "-lOpenCL")
	for shift := range 4 {
		t.Run(fmt.Sprint(shift), func(t *testing.T) {
			s := newScene(t, harness.ByRun)
			run := s.start(s.traced(program, fmt.Sprint(shift))...)
			run.stopCLI()
			run.resume()
			s.awaitEnd()
			harness.Check(t, run.cmd.Process.Signal(syscall.SIGCONT))
			s.expectUnknown(s.outcome(run.collect()), "file too large")
		})
	}
}

func TestMainThreadCallsPthreadExit(t *testing.T) {
	eachMode(t, func(s *scene) {
		for _, steps := range [][]string{
			{laps, "pthread-exit", "leak=3"}, {"pthread-exit", laps, "leak=3"}, {"pthread-exit", "leak=3"},
		} {
			s.expectRight(s.outcome(s.run(s.traced(append([]string{s.steps}, steps...)...)...)), 3)
		}
	})
}
