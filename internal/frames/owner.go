// Package frames knows what frames mean: whose code each is, which one is the line to edit, when two are the same,
// and whether a user's pattern matches one.
package frames

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// OwnerOf returns the frame's owner, or a guess if it has none, as in a report of an earlier release.
func OwnerOf(f *report.Frame) report.Owner {
	switch {
	case f.Owner != 0:
		return f.Owner
	case isRunner(f):
		return report.Runner
	case isGlue(f):
		return report.Glue
	case isLibrary(f):
		return report.Library
	}
	return report.Own
}

// IsLibrary reports whether a frame is of code that the reader will not edit.
func IsLibrary(f *report.Frame) bool { return OwnerOf(f) != report.Own }

// IsCode reports whether a frame is the reader's or a library's. The others only pass a call on.
func IsCode(f *report.Frame) bool { return OwnerOf(f) == report.Own || OwnerOf(f) == report.Library }

// IsMain reports whether a frame is in a native program's main function.
func IsMain(f *report.Frame) bool { return f.Function == "main" && f.Language == "" }

// runtimeModule matches what starts programs and threads. Its names depend on which debug files are installed.
var runtimeModule = regexp.MustCompile(`^(libc|libpthread|libstdc\+\+|libffi|libasan|libtsan)[.-]|^ld-`)

// IsRuntime reports whether a frame is of the code that starts programs and threads.
// Fingerprints leave such frames out, so the answer must not change.
func IsRuntime(f *report.Frame) bool {
	return f.Function == "_start" || runtimeModule.MatchString(filepath.Base(f.Module))
}

var (
	runnerPaths = []string{
		"/_pytest/", "/pluggy/", "/execnet/", "/xdist/", "/unittest/case.py", "/unittest/main.py",
		"/multiprocessing/spawn.py", "/multiprocessing/forkserver.py",
	}
	runnerFunctions = []string{
		"testing::Test", "testing::UnitTest", "testing::internal::Handle", "testing::internal::UnitTestImpl",
		"Catch::RunContext", "Catch::Session", "doctest::Context::run", "org.junit.", "org.testng.",
	}
)

func isRunner(f *report.Frame) bool {
	return containsAny(f.File, runnerPaths) || startsWithAny(f.Function, runnerFunctions)
}

var (
	gluePaths = []string{
		// Installed headers, whose code is compiled into the user's binary.
		"/usr/include/", "/usr/local/include/", "/lib/gcc/", "/lib/clang/", "/include/c++/", "/include/CL/",
		"/include/sycl/", "/include/hipSYCL/", "/include/AdaptiveCpp/", "/include/oneapi/", "/include/boost/",
		"/.local/include/",
		// The runtimes of Rust, glibc and Go.
		"/rustc/", "/sysdeps/", "/nptl/", "/csu/", "/go-build/", "cgo-gcc-prolog", "_cgo_gotypes.go",
	}
	// These tell the code of headers in a binary that has no lines.
	glueFunctions = []string{"std::", "__gnu_cxx::", "cl::", "sycl::", "boost::"}
	glueModules   = []string{
		"libOpenCL.", "libgcc_s.", "libgomp.", "libomp.", "_ctypes.", "_cffi_backend.", "libjnidispatch",
	}
	// Python puts the names of code that has no file in angle brackets. The user types these.
	typedScripts = []string{"<string>", "<stdin>", "<ipython-input", "<python-input"}
)

func isGlue(f *report.Frame) bool {
	switch {
	case f.Language == "python":
		return strings.HasPrefix(f.File, "<") && !startsWithAny(f.File, typedScripts)
	case f.Language != "":
		return false
	case f.Interpreter, IsRuntime(f), IsLoader(f), startsWithAny(filepath.Base(f.Module), glueModules):
		return true
	case isGoRuntime(f), strings.EqualFold(filepath.Ext(f.File), ".s"):
		return true
	case f.File == "":
		return startsWithAny(f.Function, glueFunctions)
	}
	isInstalledHeader := startsWithAny(f.File, installFolders) && strings.Contains(f.File, "/include/")
	return isInstalledHeader || containsAny(f.File, gluePaths) || IsKhronosBinding(f)
}

// IsKhronosBinding tells Khronos's C++ bindings by their files' names, since they are often copied into a project.
func IsKhronosBinding(f *report.Frame) bool {
	return slices.Contains([]string{"cl.hpp", "cl2.hpp", "opencl.hpp"}, filepath.Base(f.File))
}

func isGoRuntime(f *report.Frame) bool {
	return strings.HasPrefix(f.Function, "runtime.") || strings.Contains(f.Function, "_Cfunc_")
}

// IsLoader tells the ICD loader's frames even if it is linked into the program, by the OpenCL functions' names.
func IsLoader(f *report.Frame) bool {
	if !strings.HasPrefix(f.Function, "cl") {
		return strings.HasPrefix(f.Function, "khrIcd")
	}
	// The loaders give each entry point twins, such as clCreateBuffer_hid and clCreateBuffer_disp.
	name := strings.TrimSuffix(strings.TrimSuffix(f.Function, "_hid"), "_disp")
	return slices.ContainsFunc(calls.Table[:], func(call calls.Call) bool { return call.Name == name })
}

var (
	libraryPaths = []string{
		"/site-packages/", "/dist-packages/", "/lib/python", "/lib64/python", "/.cargo/registry/", "/.cargo/git/",
		"/pkg/mod/", "/usr/local/src/conda/", "/_deps/", "/vcpkg_installed/", "/.conan", "/node_modules/",
	}
	installFolders = []string{
		"/usr/lib", "/lib/", "/lib64/", "/usr/bin/", "/usr/local/lib", "/usr/local/cuda", "/opt/intel/", "/opt/rocm",
		"/nix/store/", "/system/", "/vendor/", "/apex/",
	}
	// Frames of Java and .NET have no folder.
	libraryClasses = []string{
		"java.", "jdk.", "sun.", "com.sun.", "org.lwjgl.", "org.jocl.", "com.jogamp.", "org.bytedeco.",
		"System.", "Microsoft.", "Silk.NET.", "OpenTK.", "Cloo.", "ILGPU.",
	}
)

func isLibrary(f *report.Frame) bool {
	if f.Language != "" && f.Language != "python" {
		return startsWithAny(f.Function, libraryClasses)
	}
	// An installed binary whose source is on this machine was most likely built here.
	isInstalled := startsWithAny(f.Module, installFolders) || containsAny(f.Module, libraryPaths)
	return containsAny(f.File, libraryPaths) || isInstalled && f.Source == ""
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func startsWithAny(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
