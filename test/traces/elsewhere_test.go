package traces_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unsafe"

	"cltrace/internal/trace/record"
	"cltrace/report"
	"cltrace/test/harness"
)

var inNamespaces = []string{"unshare", "--map-root-user", "--uts", "--ipc", "--pid", "--fork", "--mount-proc"}

// Namespaces stand in for two hosts that share a folder with no locks. The CLI's command only waits, as a launcher
// does.
func TestRankOnAnotherHost(t *testing.T) {
	t.Parallel()
	for name, ending := range map[string]string{"exits": "churn=1", "is killed": "kill"} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, harness.ByRun)
			launcher := s.start(slices.Concat(inNamespaces, outside("without_locks"),
				s.traced("sh", "-c", "echo 1; head -c1; echo done"))...)
			runs, _ := filepath.Glob(s.temp + "/cltrace-0/run-*")
			rank := s.start(slices.Concat([]string{"CLTRACE_RUN=" + runs[0], "LD_PRELOAD=" + s.library},
				outside("without_locks", s.steps, "leak=2", "pause", laps, "leak=3", ending))...)
			if result := rank.finish(); result.Status != map[string]int{"kill": 137}[ending] {
				t.Fatalf("the rank was disturbed: %+v", result)
			}
			result := launcher.finish()
			if r := s.written(); ending != "kill" {
				s.expectRight(r, 5)
			} else if result.Status != 24 || r.Processes[0].End != report.Running {
				t.Errorf("%s; %+v", summary(r), result)
			}
		})
	}
}

func TestUnfinishedTraceFromAnotherMachineIsNotClean(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	s.run("CLTRACE_TRACE_DIR=kept", "LD_PRELOAD="+s.library, "prlimit", noFollower, s.steps, "churn=1")
	file, err := os.OpenFile(s.traces()[0]+"/journal", os.O_WRONLY, 0)
	harness.Check(t, err)
	defer file.Close()
	put := func(offset uintptr, text string) {
		_, err := file.WriteAt([]byte(text), int64(offset))
		harness.Check(t, err)
	}
	var h record.Header
	put(unsafe.Offsetof(h.Exited), string(make([]byte, 8)))
	put(unsafe.Offsetof(h.Boot), "new boot")
	if r := s.report("kept"); r.Processes[0].End != report.Running {
		t.Errorf("from another machine of the same name, the process is %s", r.Processes[0].End)
	}
	put(unsafe.Offsetof(h.Started)+7, "\x01") // the year is 1972
	if r := s.report("kept"); r.Processes[0].End != report.Abrupt {
		t.Errorf("from before a restart, the process is %s", r.Processes[0].End)
	}
	put(unsafe.Offsetof(h.Host), "another\x00")
	if r := s.report("kept"); r.Processes[0].End != report.Running || r.Verdict == report.Clean {
		t.Errorf("from another machine, the process is %s: %s", r.Processes[0].End, summary(r))
	}
}

func TestChildInASandboxThatHidesTheRun(t *testing.T) {
	s := newScene(t, harness.ByRun)
	const script = `"$0" churn=1 >/dev/null
		unshare --map-root-user --mount --net sh -ec 'mount -t tmpfs -o ro none "$CLTRACE_RUN"; exec "$0" leak=1' "$0"`
	s.expectUnknown(s.outcome(s.run(s.traced("sh", "-ec", script, s.steps)...)), "in a sandbox")
}

func TestChildInASandboxWithItsOwnCopyOfTheRun(t *testing.T) {
	s := newScene(t, harness.ByRun)
	const script = `"$0" churn=1 >/dev/null
		unshare --map-root-user --mount $1 sh -ec 'mount -t tmpfs none "$CLTRACE_RUN"; exec "$0" leak=1' "$0"`
	for _, network := range []string{"", "--net"} {
		s.expectUnknown(s.outcome(s.run(s.traced("sh", "-ec", script, s.steps, network)...)), "in a sandbox")
	}
}

func TestPIDsThatRepeatKeepTheirOwnReports(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	s.json = filepath.Join(s.temp, "%p.json")
	for _, step := range []string{"leak=2", "churn=1"} {
		s.expectDone(s.run(slices.Concat(inNamespaces, s.traced(s.steps, step))...))
	}
	s.expectRight(harness.ReadReport(t, s.temp+"/1.json"), 2)
	if second := harness.ReadReport(t, s.temp+"/1-2.json"); second.Verdict != report.Clean {
		t.Error(summary(second))
	}
}
