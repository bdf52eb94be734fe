package traces_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/internal/trace/record"
	"cltrace/report"
	"cltrace/test/harness"
)

// expectRefusal checks that the CLI starts nothing, and that a preloaded program runs on with no verdict.
func (s *scene) expectRefusal(cause string, variables ...string) {
	s.Helper()
	result := s.run(slices.Concat(variables, s.traced(s.steps, "leak=1"))...)
	if s.mode == harness.ByPreload {
		s.expectUnknown(s.outcome(result), cause)
	} else if result.Status != 125 || result.Out != "" || !strings.Contains(result.Err, cause) ||
		strings.Count(result.Err, "\n") != 1 {
		s.Errorf("%+v; want one line with %q", result, cause)
	}
}

func (s *scene) entries(folder string) int {
	entries, err := os.ReadDir(folder)
	harness.Check(s, err)
	return len(entries)
}

func TestPreparedFoldersAreRefused(t *testing.T) {
	eachMode(t, func(s *scene) {
		target := filepath.Join(s.temp, "target")
		harness.Check(s, os.Mkdir(target, 0o700))
		plants := map[string][]string{
			"is a link": {"ln", "-s", target}, "a file, not a folder": {"touch"},
			"open to other users": {"mkdir", "-m755"},
		}
		if os.Geteuid() == 0 {
			plants["belongs to another user"] = []string{"install", "-d", "-m700", "-o54100"}
		}
		for cause, plant := range plants {
			harness.Must(s, s.command(append(plant, s.root())...))
			s.expectRefusal(cause)
			if result := s.run(s.cli, "report"); result.Status != 125 || !strings.Contains(result.Err, cause) {
				s.Errorf("report: %+v; want %q", result, cause)
			}
			harness.Check(s, os.Remove(s.root()))
		}
		if s.entries(target) > 0 {
			s.Error("something was written through the link")
		}
	})
}

func TestTracesArePrivateWhateverTheUmask(t *testing.T) {
	eachMode(t, func(s *scene) {
		for _, folder := range []string{"", "kept"} {
			start := []string{"CLTRACE_TRACE_DIR=" + folder, "sh", "-c", `umask 0; exec "$@"`, "sh"}
			run := s.start(slices.Concat(start, s.traced(s.steps, laps, "pause"))...)
			top, files := s.root(), 0
			if folder != "" {
				top = filepath.Dir(s.traces()[0])
			}
			harness.Check(s, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
				files++
				if err == nil && info.Mode().Perm()&0o077 != 0 {
					s.Errorf("%s is %v", path, info.Mode())
				}
				return nil // the follower replaces files meanwhile
			}))
			s.expectDone(run.finish())
			if files < 4 {
				s.Errorf("only %d files in %s", files, top)
			}
		}
	})
}

func TestTracesGoOnceReported(t *testing.T) {
	eachMode(t, func(s *scene) {
		s.expectRight(s.outcome(s.run(s.traced(s.steps, laps, "leak=1")...)), 1)
		if s.entries(s.root()) > 0 {
			s.Error("a finished run left its folder")
		}
		s.run(s.traced(s.steps, "leak=1", "kill")...)
		harness.AwaitFollowers(s, s.temp)
		if leaked(s.written(), "buffer") != 1 || s.mode == harness.ByPreload && leaked(s.report(), "buffer") != 1 {
			s.Error("the killed run's buffer is missing")
		}
		if s.entries(s.root()) > 0 {
			s.Error("a killed run's folder is left after its report")
		}
		s.expectUnknown(s.report(), "no trace was found")
	})
}

func TestTraceDirKeepsASmallTrace(t *testing.T) {
	eachMode(t, func(s *scene) {
		s.expectRight(s.outcome(s.run(append([]string{"CLTRACE_TRACE_DIR=kept"},
			s.traced(s.steps, laps, "leak=2")...)...)), 2)
		for range 2 {
			s.expectRight(s.report("kept"), 2)
		}
		if info, err := os.Stat(s.traces()[0] + "/journal"); err != nil || info.Size() > 64<<10 ||
			s.entries(s.traces()[0]) != 2 {
			s.Errorf("the trace is not sealed: %v", err)
		}
	})
}

func TestAbandonedRunsArePruned(t *testing.T) {
	const kept = 32
	s := newScene(t, harness.ByPreload)
	running := s.start(s.traced(s.steps, "leak=2", "pause")...)
	s.run(s.traced(s.steps, "leak=1", "kill")...)
	oldest := s.traces()[1]
	harness.AwaitFollowers(t, filepath.Dir(oldest))
	outside := filepath.Join(s.temp, "outside")
	harness.Check(t, os.MkdirAll(outside+"/inner", 0o700))
	harness.Check(t, os.Symlink(outside, oldest+"/link"))
	for i := range kept + 5 {
		harness.Check(t, os.MkdirAll(fmt.Sprintf("%s%02d/1-a%s", filepath.Dir(oldest), i, record.FolderSuffix), 0o700))
	}
	s.run(s.traced(s.steps, "leak=7", "kill")...)
	harness.AwaitFollowers(t, filepath.Dir(s.traces()[len(s.traces())-1]))
	if _, err := os.Stat(oldest); err == nil || s.entries(s.root()) != kept+2 || s.entries(outside) != 1 {
		t.Errorf("%d runs are left, the oldest among them: %v", s.entries(s.root()), err == nil)
	}
	if r := s.report(); leaked(r, "buffer") != 7 {
		t.Errorf("the latest run: %s", summary(r))
	}
	s.expectRight(s.outcome(running.finish()), 2)
}

