package harmless_test

import (
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// The program's segments lie at 0x400000 and 0x20000000, and the library asks for an address between them.
func TestLibraryInAGapOfTheProgram(t *testing.T) {
	t.Parallel()
	driver := library(t, "driver.c")
	inner := library(t, "modules.c", "-DLIBRARY", "-Wl,-Ttext-segment=0x10000000", driver)
	program := harness.Compile(t, "testdata/modules.c", "-no-pie", "-Wl,--section-start=far=0x20000000", inner, driver)
	inEachMode(t, 23, []string{program, "gap"}, leaksFrom("leak_in_library", "main"))
}

// No process has such an address, so the library is loaded lower and its bias is negative.
func TestLibraryLinkedAtAHighAddress(t *testing.T) {
	t.Parallel()
	driver := library(t, "driver.c")
	inner := library(t, "modules.c", "-DLIBRARY", "-Wl,-Ttext-segment=0xf00000000000", driver)
	program := harness.Compile(t, "testdata/modules.c", inner, driver)
	inEachMode(t, 23, []string{program}, leaksFrom("leak_in_library", "main"))
}

func TestForkedChildReturnsThroughItsParentsCall(t *testing.T) {
	t.Parallel()
	program := harness.Compile(t, "testdata/fork_inside.c", "-lOpenCL")
	inEachMode(t, 0, []string{"POCL_DEVICES=basic", program}, func(t *testing.T, r *report.Report) {
		if r.Verdict != report.Clean {
			t.Errorf("the verdict is %s: %+v", r.Verdict, r)
		}
	})
}

func TestForkWhileTheModulesAreListed(t *testing.T) {
	t.Parallel()
	inEachMode(t, 0, []string{withDriver(t, "fork.c", "-rdynamic"), library(t, "driver.c")}, isClean)
}
