package harmless_test

import (
	"testing"

	"cltrace/test/harness"
)

func TestASandboxedChildMayOnlyExit(t *testing.T) {
	t.Parallel()
	inEachMode(t, 0, []string{withDriver(t, "cramped.c"), "sandbox"}, isClean)
}

func TestASandboxedProgramMayReturnFromMain(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, withDriver(t, "cramped.c"), "no_handlers")
	if isClean(t, r); result.Status != 0 {
		t.Errorf("status %d\n%s", result.Status, result.Err)
	}
}

func TestExecFromASmallSignalStack(t *testing.T) {
	t.Parallel()
	inEachMode(t, 0, []string{withDriver(t, "cramped.c", "-Wl,-z,now"), "handler"}, isClean)
}

func TestExitDoesNotWaitForTheProgramsOwnPipe(t *testing.T) {
	t.Parallel()
	result := harness.Run(t, "timeout", "-s", "KILL", "60",
		"env", "LD_PRELOAD="+harness.Library(), "CLTRACE_EXIT_CODE=23", withDriver(t, "cramped.c"), "pipe")
	if harness.Has(t, result.Err, "1 buffer"); result.Status != 23 {
		t.Errorf("status %d", result.Status)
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
