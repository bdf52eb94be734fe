package traces_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"cltrace/internal/follow"
	"cltrace/report"
	"cltrace/test/harness"
)

// tally is the file of testdata/tally.c.
type tally struct {
	pid     atomic.Uint64
	threads [4]struct{ made, live, references atomic.Uint64 }
}

func (t *tally) made() (sum uint64) {
	for i := range t.threads {
		sum += t.threads[i].made.Load()
	}
	return sum
}

func (s *scene) newTally(path string) *tally {
	file, err := os.Create(path)
	harness.Check(s, err)
	defer file.Close()
	harness.Check(s, file.Truncate(int64(unsafe.Sizeof(tally{}))))
	shared, err := unix.Mmap(int(file.Fd()), 0, int(unsafe.Sizeof(tally{})), unix.PROT_READ, unix.MAP_SHARED)
	harness.Check(s, err)
	s.Cleanup(func() { harness.Check(s, unix.Munmap(shared)) })
	return (*tally)(unsafe.Pointer(&shared[0]))
}

// TestKill kills as many programs as CLTEST_KILLS says. The seed picks the victims and the moment.
func TestKill(t *testing.T) {
	t.Parallel()
	kills, err := strconv.ParseUint(cmp.Or(os.Getenv("CLTEST_KILLS"), "18"), 10, 32)
	harness.Check(t, err)
	var halfStored atomic.Int64
	t.Cleanup(func() { t.Logf("%d of %d kills left a checkpoint or a spill half written", halfStored.Load(), kills) })
	for seed := range kills {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			s := newScene(t, []harness.Mode{harness.ByPreload, harness.ByRun, harness.ByRun}[seed%3])
			killsCLI, inMidStore := seed%3 == 2, seed%2 == 1
			counts := s.newTally(filepath.Join(s.temp, "tally"))
			cmd := s.command(s.traced(filepath.Join(public, "tally"), "tally", fmt.Sprint(seed))...)
			harness.Check(t, cmd.Start())
			moment := 1 + rand.New(rand.NewPCG(seed, 0)).Uint64N(250_000)
			s.await("the moment", func() bool { return counts.made() >= moment })
			draft := filepath.Join(s.traces()[0], ".draft")
			if inMidStore {
				s.awaitCreation(draft)
			}
			if killsCLI {
				harness.Check(t, cmd.Process.Kill())
			}
			harness.Check(t, syscall.Kill(int(counts.pid.Load()), syscall.SIGKILL))
			if status := harness.Status(t, cmd.Wait()); status != 128+9 {
				t.Fatalf("status %d", status)
			}
			s.awaitEnd()
			if _, err := os.Stat(draft); err == nil {
				halfStored.Add(1)
			}
			if s.mode == harness.ByRun && !killsCLI {
				s.compare(s.written(), counts)
			} else {
				s.compare(s.report(), counts)
			}
		})
	}
}

func (s *scene) awaitCreation(path string) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
	harness.Check(s, err)
	s.Cleanup(func() { unix.Close(fd) }) // closing takes longer than a checkpoint
	_, err = unix.InotifyAddWatch(fd, filepath.Dir(path), unix.IN_CREATE)
	harness.Check(s, err)
	s.await("a checkpoint", func() bool {
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 1000)
		return ready > 0
	})
}

// compare allows for one call in flight on each thread.
func (s *scene) compare(r *report.Report, counts *tally) {
	r = withoutDoubt(r, "was cut short")
	r = withoutDoubt(r, "did not finish")
	if r == nil || len(r.Processes) != 1 || len(r.Doubts)+len(r.Errors) > 0 || leaked(r, "context") != 1 {
		s.Fatal(summary(r))
	}
	if made := r.Processes[0].Created["buffer"]; made-counts.made() > uint64(len(counts.threads)) {
		s.Errorf("%d buffers were made, and the report has %d", counts.made(), made)
	}
	near := func(got uint64, want *atomic.Uint64) bool { return got-want.Load()+1 <= 2 }
	for i := range counts.threads {
		var live, references uint64
		for _, leak := range r.Leaks {
			if leak.Bytes == leak.Count*uint64(i+1) {
				live, references = live+leak.Count, references+leak.References
			}
		}
		if want := &counts.threads[i]; !near(live, &want.live) || !near(references, &want.references) {
			s.Errorf("thread %d had %d buffers with %d references, and the report has %d with %d",
				i, want.live.Load(), want.references.Load(), live, references)
		}
	}
}

// The test holds the lock as a GPU driver does, which keeps a dead process's mappings for a moment.
func TestLockThatOutlivesItsProcess(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	s.run(s.traced(s.steps, "leak=1", "kill")...)
	holder, err := os.Open(s.traces()[0] + "/journal")
	harness.Check(t, err)
	harness.Check(t, unix.Flock(int(holder.Fd()), unix.LOCK_EX))
	dead, err := follow.Open(s.traces()[0])
	harness.Check(t, err)
	defer dead.Close()
	time.AfterFunc(200*time.Millisecond, func() { holder.Close() })
	if dead.Read().Running {
		t.Error("it is taken for running")
	}
}
