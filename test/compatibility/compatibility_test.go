//go:build integration

// Package compatibility_test runs cltrace on other versions of glibc, on other drivers, and under other languages'
// runtimes. It installs those in the build folder, from Debian and from conda-forge.
package compatibility_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// only returns the one path that matches a pattern.
func only(t *testing.T, pattern string) string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) != 1 {
		t.Fatalf("%s matches %q (%v)", pattern, paths, err)
	}
	return paths[0]
}

// runCases runs test/cases with some variables, which choose its build, compiler and driver.
func runCases(t *testing.T, variables []string, flags ...string) {
	t.Helper()
	// A slow machine takes longer than the harness allows one command.
	words := []string{"test", "-C", harness.Root(), "-trimpath", "-count=1", "-timeout=30m", "-v", "./test/cases"}
	cmd := exec.CommandContext(t.Context(), "go", append(words, flags...)...)
	cmd.Env = append(os.Environ(), variables...)
	passed := regexp.MustCompile(`--- PASS: TestCases/.*/(run|preload) `).FindAllString(harness.Must(t, cmd).Out, -1)
	t.Logf("%d runs passed", len(passed))
	if len(passed) < 40 {
		t.Error("most cases did not run")
	}
}

// functionsOf lists the functions of the frames that are kept.
func functionsOf(stack report.Stack, keep func(*report.Frame) bool) (functions []string) {
	for _, frame := range stack {
		if keep(frame) {
			functions = append(functions, frame.Function)
		}
	}
	return functions
}

func TestIntelsDriver(t *testing.T) {
	// These fail there untraced too: they need PoCL's way with a released object, or with a context that has no device.
	const needPoCL = "borrowed_released|borrowed_retained|handle_with_error|retain_after_release"
	icd := harness.Conda(t, "intel", "intel-opencl-rt=2025.3.2") + "/etc/OpenCL/vendors/intel-ocl-cpu.icd"
	doctor := harness.Must(t, harness.Command(t, "OCL_ICD_VENDORS="+icd, harness.CLI(), "doctor"))
	if !regexp.MustCompile(`caught on Intel`).MatchString(doctor.Out) {
		t.Fatalf("this is another driver:\n%s", doctor.Out)
	}
	runCases(t, []string{"CLTEST_ICD=" + icd},
		"-run=TestCases/(explain|growth|harmless|leaks|calls)", "-skip=TestCases/.*/("+needPoCL+")$")
}