func TestAbandonedRunsAreCappedByBytes(t *testing.T) {
	s := newScene(t, harness.ByRun)
	s.run("mkdir", "-m700", s.root())
	for _, run := range []string{"run-1", "run-2", "run-3"} {
		trace := filepath.Join(s.root(), run, "1-a"+record.FolderSuffix)
		harness.Check(t, os.MkdirAll(trace, 0o700))
		harness.Must(t, s.command("fallocate", "-l", "100MiB", trace+"/spill"))
	}
	s.expectDone(s.run(s.traced(s.steps, "churn=1")...))
	left, _ := filepath.Glob(s.root() + "/run-*")
	if !slices.Equal(left, []string{s.root() + "/run-2", s.root() + "/run-3"}) {
		t.Errorf("these are left: %q", left)
	}
}

func TestAbandonedTracesOfOneRunArePrunedAndMissed(t *testing.T) {
	const kept = 128
	s := newScene(t, harness.ByPreload)
	program := []string{s.steps, "churn=1", fmt.Sprint("children=", kept+10)}
	s.expectClean(s.run(s.traced(program...)...)) // a gate keeps all that it needs
	s.run(slices.Concat([]string{"LD_PRELOAD=" + s.library}, program, []string{"kill"})...)
	harness.AwaitFollowers(t, s.temp)
	if len(s.traces()) != kept {
		t.Errorf("%d traces are left", len(s.traces()))
	}
	harness.Has(t, summary(s.report()), "could not write or keep")
}

func TestLatestRunIsNotPassedOverForLackOfTraces(t *testing.T) {
	s := newScene(t, harness.ByRun)
	s.run("CLTRACE_TRACE_DIR=older", "LD_PRELOAD="+s.library, s.steps, "churn=1")
	harness.Check(t, os.Rename(filepath.Join(s.temp, "older"), s.root()))
	harness.Check(t, os.Chmod(s.root(), 0o700))
	run := s.start(s.traced("prlimit", "--fsize=100000", s.steps, "leak=1", "pause")...)
	harness.Check(t, run.cmd.Process.Kill())
	run.finishWithoutCLI()
	s.expectUnknown(s.report(), "could not write")
}

func TestDamagedTracesAreNeverCleanAndNeverLeak(t *testing.T) {
	s := newScene(t, harness.ByPreload)
	s.run("CLTRACE_TRACE_DIR=kept/a", "LD_PRELOAD="+s.library, s.steps, "churn=1")
	s.run("CLTRACE_TRACE_DIR=whole", "LD_PRELOAD="+s.library, "prlimit", noFollower, s.steps, "churn=100", "kill")
	const overwrite = "dd of=$0 conv=notrunc bs=1 status=none seek="
	for _, c := range []struct {
		script, cause string
		statusAlone   int
	}{
		{"truncate -s 70000 $0", "cut short", 24},
		{"printf xxxxxxxx | " + overwrite + "70000", "damaged", 24},
		{"printf '\\177' | " + overwrite + "8", "use a newer cltrace", 125},
		{"echo hello >$0", "not a cltrace trace", 125},
		{"rm $0", "no such file", 125},
	} {
		harness.Must(t,
			s.command("sh", "-ec", `rm -rf kept/b; cp -r whole kept/b; exec sh -c "$0" kept/b/*/*/journal`, c.script))
		alone := s.run(s.cli, "report", "kept/b")
		if alone.Status != c.statusAlone || !strings.Contains(alone.Out+alone.Err, c.cause) {
			t.Errorf("%s: %+v", c.script, alone)
		}
		s.expectUnknown(s.report("kept"), c.cause)
	}
	if r := s.report("kept/a"); r.Verdict != report.Clean {
		t.Errorf("the sound trace: %s", summary(r))
	}
}

func TestStrictUmaskSpoilsNothing(t *testing.T) {
	eachMode(t, func(s *scene) {
		s.unprivileged(54101)
		strict := []string{"POCL_CACHE_DIR=" + s.temp, "sh", "-c", `umask 0777; exec "$@"`, "sh"}
		s.expectFailedGate(s.run(slices.Concat(strict, s.traced(s.steps, laps, "leak=2"))...), 2)
		s.run("chmod", "0", s.root()) // as version 0.1.0 left it
		s.expectFailedGate(s.run(s.traced(s.steps, "leak=2")...), 2)
	})
}
