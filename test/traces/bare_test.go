package traces_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"cltrace/internal/proc"
	"cltrace/report"
	"cltrace/test/harness"
)

func outside(words ...string) []string {
	return append([]string{filepath.Join(public, "outside")}, words...)
}

// followers returns the pids of the libraries that run as followers of this scene's runs.
func (s *scene) followers() []int {
	return slices.DeleteFunc(proc.PIDs(), func(pid int) bool {
		words := proc.Of(pid).Command()
		return len(words) != 4 || words[1] != s.library || !strings.HasPrefix(words[3], s.temp+"/")
	})
}

func (s *scene) theFollower() int {
	s.Helper()
	pids := s.followers()
	if len(pids) != 1 {
		s.Fatalf("the followers are %v", pids)
	}
	return pids[0]
}

func (s *scene) awaitNoFollower() {
	s.await("the follower to end", func() bool { return len(s.followers()) == 0 })
}

func (s *scene) expectClean(result harness.Result) {
	s.Helper()
	if r := s.outcome(result); result.Status != 0 || r.Verdict != report.Clean {
		s.Errorf("%s; %+v", summary(r), result)
	}
}

func (s *scene) expectFailedGate(result harness.Result, buffers uint64) {
	s.Helper()
	s.expectRight(s.outcome(result), buffers)
	if result.Status != 23 {
		s.Errorf("%+v", result)
	}
}

func TestProgramNoticesNoFollower(t *testing.T) {
	eachMode(t, func(s *scene) {
		s.expectClean(s.run(s.traced(outside("unnoticed")...)...))
		s.expectClean(s.run(s.traced(outside("subreaper")...)...))
		asPID1 := []string{"unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"}
		s.expectClean(s.run(s.traced(slices.Concat(asPID1, outside("unnoticed"))...)...))
		s.awaitNoFollower()
	})
}

func TestLockingMemoryGivesNoneToGo(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	locked := func(words []string) (bytes int) {
		result := s.run(words...)
		if _, err := fmt.Sscan(result.Out, &bytes); err != nil && os.Geteuid() != 0 {
			t.Skip("this user may not lock so much memory")
		} else if err != nil {
			t.Fatalf("%+v", result)
		}
		return bytes
	}
	if extra := locked(s.traced(outside("locks_its_memory")...)) - locked(outside("locks_its_memory")); extra > 32<<20 {
		t.Errorf("the library adds %d MiB", extra>>20)
	}
}

func TestSubreaperHearsOfNoChildAfterExec(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	run := s.start(s.traced(outside("subreaper_calls_exec")...)...)
	s.awaitNoFollower()
	s.expectClean(run.finish())
}

func TestLauncherThatStaysKeepsNoCopyOfTheProgram(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	run := s.start(s.traced(outside("large_subreaper")...)...)
	launcher := proc.Descendants(run.pid, nil)[0].PID
	s.await("the launcher to drop the program's 64 MiB", func() bool {
		resident, _ := proc.Of(launcher).PrivateMemory()
		return proc.Of(launcher).IsRunning() && resident < 16<<20
	})
	s.expectClean(run.finish())
	s.await("the launcher to end", func() bool { return !proc.Of(launcher).IsRunning() })
}

