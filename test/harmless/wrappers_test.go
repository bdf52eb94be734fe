package harmless_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// A process that has used OpenCL with no CLI has a report to give, which takes system calls, unless it skips its exit
// handlers and is no gate. A first process that has children must look whether they have left it one.
func TestASandboxedProcessMakesNoCallOfOurs(t *testing.T) {
	t.Parallel()
	program := withDriver(t, "sandboxed.c", "-Wl,-z,now")
	static := harness.Compile(t, "testdata/only_exits.c", "-static", "-nostartfiles")
	byRun := []string{harness.CLI(), "run", "--allow-no-opencl", "--"}
	bare := []string{"LD_PRELOAD=" + harness.Library()}
	gate := append([]string{"CLTRACE_EXIT_CODE=23"}, bare...)
	survives := func(tracer []string, steps string) {
		result := harness.Run(t, slices.Concat(tracer, []string{program}, strings.Fields(steps))...)
		if result.Status != 0 {
			t.Errorf("%s, under %q: status %d\n%s%s", steps, tracer, result.Status, result.Out, result.Err)
		}
	}
	for _, last := range []string{"return", "exit", "_exit", "exit_group", "quick_exit", "exec " + static, "dup3"} {
		survives(byRun, "use sandbox "+last)
		for _, tracer := range [][]string{byRun, bare, gate} {
			survives(tracer, "sandbox "+last)
			survives(tracer, "use fork sandbox "+last)
		}
	}
	for _, way := range []string{"prctl", "syscall"} {
		survives(append([]string{"SET_BY=" + way}, byRun...), "use sandbox exec "+static)
	}
	survives(byRun, "fork use sandbox return")
	survives(byRun, "use sandbox fork return")
	survives(bare, "use sandbox _exit")
}

func TestAFirstProcessWithAFilterStillFailsItsGate(t *testing.T) {
	t.Parallel()
	result := harness.Run(t, "LD_PRELOAD="+harness.Library(), "CLTRACE_EXIT_CODE=23",
		withDriver(t, "sandboxed.c"), "open_sandbox", "fork", "leak", "_exit")
	if harness.Has(t, result.Err, "1 buffer"); result.Status != 23 {
		t.Errorf("status %d", result.Status)
	}
}

func TestARawExitFailsABareGate(t *testing.T) {
	t.Parallel()
	result := harness.Run(t, "LD_PRELOAD="+harness.Library(), "CLTRACE_EXIT_CODE=23",
		withDriver(t, "sandboxed.c"), "leak", "exit_group")
	if harness.Has(t, result.Err, "1 buffer"); result.Status != 23 {
		t.Errorf("status %d", result.Status)
	}
}

func TestExecFromASmallSignalStack(t *testing.T) {
	t.Parallel()
	inEachMode(t, 0, []string{withDriver(t, "cramped.c", "-Wl,-z,now"), "handler"}, isClean)
}

func TestExitDoesNotWaitForTheProgramsOwnPipe(t *testing.T) {
	t.Parallel()
	result := harness.Run(t, "timeout", "-s", "KILL", "60",
		"env", "LD_PRELOAD="+harness.Library(), "CLTRACE_EXIT_CODE=23", withDriver(t, "cramped.c"), "own_pipe")
	if harness.Has(t, result.Err, "1 buffer"); result.Status != 23 {
		t.Errorf("status %d", result.Status)
	}
}

// Many a parent reads a child's messages only once it has ended.
func TestExitDoesNotWaitForEverForAReader(t *testing.T) {
	t.Parallel()
	program := withDriver(t, "cramped.c")
	commands := map[string]*exec.Cmd{}
	for _, scenario := range []string{"leaks", "child_leaks"} {
		reader, writer, err := os.Pipe()
		harness.Check(t, err)
		defer reader.Close()
		defer writer.Close()
		cmd := harness.Command(t, "LD_PRELOAD="+harness.Library(), "CLTRACE_EXIT_CODE=23", program, scenario)
		cmd.Stderr, commands[scenario] = writer, cmd
		harness.Check(t, cmd.Start())
	}
	for scenario, cmd := range commands {
		if status := harness.Status(t, cmd.Wait()); status != 23 {
			t.Errorf("%s: status %d", scenario, status)
		}
	}
}

func TestBlocksStayInTheirNamespace(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/namespace.c", "-rdynamic")
	result, r := harness.Trace(t, harness.ByRun, program, library(t, "namespace.c", "-DPLUGIN", "-lOpenCL"))
	if isClean(t, r); result.Status != 0 {
		t.Errorf("status %d\n%s%s", result.Status, result.Out, result.Err)
	}
}
