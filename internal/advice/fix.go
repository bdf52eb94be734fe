package advice

import (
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

// releaseCall returns the call that gives up a reference to what a finding's call made.
func releaseCall(f *report.Finding) string {
	vendor := ""
	if strings.HasSuffix(f.Call, "ARM") {
		vendor = "ARM"
	}
	switch kind := f.Kind; {
	case kind == calls.Mapping.String() && strings.Contains(f.Call, "SVM"):
		return "clEnqueueSVMUnmap" + vendor
	case kind == calls.Mapping.String():
		return "clEnqueueUnmapMemObject"
	case kind == calls.SVM.String():
		return "clSVMFree" + vendor
	case kind == calls.USM.String():
		return "clMemFreeINTEL"
	}
	for kind := range calls.KindLimit {
		for _, call := range calls.Table {
			if call.Operation == calls.OpRelease && call.Kind == kind.Family() && kind.String() == f.Kind {
				return call.Name
			}
		}
	}
	return "its release call"
}

func isBlockOfMemory(f *report.Finding) bool {
	return f.Kind == calls.SVM.String() || f.Kind == calls.USM.String()
}

var (
	openCVSingleton = regexp.MustCompile(
		`^cv::ocl::(OpenCLExecutionContext::getCurrent|(Context|Queue)::getDefault|Context::.*getProg)`)
	openCVMatrix  = regexp.MustCompile(`^cv::UMat::create`)
	foreignCaller = regexp.MustCompile(`^(libffi|_ctypes|_cffi_backend)[.-]`)
)

func isUnder(f *report.Finding, function *regexp.Regexp) bool {
	return slices.ContainsFunc(f.Stack, func(frame *report.Frame) bool { return function.MatchString(frame.Function) })
}

// callees are the frames between the line to edit and the OpenCL function.
func callees(stack report.Stack) report.Stack { return stack[:frames.LeadIndex(stack)] }

// hasPythonOwner tells an installed binding, whose objects release what they wrap, from the user's
// own C, and from ctypes and cffi, which hand out bare handles.
func hasPythonOwner(stack report.Stack) bool {
	return frames.Lead(stack).Language == "python" && !slices.ContainsFunc(callees(stack), func(f *report.Frame) bool {
		return foreignCaller.MatchString(filepath.Base(f.Module)) || f.Module != "" && !frames.IsLibrary(f)
	})
}

func isSYCL(f *report.Frame) bool {
	return strings.HasPrefix(f.Function, "sycl::") || strings.HasPrefix(f.Function, "cl::sycl::") ||
		strings.HasPrefix(filepath.Base(f.Module), "libsycl")
}

// isCPlusPlusBinding takes a library's constructor for a sign that the object has a C++ owner.
func isCPlusPlusBinding(f *report.Frame) bool {
	return strings.HasPrefix(f.Function, "cl::") || strings.HasPrefix(f.Function, "boost::compute::") ||
		frames.IsWrapping(f) && !strings.HasPrefix(f.Function, "std::")
}

// makingLibrary names the installed binary that called OpenCL on behalf of the line to edit, if there is one.
func makingLibrary(stack report.Stack) string {
	for _, f := range slices.Backward(callees(stack)) {
		if frames.OwnerOf(f) == report.Library && f.Language == "" && f.Module != frames.Lead(stack).Module {
			return filepath.Base(f.Module)
		}
	}
	return ""
}

// makingScript finds the line of an installed Python package that got a bare handle, on behalf of the line to edit.
func makingScript(stack report.Stack) (*report.Frame, bool) {
	inner := callees(stack)
	at := slices.IndexFunc(inner, func(f *report.Frame) bool {
		return f.Language == "python" && frames.OwnerOf(f) == report.Library
	})
	if at < 0 || hasPythonOwner(stack) {
		return nil, false
	}
	return inner[at], true
}

// leakFix says what to do at the leak's place.
func leakFix(r *report.Report, l *report.Finding) string {
	if l.Live {
		return ""
	}
	if l.LateRelease != nil {
		return "release it before main returns, or link the library that releases it with the loader, " +
			"so that its destructors run first"
	}
	if len(l.Unbalanced) > 0 {
		return retainFix(l)
	}
	release, each := releaseCall(l), "it"
	if l.Count > 1 {
		each = "each"
	}
	inner, isBuffer := callees(l.Stack), l.Kind == calls.Buffer.String()
	script, isScripts := makingScript(l.Stack)
	switch {
	case isHoard(r, l):
		return growthFix(l)
	case !isBuffer && isUnder(l, openCVSingleton):
		return "OpenCV keeps this until exit: hide it with --suppressions " + builtin.OpenCV
	case isBuffer && isUnder(l, openCVMatrix):
		return "drop the UMat. If it is already gone, OpenCV has pooled the buffer or put off freeing it"
	case hasPythonOwner(l.Stack) && r.EndedBy(l, report.Killed, report.Abrupt):
		return "drop the last Python reference to " + each +
			" before the process ends: _exit and signals run no finalizers"
	case hasPythonOwner(l.Stack):
		return "drop the last Python reference to " + each +
			"; if there is none, the library that made it never calls " + release
	case slices.ContainsFunc(inner, isSYCL) && isBlockOfMemory(l):
		return "free " + each + " with sycl::free"
	case slices.ContainsFunc(inner, isSYCL):
		return "destroy the SYCL object that owns " + each + "; if that is gone, the SYCL runtime keeps it until exit"
	case makingLibrary(l.Stack) != "" && frames.Lead(l.Stack).Language == "":
		return fmt.Sprintf("%s made %s. If that hands you the handle, call %s; "+
			"otherwise call the library's own clean-up",
			makingLibrary(l.Stack), each, release)
	case isScripts:
		return fmt.Sprintf("the installed %s made %s. If its package has no way to release %[2]s, it lacks a %s; "+
			"--own-code %s places findings there", script.Brief(), each, release, filepath.Base(script.File))
	case l.Kind == calls.Mapping.String():
		return "match each map with a " + release
	case isBlockOfMemory(l):
		return "free " + each + " with " + release
	case slices.ContainsFunc(inner, isCPlusPlusBinding):
		return "destroy the C++ wrapper that owns " + each + ": look for a `new` with no `delete`, or a call of exit"
	case l.Kind == calls.Event.String() && strings.HasPrefix(l.Call, "clEnqueue"):
		return "call clReleaseEvent, or pass " + nothingIn(frames.Lead(l.Stack).Language) + " for the event"
	}
	return "release " + each + " with " + release
}

func nothingIn(language string) string {
	switch language {
	case "":
		return "NULL"
	case "python":
		return "None"
	}
	return "null"
}

func retainFix(l *report.Finding) string {
	retain, release := l.Unbalanced[0], releaseCall(l)
	lead, isWrapped := frames.Retainer(retain.Stack)
	text := fmt.Sprintf("match the %s at %s with a %s, or drop it", retain.Call, lead.Title(), release)
	if isWrapped {
		text = fmt.Sprintf("destroy the wrapper made at %s; if it is destroyed, "+
			"it retains a handle that it should adopt, or lacks a %s", lead.Title(), release)
	} else if hasPythonOwner(retain.Stack) {
		text = fmt.Sprintf("the binding called at %s makes a %s that it never releases: "+
			"update the binding, or avoid that call", lead.Title(), retain.Call)
	} else if library := makingLibrary(retain.Stack); library != "" && lead.Language == "" {
		text = fmt.Sprintf("%s made the %s for the call at %s: call the library's own clean-up, or it lacks a %s",
			library, retain.Call, lead.Title(), release)
	}
	if creationsOwed(l) > 0 {
		text += "; the reference from " + l.Call + " needs its release too"
	}
	return text
}

// creationsOwed is how many of the references owed came with the objects, not from a retain.
func creationsOwed(l *report.Finding) uint64 {
	owed := l.References
	for _, retain := range l.Unbalanced {
		owed -= min(owed, retain.Count)
	}
	return owed
}

func growthFix(g *report.Finding) string {
	release := releaseCall(g)
	switch inner := callees(g.Stack); {
	case hasPythonOwner(g.Stack):
		return "drop each when its work is done: a list, a dict or a cache keeps them"
	case slices.ContainsFunc(inner, isSYCL) && isBlockOfMemory(g):
		release = "sycl::free"
	case slices.ContainsFunc(inner, isSYCL), slices.ContainsFunc(inner, isCPlusPlusBinding):
		return "destroy the object that owns each when its work is done, or bound what keeps them"
	}
	return "call " + release + " on each when its work is done, or bound what keeps them"
}
