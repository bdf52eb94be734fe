package frames

import (
	"os"
	"path/filepath"
	"testing"

	"cltrace/report"
)

func native(function, file, module string) *report.Frame {
	f := &report.Frame{Function: function, File: file, Module: module, Offset: 0x10}
	if file != "" {
		f.Line = 1
	}
	return f
}

func python(function, file string) *report.Frame {
	return &report.Frame{Function: function, File: file, Line: 1, Language: "python"}
}

const packages = "/venv/lib/python3.11/site-packages/"

var (
	mainC    = native("main", "/src/main.c", "/src/app")
	script   = python("<module>", "/src/train.py")
	binding  = python("Buffer.__init__", packages+"cl/buffer.py")
	ffiCall  = native("ffi_call", "../src/ffi64.c", "/lib/libffi.so.8")
	testCall = python("pytest_pyfunc_call", packages+"_pytest/python.py")
)

func TestThePlaceIsTheInnermostLineThatTheUserCanEdit(t *testing.T) {
	for name, c := range map[string]struct {
		stack report.Stack
		want  string
	}{
		"own C under Python": {report.Stack{native("work", "/src/mine.c", "/src/mine.so"), ffiCall, script}, "mine.c:1"},
		"a wheel with lines": {
			report.Stack{native("make", "/project/wrap.cpp", packages+"cl/_cl.so"), binding, script}, "train.py:1",
		},
		"a package's debug file": {
			report.Stack{native("cv::UMat::create", "./umat.cpp", "/usr/lib/libcv.so"), mainC}, "main.c:1",
		},
		"SYCL's header": {report.Stack{
			native("sycl::malloc_device", "/opt/x/bin/compiler/../../include/sycl/usm.hpp", "/src/app"), mainC,
		}, "main.c:1"},
		"a vendor's header":     {report.Stack{native("alloc", "/opt/rocm/include/alloc.h", "/src/app"), mainC}, "main.c:1"},
		"the user's own header": {report.Stack{native("grow", "/src/include/pool.h", "/src/app"), mainC}, "pool.h:1"},
		"copied C++ bindings": {
			report.Stack{native("cl::Buffer::Buffer", "/src/CL/opencl.hpp", "/src/app"), mainC}, "main.c:1",
		},
		"runtime assembly": {
			report.Stack{native("asmcgocall", "/go/src/runtime/asm_amd64.s", "/src/app"), mainC}, "main.c:1",
		},
		"a static loader": {report.Stack{
			native("clCreateBuffer", "/src/loader/icd_dispatch_generated.c", "/src/app"), mainC,
		}, "main.c:1"},
		"a static loader with no lines": {report.Stack{
			native("clCreateBuffer_disp", "", "/src/app"), native("load", "", "/src/app"),
		}, "load (app)"},
		"a helper named like OpenCL": {report.Stack{native("clCreateMine", "/src/mine.c", "/src/app"), mainC}, "mine.c:1"},
		"xdist's bootstrap":          {report.Stack{binding, testCall, python("<module>", "<string>")}, "buffer.py:1"},
		"pytest's script": {
			report.Stack{binding, testCall, python("<module>", "/venv/bin/pytest")}, "buffer.py:1",
		},
		"python -c":        {report.Stack{binding, python("<module>", "<string>")}, "<string>:1"},
		"generated Python": {report.Stack{python("match", "<string>"), script}, "train.py:1"},
		"a trampoline": {
			report.Stack{{File: "/src/binding.py", Line: 1, Owner: report.Trampoline}, script}, "train.py:1",
		},
		"a name before an offset": {report.Stack{
			native("", "", "/usr/lib/libav.so"), native("av_upload", "", "/usr/lib/libav.so"),
			native("", "", "/usr/bin/ff"),
		}, "av_upload (libav.so)"},
		"only offsets": {
			report.Stack{native("", "", "/src/app"), native("__libc_start_main", "", "/lib/libc.so.6")}, "app+0x10",
		},
	} {
		if got := Lead(c.stack).Title(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestPatternsCorrectTheGuess(t *testing.T) {
	header := native("std::vector::push_back", "/usr/include/c++/vector", "/src/app")
	for name, c := range map[string]struct {
		own, library []string
		frame        *report.Frame
		want         report.Owner
	}{
		"by folder":                  {[]string{"site-packages/cl/"}, nil, binding, report.Own},
		"by function":                {nil, []string{"^ma*n$"}, mainC, report.Library},
		"by a file's name":           {nil, []string{"^main.c$"}, mainC, report.Library},
		"a dot is a dot":             {nil, []string{"m.in"}, mainC, report.Own},
		"the longer wins":            {[]string{"/src/main"}, []string{"/src"}, mainC, report.Own},
		"a binary, but no header":    {[]string{"/src/app"}, nil, header, report.Glue},
		"a header that is asked for": {[]string{"/usr/include/c++"}, nil, header, report.Own},
		"never a trampoline": {
			[]string{"binding"}, nil, &report.Frame{File: "binding.py", Owner: report.Trampoline}, report.Trampoline,
		},
	} {
		owners := newOwners(report.Listing{OwnCode: c.own, LibraryCode: c.library})
		if got := owners.of(c.frame); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAPatternThatMatchesNothingIsNoted(t *testing.T) {
	r := &report.Report{Listing: report.Listing{OwnCode: []string{"main", "mian(\xff"}},
		Frames: []*report.Frame{new(*mainC)}}
	if notes := Assign(r); len(notes) != 1 || notes[0].Message[:15] != "--own-code mian" {
		t.Errorf("got %v", notes)
	}
}

func TestACondaEnvironmentIsInstalledCode(t *testing.T) {
	prefix := t.TempDir()
	header, library := native("f", prefix+"/include/vex.hpp", "/src/app"), native("g", "", prefix+"/lib/libaf.so")
	if owners := newOwners(report.Listing{}); owners.of(header) != report.Own || owners.of(library) != report.Own {
		t.Error("a folder of the user's was taken for an environment")
	}
	if err := os.Mkdir(filepath.Join(prefix, "conda-meta"), 0o700); err != nil {
		t.Fatal(err)
	}
	if owners := newOwners(report.Listing{}); owners.of(header) != report.Glue || owners.of(library) != report.Library {
		t.Error("the environment was taken for the user's code")
	}
}
