// Package traces_test runs the built product while things go wrong around it. Each time
// the program must finish as usual, and the report must be right or say that it is not.
package traces_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"cltrace/internal/follow"
	"cltrace/internal/trace/store"
	"cltrace/report"
	"cltrace/test/harness"
)

// laps is a step that fills the ring about three times.
const laps = "retains=500000"

// noFollower is a limit under which a program runs, but the Go runtime of its own follower cannot.
const noFollower = "--as=500000000"

// public holds the product and the programs, where any user can run them.
var (
	public      string
	preparation sync.Once
)

func TestMain(m *testing.M) {
	var err error
	public, err = os.MkdirTemp("", "traces")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(public)
	m.Run()
}

// scene is one test's temporary folder, and the user whose it is.
type scene struct {
	*testing.T
	mode                      harness.Mode
	temp                      string
	cli, library, steps, json string
	user                      *syscall.Credential
}

func newScene(t *testing.T, mode harness.Mode) *scene {
	t.Parallel()
	s := &scene{
		T: t, mode: mode, cli: filepath.Join(public, "bin", "cltrace"),
		library: filepath.Join(public, "lib", "libcltrace.so"),
		steps:   filepath.Join(public, "steps"),
	}
	preparation.Do(func() {
		harness.Must(t, harness.Command(t, "install", "-D", harness.CLI(), s.cli))
		harness.Must(t, harness.Command(t, "install", "-D", harness.Library(), s.library))
		for _, name := range []string{"steps", "tally", "outside"} {
			harness.CompileTo(t, filepath.Join(public, name), "testdata/"+name+".c", "-lOpenCL")
		}
		harness.Must(t, harness.Command(t, "chmod", "-R", "a+rX", public))
	})
	var err error
	s.temp, err = os.MkdirTemp(public, "scene")
	harness.Check(t, err)
	harness.Check(t, os.Chmod(s.temp, 0o777|os.ModeSticky))
	t.Cleanup(func() { os.RemoveAll(s.temp) })
	s.json = filepath.Join(s.temp, "report.json")
	return s
}

func eachMode(t *testing.T, test func(*scene)) {
	t.Parallel()
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) { test(newScene(t, mode)) })
}

// unprivileged makes permissions and the limit on threads count, which root's do not.
func (s *scene) unprivileged(id uint32) {
	if os.Geteuid() == 0 {
		s.user = &syscall.Credential{Uid: id, Gid: id}
	}
}

func (s *scene) root() string {
	id := os.Geteuid()
	if s.user != nil {
		id = int(s.user.Uid)
	}
	return filepath.Join(s.temp, fmt.Sprint("cltrace-", id))
}

// command uses PoCL's device that has no threads of its own.
func (s *scene) command(words ...string) *exec.Cmd {
	cmd := harness.Command(s, slices.Concat([]string{
		"TMPDIR=" + s.temp, "POCL_CACHE_DIR=" + s.temp + "/pocl", "POCL_DEVICES=basic",
	}, words)...)
	cmd.Dir, cmd.SysProcAttr.Credential = s.temp, s.user
	return cmd
}

func (s *scene) run(words ...string) harness.Result { return harness.Wait(s, s.command(words...)) }

// traced returns a command line that can follow another command, such as prlimit.
func (s *scene) traced(words ...string) []string {
	if s.mode == harness.ByRun {
		return slices.Concat([]string{s.cli, "run", "--json", s.json, "--"}, words)
	}
	return slices.Concat([]string{"env", "LD_PRELOAD=" + s.library, "CLTRACE_JSON=" + s.json, "CLTRACE_EXIT_CODE=23"},
		words)
}

// written takes the report that the last command wrote, or returns nil.
func (s *scene) written() *report.Report {
	if _, err := os.Stat(s.json); err != nil {
		return nil
	}
	defer os.Remove(s.json)
	return harness.ReadReport(s, s.json)
}

func (s *scene) report(arguments ...string) *report.Report {
	s.Helper()
	result := s.run(slices.Concat([]string{s.cli, "report", "--json", s.json}, arguments)...)
	r := s.written()
	if r == nil || result.Status != map[string]int{report.Findings: 23, report.Unknown: 24}[r.Verdict] {
		s.Fatalf("cltrace report: %+v", result)
	}
	return r
}

