package advice

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/base/builtin"
	"cltrace/internal/frames"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// The leaks whose handles belong to a wrapper or a library, and so are not the reader's to release.

var (
	openCVSingleton = regexp.MustCompile(
		`^cv::ocl::(OpenCLExecutionContext::getCurrent|(Context|Queue)::getDefault|Context::.*getProg)`)
	openCVMatrix  = regexp.MustCompile(`^cv::UMat::create`)
	foreignCaller = regexp.MustCompile(`^(libffi|_ctypes|_cffi_backend)[.-]`)
)

func openCV(s *subject) string {
	isUnder := func(function *regexp.Regexp) bool {
		return slices.ContainsFunc(s.Stack, func(f *report.Frame) bool { return function.MatchString(f.Function) })
	}
	switch {
	case !s.is(calls.Buffer) && isUnder(openCVSingleton):
		return "OpenCV keeps this until exit: hide it with --suppressions " + builtin.OpenCV
	case s.is(calls.Buffer) && isUnder(openCVMatrix):
		return "drop the UMat. If it is already gone, OpenCV has pooled the buffer or put off freeing it"
	}
	return ""
}

// hasPythonOwner tells an installed binding, whose objects release what they wrap, from the user's
// own C, and from ctypes and cffi, which hand out bare handles.
func hasPythonOwner(stack report.Stack) bool {
	return frames.Lead(stack).Language == "python" && !slices.ContainsFunc(callees(stack), func(f *report.Frame) bool {
		return foreignCaller.MatchString(filepath.Base(f.Module)) || f.Module != "" && !frames.IsLibrary(f)
	})
}

func pythonOwner(s *subject) string {
	switch text := "drop the last Python reference to " + s.each(); {
	case !hasPythonOwner(s.Stack):
		return ""
	case s.report.EndedBy(s.Finding, report.Killed, report.Abrupt):
		return text + " before the process ends: _exit and signals run no finalizers"
	case s.MainHolder().Variable() != "":
		return text + ", in " + s.MainHolder().Variable() + ", before the program ends: " +
			"Python does not clean up all that is left, such as a daemon thread's objects"
	default:
		return text + "; if there is none, the library that made it never calls " + s.release()
	}
}

func isSYCL(f *report.Frame) bool {
	return strings.HasPrefix(f.Function, "sycl::") || strings.HasPrefix(f.Function, "cl::sycl::") ||
		strings.HasPrefix(filepath.Base(f.Module), "libsycl")
}

func syclOwner(s *subject) string {
	switch {
	case !slices.ContainsFunc(callees(s.Stack), isSYCL):
		return ""
	case isBlock(s.Finding):
		return "free " + s.each() + " with sycl::free"
	}
	return "destroy the SYCL object that owns " + s.each() + "; if that is gone, the SYCL runtime keeps it until exit"
}

// isBinding tells the code of wrappers that release their handles. A constructor is a sign of one.
func isBinding(f *report.Frame) bool {
	for _, prefix := range []string{"cl::", "boost::compute::", "ocl::", "ocl_core::", "opencl3::"} {
		if strings.HasPrefix(f.Function, prefix) {
			return true
		}
	}
	return frames.IsWrapping(f) && !strings.HasPrefix(f.Function, "std::")
}

// isUnderBinding reports whether such a wrapper made a call for the reader.
func isUnderBinding(stack report.Stack) bool { return slices.ContainsFunc(callees(stack), isBinding) }

// hasWrapper reports whether the objects were made for a wrapper. No wrapper owns a mapping.
func (s *subject) hasWrapper() bool {
	inner := s.Stack[:max(frames.LeadIndex(s.Stack), slices.Index(s.Stack, s.Blame.Place()))]
	return !s.is(calls.Mapping) && slices.ContainsFunc(inner, isBinding)
}

func wrapper(s *subject) string {
	if !s.hasWrapper() || makingBinary(s.Stack) != "" {
		return ""
	}
	return fmt.Sprintf("%s that owns %s: %s", s.language().destroy, s.each(), s.language().lostBy)
}

// wrapperOverwritten needs a destructor that did release some of the events. Otherwise what was overwritten may be only
// a wrapper's temporary, as it always is in the newer headers of Khronos.
func wrapperOverwritten(s *subject) string {
	isNewer := func(f *report.Frame) bool {
		return slices.Contains([]string{"opencl.hpp", "cl2.hpp"}, filepath.Base(f.File))
	}
	by, sibling := s.Fate.Overwritten, s.Fate.Sibling
	if by == nil || sibling == nil || slices.ContainsFunc(by.Stack, isNewer) || frames.DestructorIndex(sibling.Stack) < 0 {
		return ""
	}
	return fmt.Sprintf("the enqueue at %s overwrites the event that its wrapper still owns: give each enqueue "+
		"a new wrapper, declared inside any loop, or assign it an empty one first", where(by.Stack))
}

// makingBinary names the installed binary that called OpenCL on behalf of native code, if there is one.
func makingBinary(stack report.Stack) string {
	lead := frames.Lead(stack)
	for _, f := range slices.Backward(callees(stack)) {
		if frames.OwnerOf(f) == report.Library && f.Language == "" && lead.Language == "" && f.Module != lead.Module {
			return filepath.Base(f.Module)
		}
	}
	return ""
}

func library(s *subject) string {
	binary, maker := makingBinary(s.Stack), frames.MakingPackage(s.Stack, s.Call)
	switch {
	case binary == "" && (maker == nil || s.wantsNoEvent()):
		return ""
	case binary != "" || s.language() == &cPlusPlus:
		if binary == "" {
			binary = cmp.Or(maker.Function, maker.Where())
		}
		return fmt.Sprintf("%s made %s. If that hands you the handle, call %s; otherwise call the library's own clean-up",
			binary, s.each(), s.release())
	case s.language() == &python:
		return fmt.Sprintf("the installed %s made %s. If its package has no way to release %[2]s, it lacks a %s; "+
			"--own-code %s places findings there", maker.Where(), s.each(), s.release(), filepath.Base(maker.File))
	case len(s.along) > 0:
		return s.language().destroy + " that owns them: " + s.language().lostBy
	}
	return fmt.Sprintf("%s that owns %s. If you were given none, %s lacks a %s",
		s.language().destroy, s.each(), whereIn(maker), s.release())
}

// wantsNoEvent reports whether the place passes a null pointer to a function that then asks for an event all the same.
func (s *subject) wantsNoEvent() bool {
	return s.isCommandEvent() && passesNull(s.Blame.Place()) && s.sibling(report.SameLine) == nil &&
		slices.ContainsFunc(s.Stack[:s.Blame.At], frames.IsCode)
}

func unwantedEvent(s *subject) string {
	if !s.wantsNoEvent() {
		return ""
	}
	maker := frames.MakingPackage(s.Stack, s.Call)
	if maker == nil {
		maker = frames.Lead(s.Stack)
	}
	return fmt.Sprintf("this call wants no event, yet the enqueue at %s asks for one. Call clReleaseEvent there "+
		"when the caller does not take it", whereIn(maker))
}
