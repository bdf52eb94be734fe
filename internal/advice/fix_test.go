package advice

import (
	"strings"
	"testing"

	"cltrace/internal/frames"
	"cltrace/report"
)

// fixOf words a finding of a process that ended in some way.
func fixOf(f *report.Finding, end string) string {
	r := &report.Report{Processes: []report.Process{{End: end}}}
	f.Shares, f.Blame = []report.Share{{}}, frames.Blame(f.Stack, 0)
	if f.Leak != nil {
		r.Leaks = append(r.Leaks, f)
	} else {
		r.Errors = append(r.Errors, f)
	}
	Word(r)
	return f.Fix
}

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
		{"buffer", report.Exited, report.Stack{{Module: "/x/libffi.so.8"}, installed, script}, "tensors/ops.py:7 made it"},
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
		leak := &report.Finding{Class: report.ClassLeak, Kind: c.kind, Call: "clMake", Stack: c.stack, Leak: &report.Leak{}}
		if got := fixOf(leak, c.end); !strings.Contains(got, c.want) {
			t.Errorf("%q is missing from %q", c.want, got)
		}
	}
}

func TestALibrarysRetainIsNotTheCallersToMatch(t *testing.T) {
	stack := report.Stack{{Module: "/usr/lib/libgpuarray.so.3"}, {File: "app.c", Line: 6}}
	leak := &report.Finding{Class: report.ClassLeak, Kind: "event", Stack: stack, Leak: &report.Leak{
		Unbalanced: []report.Reference{{Call: "clRetainEvent", Stack: stack}},
	}}
	if got := fixOf(leak, report.Exited); !strings.HasPrefix(got, "libgpuarray.so.3 made the clRetainEvent") {
		t.Error(got)
	}
}

func TestTwoOwnersInEachLanguage(t *testing.T) {
	for want, destructor := range map[string]*report.Frame{
		"clRetainMemObject in the copy constructor": {Function: "Buffer::~Buffer", File: "app.cpp", Line: 3},
		"clRetainMemObject in Clone":                {Function: "<app::Buffer as core::ops::drop::Drop>::drop", File: "main.rs", Line: 3},
		"close it once":                             {Function: "app.Buffer.finalize", File: "Buffer.java", Line: 3, Language: "java"},
		"dispose of it once":                        {Function: "App.Buffer.Finalize()", Language: "dotnet"},
	} {
		e := &report.Finding{Class: report.ClassError, Kind: "buffer", Stack: report.Stack{destructor}, Error: &report.Error{
			Type: report.OverRelease, LastRelease: &report.Reference{Stack: report.Stack{destructor}},
		}}
		if got := fixOf(e, report.Exited); !strings.Contains(got, want) {
			t.Errorf("%q is missing from %q", want, got)
		}
	}
}

func TestTwoReleasesInOneDestructorAreNotTwoOwners(t *testing.T) {
	at := func(line int) report.Stack {
		return report.Stack{{Function: "App::~App", File: "app.cpp", Line: line}, {Function: "main", File: "app.cpp", Line: 20}}
	}
	e := &report.Finding{Class: report.ClassError, Kind: "buffer", Stack: at(4), Error: &report.Error{
		Type: report.OverRelease, LastRelease: &report.Reference{Stack: at(3)},
	}}
	if got := fixOf(e, report.Exited); !strings.HasPrefix(got, "remove this release") {
		t.Error(got)
	}
}

func TestAnUnusedEventInEachLanguage(t *testing.T) {
	binding := &report.Frame{Function: "cl.(*Queue).Run", File: "/go/pkg/mod/cl/queue.go", Line: 9}
	for want, stack := range map[string]report.Stack{
		"pass nil for":             {{File: "main.go", Line: 3}},
		"pass ptr::null_mut() for": {{File: "main.rs", Line: 3}},
		"pass null for": {
			{Function: "org.jocl.CL.clEnqueueTask", Language: "java"}, {File: "App.java", Line: 3, Language: "java"},
		},
		"wants no event, yet the enqueue at /go/pkg/mod/cl/queue.go:9": {binding, {File: "main.go", Line: 3, Source: "q.Run(k, nil)"}},
		"If you were given none, /go/pkg/mod/cl/queue.go:9":            {binding, {File: "main.go", Line: 3}},
	} {
		leak := &report.Finding{
			Class: report.ClassLeak, Kind: "event", Call: "clEnqueueTask", Stack: stack, Amount: report.Amount{Count: 2},
			Leak: &report.Leak{Fate: report.Fate{Unused: 2}},
		}
		if got := fixOf(leak, report.Exited); !strings.Contains(got, want) {
			t.Errorf("%q is missing from %q", want, got)
		}
		// A report of an earlier release does not say whether the events were used.
		if leak.Fate = (report.Fate{}); strings.Contains(fixOf(leak, report.Exited), "pass ") {
			t.Error(leak.Fix)
		}
	}
}