func (s *scene) traces() []string {
	found, _ := store.Below(s.temp)
	return found.Traces
}

func (s *scene) expectDone(result harness.Result) {
	s.Helper()
	if result.Out != "done\n" || !slices.Contains([]int{0, 23, 24}, result.Status) {
		s.Fatalf("the program was disturbed: %+v", result)
	}
}

func leaked(r *report.Report, kind string) (count uint64) {
	for _, leak := range r.Leaks {
		if leak.Kind == kind {
			count += leak.Count
		}
	}
	return count
}

func summary(r *report.Report) string {
	if r == nil {
		return "no report"
	}
	return fmt.Sprintf("%s, %d leaks with %d buffers, %d errors, doubts %q",
		r.Verdict, len(r.Leaks), leaked(r, "buffer"), len(r.Errors), r.Doubts)
}

func isRight(r *report.Report, buffers uint64) bool {
	return r != nil && r.Verdict == report.Findings && len(r.Leaks) == 1 && leaked(r, "buffer") == buffers &&
		len(r.Errors) == 0
}

func isUnknown(r *report.Report, cause string) bool {
	return r != nil && r.Verdict == report.Unknown && len(r.Leaks)+len(r.Errors) == 0 &&
		slices.ContainsFunc(r.Doubts, func(doubt string) bool { return strings.Contains(doubt, cause) })
}

func (s *scene) expectRight(r *report.Report, buffers uint64) {
	s.Helper()
	if !isRight(r, buffers) || len(r.Doubts) > 0 {
		s.Errorf("%s; want %d leaked buffers", summary(r), buffers)
	}
}

func (s *scene) expectUnknown(r *report.Report, cause string) {
	s.Helper()
	if !isUnknown(r, cause) {
		s.Errorf("%s; want no verdict, because of %q", summary(r), cause)
	}
}

// outcome is the report of a run: its own, or else the one that its warning says to ask for.
func (s *scene) outcome(result harness.Result) *report.Report {
	s.Helper()
	s.expectDone(result)
	if r := s.written(); r != nil {
		return r
	}
	if !strings.Contains(result.Err, "cltrace: ") {
		s.Fatalf("neither a report nor a warning: %+v", result)
	}
	return s.report()
}

func (s *scene) expectHonest(r *report.Report, buffers uint64) {
	s.Helper()
	if !isRight(r, buffers) && !isUnknown(r, "") {
		s.Errorf("%s; want %d leaked buffers or no verdict", summary(r), buffers)
	}
}

// session is a command whose program has "pause" steps.
type session struct {
	*scene
	cmd *exec.Cmd
	pid int // the program's
	in  io.Writer
	out *bufio.Reader
	err bytes.Buffer
}

// start returns at the first pause.
func (s *scene) start(words ...string) *session {
	run := &session{scene: s, cmd: s.command(words...)}
	out, err := run.cmd.StdoutPipe()
	harness.Check(s, err)
	run.in, err = run.cmd.StdinPipe()
	harness.Check(s, err)
	run.out, run.cmd.Stderr = bufio.NewReader(out), &run.err
	harness.Check(s, run.cmd.Start())
	run.awaitPause()
	return run
}

func (s *session) awaitPause() {
	if _, err := fmt.Fscanln(s.out, &s.pid); err != nil {
		s.Fatalf("the program did not reach its pause: %v, %v\n%s", err, s.cmd.Wait(), &s.err)
	}
}

func (s *session) resume() {
	_, err := s.in.Write([]byte{0})
	harness.Check(s, err)
}

func (s *session) finish() harness.Result {
	s.resume()
	return s.collect()
}

func (s *session) collect() harness.Result {
	out, err := io.ReadAll(s.out)
	harness.Check(s, err)
	status := harness.Status(s, s.cmd.Wait())
	return harness.Result{Status: status, Out: string(out), Err: s.err.String()}
}

func (s *scene) await(what string, condition func() bool) {
	s.Helper()
	if !harness.Eventually(200*time.Microsecond, condition) {
		s.Fatal("waited in vain for " + what)
	}
}

// awaitEnd is for a program that is not the test's child.
func (s *scene) awaitEnd() {
	for _, folder := range s.traces() {
		t, err := follow.Open(folder)
		harness.Check(s, err)
		s.await("the program to end", func() bool { return !t.Alive() })
		t.Close()
	}
}