func TestFollowerKeepsNoPipeAndSurvivesAKillOfTheGroup(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	cmd := s.command(s.traced(outside("closes_its_output")...)...)
	reader, writer, err := os.Pipe()
	harness.Check(t, err)
	cmd.Stdout, cmd.Stderr = writer, writer
	harness.Check(t, cmd.Start())
	writer.Close()
	if out, err := io.ReadAll(reader); string(out) != "done\n" {
		t.Fatalf("%q, %v", out, err)
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		harness.Check(t, syscall.Kill(s.theFollower(), signal)) // as a service manager sends them, to every process
	}
	harness.Check(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
	harness.Status(t, cmd.Wait())
	s.awaitNoFollower()
	s.expectRight(withoutDoubt(s.written(), "did not run to its end"), 1)
	s.expectRight(withoutDoubt(s.report(), "did not run to its end"), 1)
}

func TestOneFollowerServesForkedChildren(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	s.json = filepath.Join(s.temp, "%p.json")
	run := s.start(s.traced(outside("workers")...)...)
	s.theFollower()
	s.expectDone(run.finish())
	var counts []uint64
	for _, r := range s.reportsByPID() {
		counts = append(counts, leaked(r, "buffer"))
	}
	slices.Sort(counts)
	if !slices.Equal(counts, []uint64{0, 1, 2, 3}) || s.entries(s.root()) > 0 {
		t.Errorf("the reports have %v buffers, and %d runs are left", counts, s.entries(s.root()))
	}
}

func (s *scene) reportsByPID() (reports []*report.Report) {
	files, _ := filepath.Glob(s.temp + "/*.json")
	for _, file := range files {
		reports = append(reports, harness.ReadReport(s, file))
	}
	return reports
}

func TestGateHoldsHoweverTheProgramEnds(t *testing.T) {
	scenarios := []string{
		"exits_quickly", "vfork_child_exits", "vfork_child_exits_first", "vfork_child_exits_quickly",
		"sandboxes_itself", "cannot_kill",
	}
	if os.Geteuid() == 0 {
		scenarios = append(scenarios, "drops_privileges")
	}
	eachMode(t, func(s *scene) {
		for _, scenario := range scenarios {
			s.expectFailedGate(s.run(s.traced(outside(scenario)...)...), 2)
		}
	})
}

func TestGateJudgesAProgramThatSkipsItsExitHandlers(t *testing.T) {
	eachMode(t, func(s *scene) {
		s.expectClean(s.run(s.traced(outside("skips_exit_handlers", "0")...)...))
		result := s.run(s.traced(outside("skips_exit_handlers", "2")...)...)
		r := s.outcome(result)
		if s.expectRight(r, 2); result.Status != 23 || r.Processes[0].End != report.Abrupt {
			s.Errorf("it ended as %q: %+v", r.Processes[0].End, result)
		}
	})
}

func TestFollowerStartsWhenTheRealAndEffectiveUsersDiffer(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root may change its user")
	}
	s := newScene(t, harness.ByPreload)
	s.expectFailedGate(s.run(s.traced(outside("has_two_users")...)...), 2)
}

func (s *scene) expectNoVerdict(result harness.Result, cause string) {
	s.Helper()
	if result.Status != 24 || result.Out != "done\n" || !strings.Contains(result.Err, cause) || s.written() != nil {
		s.Errorf("%+v; want status 24, because of %q", result, cause)
	}
	if r := s.report(); r.Verdict != report.Clean {
		s.Errorf("the trace that is left: %s", summary(r))
	}
}

func TestGateWithNoFollowerDoesNotPass(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	s.expectNoVerdict(s.run(s.traced(outside("cannot_exec")...)...), "it is not permitted")
	s.expectNoVerdict(s.run(s.traced("prlimit", noFollower, s.steps, laps)...),
		"could not start: fatal error: failed to reserve")
	run := s.start(s.traced(s.steps, "churn=1", "pause", laps)...)
	harness.Check(t, syscall.Kill(s.theFollower(), syscall.SIGKILL))
	s.expectNoVerdict(run.finish(), "its follower has died")
}

func TestSoftLimitsAreTheProgramsOwn(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	s.expectFailedGate(s.run(s.traced("prlimit", noFollower+":", s.steps, laps, "leak=2")...), 2)
}

func TestFewCallsCostLittleDisk(t *testing.T) {
	eachMode(t, func(s *scene) {
		run := s.start(s.traced(s.steps, "churn=10", "pause", laps, "pause")...)
		size := func() int64 {
			info, err := os.Stat(s.traces()[0] + "/journal")
			harness.Check(s, err)
			return info.Size()
		}
		small := size()
		run.resume()
		run.awaitPause()
		if small > 256<<10 || size() < 8<<20 {
			s.Errorf("the journal has %d bytes at first, and %d after many calls", small, size())
		}
		s.expectClean(run.finish())
	})
}

func TestFollowerGrowsTheRingWhereBlocksCannotBeReserved(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	run := s.start(slices.Concat(outside("without_fallocate"),
		s.traced(s.steps, "retains=1100", "pause", laps, "leak=2"))...)
	s.await("the ring to grow while the program waits", func() bool {
		info, err := os.Stat(s.traces()[0] + "/journal")
		return err == nil && info.Size() > 8<<20
	})
	s.expectFailedGate(run.finish(), 2)
}

func TestOutputNamesADescriptorOfTheProgram(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	const script = `CLTRACE_JSON=/dev/fd/7 CLTRACE_EXIT_CODE=23 LD_PRELOAD="$0" "$1" leak=2 7>"$2"`
	s.expectFailedGate(s.run("sh", "-c", script, s.library, s.steps, s.json), 2)
}
