// Package harness compiles programs and runs them under a built cltrace, for the tests
// below test/. It uses the real ICD loader and PoCL. Whatever is missing fails the test.
package harness

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cltrace/report"
	"cltrace/test/project"
)

// Root returns the project's folder.
func Root() string { return project.Root() }

// build is where `make` put the product; CLTEST_BUILD names another folder.
func build() string { return cmp.Or(os.Getenv("CLTEST_BUILD"), filepath.Join(Root(), "build")) }

// CLI returns the path of cltrace.
func CLI() string { return filepath.Join(build(), "bin", "cltrace") }

// Library returns the path of libcltrace.so.
func Library() string { return filepath.Join(build(), "lib", "libcltrace.so") }

// Compile builds a C or C++ file, with debug information, into a folder of its own. The
// file can include case.h and cltrace.h. Flags come last, so libraries go there too.
func Compile(t testing.TB, source string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)))
	CompileTo(t, out, source, flags...)
	return out
}

// CompileTo is Compile with a given output.
func CompileTo(t testing.TB, out, source string, flags ...string) {
	t.Helper()
	compiler := "cc"
	if filepath.Ext(source) == ".cpp" {
		compiler = "c++"
	}
	source, err := filepath.Abs(source)
	if err != nil {
		t.Fatal(err)
	}
	Must(t, Command(t, slices.Concat([]string{
		compiler, "-O1", "-g", "-Wall", "-Wextra", "-Werror",
		"-I" + filepath.Join(Root(), "test", "harness", "include"),
		"-I" + filepath.Join(Root(), "shim", "include"), "-o", out, source, "-pthread",
	}, flags)...))
}

// Command prepares a command that sees PoCL alone, has a temporary folder of its own, and
// is killed with all that it started when the test ends or five minutes pass.
// Leading NAME=VALUE words go into its environment.
func Command(t testing.TB, words ...string) *exec.Cmd {
	t.Helper()
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		// No test may reach the debuginfod servers that a distribution sets up.
		return strings.HasPrefix(entry, "CLTRACE_") || strings.HasPrefix(entry, "DEBUGINFOD_")
	})
	temp := t.TempDir()
	if strings.Contains(strings.Join(words, " "), "libcltrace") {
		t.Cleanup(func() { AwaitFollowers(t, filepath.Dir(temp)) }) // that holds all of the test's folders
	}
	environment = append(environment, "TMPDIR="+temp,
		"OCL_ICD_VENDORS="+cmp.Or(os.Getenv("CLTEST_ICD"), "/etc/OpenCL/vendors/pocl.icd"))
	for strings.Contains(words[0], "=") && !strings.HasPrefix(words[0], "/") {
		environment, words = append(environment, words[0]), words[1:]
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env, cmd.WaitDelay, cmd.SysProcAttr = environment, 10*time.Second, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Result is how a command ended.
type Result struct {
	Status   int // 128+N for signal N
	Out, Err string
}

// Wait runs a command to its end.
func Wait(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var out, errOut bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errOut
	status := Status(t, cmd.Run())
	return Result{status, out.String(), errOut.String()}
}

// Status turns the error of exec.Cmd's Run or Wait into a shell's exit status.
func Status(t testing.TB, err error) int {
	t.Helper()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return 0
	case !exited:
		t.Fatal(err)
	case exit.Sys().(syscall.WaitStatus).Signaled():
		return 128 + int(exit.Sys().(syscall.WaitStatus).Signal())
	}
	return exit.ExitCode()
}

// Run is Command and Wait.
func Run(t testing.TB, words ...string) Result {
	t.Helper()
	return Wait(t, Command(t, words...))
}

// Must is Wait for a command that has to succeed.
func Must(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	result := Wait(t, cmd)
	if result.Status != 0 {
		t.Fatalf("%s: status %d\n%s%s", cmd, result.Status, result.Out, result.Err)
	}
	return result
}

// Mode is a way of tracing a program.
type Mode string

// Modes are the two ways that every feature must work in.
var Modes = []Mode{ByRun, ByPreload}

// The ways of tracing. ByLayer is OPENCL_LAYERS alone.
const (
	ByRun     Mode = "run"
	ByPreload Mode = "preload"
	ByLayer   Mode = "layer"
)

// EachMode runs a test in each of Modes.
func EachMode(t *testing.T, test func(*testing.T, Mode)) {
	for _, mode := range Modes {
		t.Run(string(mode), func(t *testing.T) { test(t, mode) })
	}
}

// Words returns the command line that traces a command as a gate. Options go in its leading CLTRACE_NAME=VALUE words.
func (m Mode) Words(words ...string) []string {
	program := slices.IndexFunc(words, func(word string) bool {
		return !strings.Contains(word, "=") || strings.HasPrefix(word, "/")
	})
	return slices.Concat(words[:program], map[Mode][]string{
		ByRun:     {CLI(), "run", "--"},
		ByPreload: {"LD_PRELOAD=" + Library(), "CLTRACE_EXIT_CODE=23"},
		ByLayer:   {"OPENCL_LAYERS=" + Library(), "CLTRACE_EXIT_CODE=23"},
	}[m], words[program:])
}

// Trace runs a command as a gate, and returns its JSON report too.
func Trace(t testing.TB, mode Mode, words ...string) (Result, *report.Report) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.json")
	result := Run(t, mode.Words(append([]string{"CLTRACE_JSON=" + file}, words...)...)...)
	if _, err := os.Stat(file); err != nil {
		t.Fatalf("no report; status %d\n%s%s", result.Status, result.Out, result.Err)
	}
	return result, ReadReport(t, file)
}

// ReadReport reads a JSON report.
func ReadReport(t testing.TB, path string) *report.Report {
	t.Helper()
	r, err := report.ReadJSON(strings.NewReader(Read(t, path)))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return r
}
