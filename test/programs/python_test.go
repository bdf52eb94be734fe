//go:build integration

package programs_test

import (
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// debianPython is the interpreter that sees Debian's python3-* packages.
const debianPython = "/usr/bin/python3"

func pyopencl(arguments ...string) []string {
	return append([]string{debianPython, "testdata/pyopencl_cases.py"}, arguments...)
}

func TestPyOpenCL(t *testing.T) {
	for name, p := range map[string]program{
		"clean": {output: `^\[ 0  2  4  6  8 10 12 14\]\n$`},
		"two_lines": {
			output: "^loaded\n$", findings: []string{"weights: 3 buffer, 3072 B", "biases: 1 buffer, 64 B"},
		},
		"threads":         {output: "^joined\n$", findings: []string{"read: 200 event", "write: 200 event"}},
		"collections":     {output: "^collected\n$", findings: []string{"finalizer: 1 buffer, 32 B"}},
		"hoard":           {output: "^2000\n$", findings: []string{"hoard: growth of buffer"}},
		"temporary_array": {output: "^copied\n$", findings: []string{"last reference: freed-while-pending of buffer"}},
	} {
		p.command = pyopencl(name)
		p.check = func(t *testing.T, r *report.Report, text string) {
			leadsWithMarks(t, r, text)
			if strings.Contains(text, "_PyEval_") {
				t.Errorf("the interpreter's frames are not folded away:\n%s", text)
			}
		}
		t.Run(name, p.test)
	}
}

// PyOpenCL 2022.3.1 retains each kernel that clCreateKernelsInProgram has already given it.
func TestPyOpenCLAllKernels(t *testing.T) {
	program{
		command:  pyopencl("all_kernels"),
		output:   "^1\n1\n1\n$",
		findings: []string{"all kernels: 3 kernel, 3 clRetainKernel at all kernels"},
		check: func(t *testing.T, r *report.Report, text string) {
			leadsWithMarks(t, r, text)
			if !strings.Contains(text, `3 kernels "twice"`) {
				t.Errorf("the kernels are not named:\n%s", text)
			}
		},
	}.test(t)
}

// What the driver would do with the dead buffer varies, so the program is stopped before it can.
func TestPyOpenCLTemporaryArgument(t *testing.T) {
	result, r := harness.Trace(t, harness.ByRun,
		append([]string{"CLTRACE_STOP_ON_ERROR=1"}, pyopencl("temporary_argument")...)...)
	if len(r.Errors) != 1 || r.Errors[0].Type != report.UseAfterRelease {
		t.Fatal(result.Err)
	}
	e := r.Errors[0]
	lines := []string{
		mark(t, e.Stack), mark(t, e.Argument.Set.Stack), mark(t, e.LastRelease.Stack), mark(t, e.Created.Stack),
	}
	if strings.Join(lines, " ") != "launch set set set" || !strings.Contains(e.Fix, "keep a Python reference") {
		t.Errorf("the lines are %q\n%s", lines, result.Err)
	}
}

func TestPyOpenCLWithoutScriptFrames(t *testing.T) {
	program{
		command:  append([]string{"CLTRACE_NO_SCRIPT_FRAMES=1"}, pyopencl("two_lines")...),
		output:   "^loaded\n$",
		findings: []string{"unmarked: 4 buffer, 3136 B"},
	}.test(t)
}

// A forked worker ends with _exit, so under a bare preload only its trace is left. A spawned one reports for itself.
func TestPyOpenCLWorkers(t *testing.T) {
	for _, method := range []string{"fork", "spawn"} {
		t.Run(method+"/run", func(t *testing.T) {
			result, r := harness.Trace(t, harness.ByRun, pyopencl("workers", method)...)
			expect(t, result, r, "worker: 2 buffer, 512 B")
			if result.Out != "0\n0\n" || len(r.Processes) != 2 {
				t.Errorf("the workers' statuses are %q, and %d processes were traced", result.Out, len(r.Processes))
			}
		})
		t.Run(method+"/preload", func(t *testing.T) {
			output, result, r := preloadThenReport(t, pyopencl("workers", method)...)
			expect(t, result, r, "worker: 2 buffer, 512 B")
			if output != "0\n0\n" {
				t.Errorf("the workers' statuses are %q", output)
			}
		})
	}
}

func TestPythonVersions(t *testing.T) {
	for _, python := range harness.Runtimes(debianPython, "CLTEST_PYTHONS") {
		t.Run(python, program{
			command:  []string{python, "testdata/ctypes_leak.py"},
			output:   "^0\n$",
			findings: []string{"weights: 4 buffer, 4096 B", "biases: 4 buffer, 64 B"},
			check:    leadsWithMarks,
		}.test)
	}
}

// With one thread in PoCL, a kernel's callback has run by the time that its result has been read.
func opencv(function string) []string {
	return []string{
		"OPENCV_OPENCL_DEVICE=:CPU:", "OPENCV_OPENCL_CACHE_ENABLE=0", "POCL_MAX_PTHREAD_COUNT=1",
		debianPython, "testdata/opencv_cases.py", function,
	}
}

func TestOpenCVSingletonsAndNoGrowth(t *testing.T) {
	program{
		command:  opencv("loop"),
		output:   "^38400 True\n$",
		findings: []string{"upload: 1 context", "upload: 1 queue", "flip: 1 program"},
		check: func(t *testing.T, r *report.Report, text string) {
			leadsWithMarks(t, r, text)
			if launches := r.Processes[0].Launches; launches != 300 || len(r.Growth) > 0 {
				t.Errorf("%d launches and %d growing sites, want 300 and none", launches, len(r.Growth))
			}
		},
	}.test(t)
}

func TestOpenCVSuppressions(t *testing.T) {
	for name, findings := range map[string][]string{"clean": nil, "leaky": {"lost: 1 buffer, 16384 B"}} {
		t.Run(name, program{
			command:  append([]string{"CLTRACE_SUPPRESSIONS=builtin:opencv"}, opencv(name)...),
			output:   "^384 True\n128 True\n$",
			findings: findings,
			check:    leadsWithMarks,
		}.test)
	}
}
