package advice

import (
	"strings"
	"testing"

	"cltrace/report"
)

func TestFixSuitsThePlace(t *testing.T) {
	script, program := &report.Frame{Language: "python", File: "app.py", Line: 1}, &report.Frame{File: "app.cpp", Line: 1}
	binding := &report.Frame{Module: "/venv/site-packages/pyopencl/_cl.so"}
	vector := &report.Frame{Function: "viennacl::vector::vector", File: "/usr/include/viennacl/vector.hpp", Line: 1}
	installed := &report.Frame{Language: "python", File: "/venv/site-packages/tensors/ops.py", Line: 7}
	for _, c := range []struct {
		kind, end string
		stack     report.Stack
		want      string
	}{
		{"buffer", report.Exited, report.Stack{binding, script}, "drop the last Python reference to it;"},
		{"buffer", report.Abrupt, report.Stack{binding, script}, "run no finalizers"},
		{"buffer", report.Exited, report.Stack{{Module: "/x/libffi.so.8"}, script}, "release it with clReleaseMemObject"},
		{"buffer", report.Exited, report.Stack{{File: "/src/ext.c", Line: 4, Module: "/src/ext.so"}, script}, "release it with"},
		{"buffer", report.Exited, report.Stack{{Function: "work", Module: "/src/ext.so"}, script}, "release it with"},
		{"buffer", report.Exited, report.Stack{{Module: "/x/libffi.so.8"}, installed, script}, "the installed ops.py:7 made it"},
		{"buffer", report.Exited, report.Stack{binding, installed, script}, "drop the last Python reference"},
		{"buffer", report.Exited, report.Stack{{Function: "cv::UMat::create"}, script}, "drop the UMat"},
		{"program", report.Exited, report.Stack{{Function: "cv::ocl::Context::Impl::getProg"}, script}, "builtin:opencv"},
		{
			"usm", report.Exited,
			report.Stack{{Function: "sycl::_V1::malloc_device", Module: "/opt/intel/libsycl.so"}, program}, "sycl::free",
		},
		{"usm", report.Exited, report.Stack{program}, "free it with clMemFreeINTEL"},
		{"image", report.Exited, report.Stack{{Function: "cl::Image2D::Image2D"}, program}, "destroy the C++ wrapper"},
		{"buffer", report.Exited, report.Stack{vector, program}, "destroy the C++ wrapper"},
		{"program", report.Exited, report.Stack{{Module: "/usr/lib/libclblast.so.1"}, program}, "libclblast.so.1 made it"},
	} {
		leak := &report.Finding{Kind: c.kind, Stack: c.stack, Shares: []report.Share{{}}, Leak: &report.Leak{}}
		if got := leakFix(&report.Report{Processes: []report.Process{{End: c.end}}}, leak); !strings.Contains(got, c.want) {
			t.Errorf("%q is missing from %q", c.want, got)
		}
	}
}

func TestALibrarysRetainIsNotTheCallersToMatch(t *testing.T) {
	stack := report.Stack{{Module: "/usr/lib/libgpuarray.so.3"}, {File: "app.c", Line: 6}}
	leak := &report.Finding{
		Kind: "event", Leak: &report.Leak{Unbalanced: []report.Reference{{Call: "clRetainEvent", Stack: stack}}},
	}
	if got := retainFix(leak); !strings.HasPrefix(got, "libgpuarray.so.3 made the clRetainEvent") {
		t.Error(got)
	}
}

func TestTwoReleasesThroughOneHelperAreToldApart(t *testing.T) {
	from := func(line int) report.Stack {
		return report.Stack{{Function: "drop", File: "app.c", Line: 3}, {Function: "main", File: "app.c", Line: line}}
	}
	e := &report.Finding{
		Stack: from(9), Error: &report.Error{Type: report.OverRelease, LastRelease: &report.Reference{Stack: from(8)}},
	}
	if got := errorFix(e); !strings.Contains(got, "the one at app.c:8.") {
		t.Error(got)
	}
}
