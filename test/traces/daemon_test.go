package traces_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// ownOutside is outside by a name that no other test uses, since a daemon with no trace is known by its command line.
func (s *scene) ownOutside(arguments ...string) []string {
	words, link := outside(arguments...), filepath.Join(s.temp, "outside")
	if err := os.Symlink(words[0], link); !os.IsExist(err) {
		harness.Check(s, err)
	}
	return append([]string{link}, words[1:]...)
}

// daemonsReport runs a program that goes into the background, and returns the last report on it.
func (s *scene) daemonsReport(arguments ...string) *report.Report {
	s.Helper()
	s.expectDone(s.run(s.traced(s.ownOutside(append([]string{"becomes_a_daemon"}, arguments...)...)...)...))
	s.awaitNoFollower()
	return s.written()
}

func TestWhatADaemonReleasesIsNoLeakOfItsParent(t *testing.T) {
	eachMode(t, func(s *scene) {
		for _, leaving := range [][]string{nil, {"by exit"}} {
			if r := s.daemonsReport(append([]string{"3"}, leaving...)...); r == nil || r.Verdict != report.Clean {
				s.Errorf("leaving %q: %s", leaving, summary(r))
			}
			s.expectRight(s.daemonsReport(append([]string{"1"}, leaving...)...), 2)
		}
		if left := s.traces(); len(left) > 0 {
			s.Errorf("traces are left: %q", left)
		}
	})
}

func TestParentAndDaemonShareTheReleases(t *testing.T) {
	eachMode(t, func(s *scene) {
		s.expectDone(s.run(s.traced(s.ownOutside("shares_releases_with_its_daemon")...)...))
		s.awaitNoFollower()
		if r := s.written(); r == nil || r.Verdict != report.Clean {
			s.Error(summary(r))
		}
	})
}

func TestParentHasNoLeakWhileItsDaemonRuns(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	run := s.start(s.traced(s.ownOutside("becomes_a_daemon", "pause")...)...)
	s.awaitNoFollower()
	s.expectUnknown(s.written(), "may still release")
	s.expectUnknown(s.report(), "may still release")
	run.finish()
	s.awaitNoFollower()
	if r := s.written(); r == nil || r.Verdict != report.Clean {
		t.Errorf("at the daemon's end: %s", summary(r))
	}
}

func TestRunGivesNoVerdictOnADaemonThatOutlivesIt(t *testing.T) {
	s := newScene(t, harness.ByRun)
	run := s.start(s.traced(s.ownOutside("becomes_a_daemon", "pause")...)...)
	var r *report.Report
	s.await("the run's report", func() bool { r = s.written(); return r != nil })
	s.expectUnknown(r, "may still release")
	if result := run.finish(); result.Status != 24 || !strings.HasSuffix(result.Out, "done\n") {
		t.Errorf("%+v", result)
	}
	s.awaitEnd()
	if r := s.report(); r.Verdict != report.Clean {
		t.Errorf("after the daemon's end: %s", summary(r))
	}
}

func TestWorkersReleasesDoNotCountForItsParent(t *testing.T) {
	eachMode(t, func(s *scene) {
		s.expectFailedGate(s.run(s.traced(s.ownOutside("worker_releases_copies")...)...), 2)
	})
}

func TestChildThatIsNoDaemonLeavesItsParentsVerdict(t *testing.T) {
	eachMode(t, func(s *scene) {
		s.expectFailedGate(s.run(s.traced(s.ownOutside("leaves_a_child_behind")...)...), 2)
	})
}
