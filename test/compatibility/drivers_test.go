//go:build integration

package compatibility_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// A driver is the variables that select it.
type driver []string

// trace runs a program in each mode, and wants an exit status.
func (d driver) trace(t *testing.T, status int, check func(*testing.T, harness.Result, *report.Report), words ...string) {
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		result, r := harness.Trace(t, mode, slices.Concat(d, words)...)
		if result.Status != status {
			t.Fatalf("status %d, want %d\n%s%s", result.Status, status, result.Out, result.Err)
		}
		check(t, result, r)
	})
}

func hasNoNote(t *testing.T, result harness.Result, r *report.Report) {
	if len(r.Notes) > 0 {
		t.Error(result.Err)
	}
}

// Debian 12's runtime has a simulation mode, which needs no GPU.
func TestIntelsGPURuntime(t *testing.T) {
	usr := harness.Debian(t, "intel-gpu", "bookworm", "intel-opencl-icd", "libigc1", "libigdfcl1", "libigdgmm12",
		"libllvmspirvlib14", "libopencl-clang14", "libclang-cpp14", "libllvm14") + "/usr"
	intel := driver{
		"NEOReadDebugKeys=1", "SetCommandStreamReceiver=1", "ProductFamilyOverride=tgllp", "UseAubStream=0",
		"OCL_ICD_VENDORS=" + usr + "/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so",
		"LD_LIBRARY_PATH=" + usr + "/lib/x86_64-linux-gnu:" + usr + "/lib",
	}
	program := harness.Compile(t, "testdata/intel_gpu.c", "-lOpenCL")
	t.Chdir(t.TempDir()) // the simulation writes a file there

	t.Run("a zebin binary", func(t *testing.T) {
		harness.Check(t, os.WriteFile("kernel.cl", []byte("kernel void blur(global int *p, int n) { *p = n; }"), 0o644))
		harness.Must(t, harness.Command(t, slices.Concat(intel, []string{usr + "/bin/ocloc"},
			strings.Fields("-file kernel.cl -device tgllp --format zebin -output_no_suffix -output zebin"))...))
		intel.trace(t, 0, hasNoNote, program, "binary", "zebin")
	})
	t.Run("pointers that the driver keeps", func(t *testing.T) {
		intel.trace(t, 23, func(t *testing.T, result harness.Result, r *report.Report) {
			for _, leak := range r.Leaks {
				if leak.Lost == nil || (*leak.Lost > 0) != (leak.Bytes == 1) {
					t.Errorf("only the buffer of 1 byte is lost:\n%s", result.Err)
				}
			}
		}, "CLTRACE_FAIL_ON=lost", program, "kept")
	})
	t.Run("--release-leaks", func(t *testing.T) {
		// With freed memory spoilt, a use of the deleted platform always faults.
		intel.trace(t, 23, func(t *testing.T, result harness.Result, r *report.Report) {
			harness.Has(t, result.Out, "context destroyed")
			harness.Lacks(t, result.Err, "cut short", "given up")
		}, "GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0", "CLTRACE_RELEASE_LEAKS=1",
			program, "blocks")
	})
	t.Run("tracing", func(t *testing.T) {
		intel.trace(t, 0, hasNoNote, program, "tracing")
	})
}

func TestPoCL7(t *testing.T) {
	prefix := harness.Conda(t, "pocl7", "pocl-cpu=7.1", "ocl-icd")
	icd := filepath.Join(prefix, "etc", "OpenCL", "vendors", "pocl.icd")
	path := "PATH=" + os.Getenv("PATH") + ":" + prefix + "/bin" // it links kernels with a tool of its own
	pocl, program := driver{"OCL_ICD_VENDORS=" + icd, path}, harness.Compile(t, "testdata/pocl7.c", "-lOpenCL")

	t.Run("frees are not put off", func(t *testing.T) {
		pocl.trace(t, 0, func(t *testing.T, result harness.Result, r *report.Report) {
			if kept, err := strconv.Atoi(strings.TrimSpace(result.Out)); err != nil || kept > 1 {
				t.Errorf("the driver still had %s released buffers", result.Out)
			}
			hasNoNote(t, result, r)
		}, program, "busy")
	})
	t.Run("its own functions", func(t *testing.T) {
		pocl.trace(t, 23, func(t *testing.T, result harness.Result, r *report.Report) {
			if len(r.Leaks) != 1 || r.Leaks[0].Call != "clEnqueueSVMMemcpyRectPOCL" ||
				len(r.Errors) != 1 || r.Errors[0].Call != "clGetEventInfo" {
				t.Errorf("want one leaked event, and one used after its release:\n%s", result.Err)
			}
			hasNoNote(t, result, r)
		}, program, "rectangle")
	})
	t.Run("cases", func(t *testing.T) {
		runCases(t, []string{"CLTEST_ICD=" + icd, path}, "-run=TestCases/(explain|leaks|lifetime)")
	})
}

// glibc's private structures change, so the scan is also tried on the newest that Debian has.
func TestScanOnNewestGlibc(t *testing.T) {
	folder := harness.Debian(t, "new-glibc", "unstable", "libc6") + "/usr/lib/x86_64-linux-gnu"
	program := harness.Compile(t, "testdata/tables.c", "-lOpenCL",
		"-Wl,--dynamic-linker="+folder+"/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,"+folder)
	driver{}.trace(t, 23, func(t *testing.T, result harness.Result, r *report.Report) {
		if minor, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(result.Out, "2."))); err != nil || minor < 43 {
			t.Errorf("it ran on glibc %s", result.Out)
		}
		for _, leak := range r.Leaks {
			if leak.Lost == nil || (*leak.Lost > 0) != (leak.Bytes > leak.Count) {
				t.Errorf("only the buffers of 2 bytes are lost:\n%s", result.Err)
			}
		}
	}, "CLTRACE_FAIL_ON=lost", program)
}

// The first interpreter starts the free-threaded one, which must not inherit its choice of allocator.
func TestScanOfFreeThreadedPython(t *testing.T) {
	python := harness.Conda(t, "free-threaded", "python-freethreading=3.14") + "/bin/python"
	driver{}.trace(t, 23, func(t *testing.T, result harness.Result, r *report.Report) {
		harness.Has(t, result.Err, "forget.py:"+strconv.Itoa(harness.LineOf(t, "testdata/forget.py", "clCreate")))
		if len(r.Leaks) != 1 || r.Leaks[0].Lost != nil && *r.Leaks[0].Lost == 0 {
			t.Errorf("the context must not pass as kept:\n%s", result.Err)
		}
	}, "CLTRACE_FAIL_ON=lost", "/usr/bin/python3", "-c", "import os, sys; os.execv(sys.argv[1], sys.argv[1:])",
		python, "testdata/forget.py")
}
