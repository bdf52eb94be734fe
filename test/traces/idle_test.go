package traces_test

import (
	"os"
	"runtime"
	"syscall"
	"testing"

	"cltrace/internal/proc"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
	"cltrace/test/harness"
)

// awaitTrim waits for the only journal to take little room, although its ring has grown.
func (s *scene) awaitTrim() {
	s.await("the ring's blocks to be given back", func() bool {
		reader, err := journal.Open(s.traces()[0], nil)
		harness.Check(s, err)
		defer reader.Close()
		return reader.Header.Trimmed == record.TrimDone
	})
	info, err := os.Stat(s.traces()[0] + "/journal")
	harness.Check(s, err)
	if used := info.Sys().(*syscall.Stat_t).Blocks * 512; info.Size() < 8<<20 || used > 2<<20 {
		s.Errorf("the journal has %d bytes, and takes %d", info.Size(), used)
	}
}

func TestIdleProcessGivesItsRingBack(t *testing.T) {
	eachMode(t, func(s *scene) {
		run := s.start(s.traced(s.steps, "leak=1", laps, "pause", "leak=2", "pause", laps, "leak=3", "pause", "leak=4")...)
		for _, leaks := range []uint64{1, 3} {
			s.awaitTrim()
			if live := s.report(s.traces()[0]); leaked(live, "buffer") != leaks {
				s.Errorf("%s; want %d buffers", summary(live), leaks)
			}
			run.resume()
			run.awaitPause()
		}
		s.awaitTrim()
		s.expectFailedGate(run.finish(), 10)
	})
}

func TestProgramGetsItsRingBackWithNoFollower(t *testing.T) {
	s := newScene(t, harness.ByRun)
	run := s.start(s.traced(s.steps, "leak=2", laps, "pause", laps, "leak=3")...)
	s.awaitTrim()
	run.stopCLI()
	run.resume()
	s.awaitEnd()
	harness.Check(t, run.cmd.Process.Signal(syscall.SIGCONT))
	s.expectFailedGate(run.collect(), 5)
}

func TestDiskThatFillsWhileTheProgramIsIdle(t *testing.T) {
	s := newScene(t, harness.ByRun)
	small := s.mounted("mount -t tmpfs -o size=16m none mount")
	run := s.start(append(small, s.traced(s.steps, "leak=2", laps, "pause", laps, "leak=3")...)...)
	mount := proc.Of(run.pid).Path("cwd/mount")
	s.await("the ring's blocks to be given back", func() bool {
		return s.run("sh", "-c",
			`test "$(du -sk "$0/." | cut -f1)" -lt 1024`, mount).Status == 0
	})
	s.run("fallocate", "-l", "12m", mount+"/filler")
	s.expectHonest(s.outcome(run.finish()), 5)
}

func TestFollowersThreadsDoNotRiseWithItsProcesses(t *testing.T) {
	eachMode(t, func(s *scene) {
		run := s.start(s.traced(outside("sleeping_workers")...)...)
		follower := run.cmd.Process.Pid
		if s.mode == harness.ByPreload {
			follower = s.theFollower()
		}
		if threads := proc.Of(follower).Stat().Threads; threads > 20+runtime.NumCPU() {
			s.Errorf("it has %d threads for %d processes", threads, len(s.traces()))
		}
		s.expectClean(run.finish())
	})
}
