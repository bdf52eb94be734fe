package patch

import (
	"slices"
	"strings"
	"sync"

	"cltrace/internal/trace/calls"
)

// family is the objects that one call releases.
type family struct {
	kind              calls.Kind
	typeName, release string
	// queries are those that give the handle back without a reference.
	queries []string
}

// families has the kinds that can be patched, in the order in which programs release them.
var families = []family{
	{calls.Event, "cl_event", "clReleaseEvent", nil},
	{calls.Sampler, "cl_sampler", "clReleaseSampler", nil},
	{calls.Buffer, "cl_mem", "clReleaseMemObject", []string{"CL_MEM_ASSOCIATED_MEMOBJECT", "CL_IMAGE_BUFFER"}},
	{calls.Kernel, "cl_kernel", "clReleaseKernel", nil},
	{calls.Program, "cl_program", "clReleaseProgram", []string{"CL_KERNEL_PROGRAM"}},
	{calls.Queue, "cl_command_queue", "clReleaseCommandQueue", []string{
		"CL_EVENT_COMMAND_QUEUE", "CL_QUEUE_DEVICE_DEFAULT",
	}},
	{calls.Context, "cl_context", "clReleaseContext", []string{
		"CL_QUEUE_CONTEXT", "CL_MEM_CONTEXT", "CL_SAMPLER_CONTEXT", "CL_PROGRAM_CONTEXT", "CL_KERNEL_CONTEXT",
		"CL_EVENT_CONTEXT",
	}},
}

// rank returns a kind's index in families, or -1.
func rank(kind calls.Kind) int {
	return slices.IndexFunc(families, func(f family) bool { return f.kind == kind })
}

func isHandleType(name string) bool {
	return slices.ContainsFunc(families, func(f family) bool { return f.typeName == name })
}

// apiCall is a row of the table of calls.
type apiCall struct {
	calls.Call
	id calls.ID
}

var apiCalls = sync.OnceValue(func() map[string]apiCall {
	byName := map[string]apiCall{}
	for id, call := range calls.Table {
		if strings.HasPrefix(call.Name, "cl") { // the table also has free and its like
			byName[call.Name] = apiCall{call, calls.ID(id)}
		}
	}
	return byName
})

// openCL returns the OpenCL function that an expression calls, if it does.
func openCL(n *node) (apiCall, bool) {
	name, isMember := n.callee()
	call, isOpenCL := apiCalls()[name]
	return call, isOpenCL && !isMember && len(n.arguments()) > 0
}

func (c apiCall) is(operations ...calls.Operation) bool {
	return slices.Contains(operations, c.Operation)
}

func (c apiCall) creates() bool {
	return c.is(calls.OpCreate, calls.OpImport, calls.OpClone, calls.OpLink)
}

func (c apiCall) mapsBuffer() bool { return strings.HasPrefix(c.Name, "clEnqueueMap") }

// givesStatusLast reports whether the status comes through the last argument, and not as the result.
func (c apiCall) givesStatusLast() bool { return c.creates() || c.mapsBuffer() }

// eventIndex returns which of a number of arguments takes the command's event, or -1.
func (c apiCall) eventIndex(arguments int) int {
	switch {
	case c.mapsBuffer():
		return arguments - 2
	case c.is(calls.OpEnqueue, calls.OpEnqueueFree, calls.OpMap, calls.OpUnmap) && c.Kind != calls.None:
		return arguments - 1
	}
	return -1
}

// callsBack reports whether the call may pass its arguments on to a function of the program's.
func (c apiCall) callsBack(arguments []value) bool {
	fromEnd := map[calls.Operation]int{calls.OpBuild: 2, calls.OpCompile: 2, calls.OpLink: 3}[c.Operation]
	if fromEnd > 0 && fromEnd <= len(arguments) {
		return !arguments[len(arguments)-fromEnd].isZero()
	}
	return c.is(calls.OpCallback) || c.Name == "clEnqueueNativeKernel" || c.Kind == calls.Context && c.creates()
}

// callOpenCL returns for a creation the address of its status, in case the handle goes to the tracked variable.
func (t *tracker) callOpenCL(c apiCall, arguments []value, s state) []outcome {
	event, last := c.eventIndex(len(arguments)), arguments[len(arguments)-1]
	for i, v := range arguments {
		if i != event && t.isOurs(v) {
			s = t.passToOpenCL(c, arguments, i, s)
		} else if v.kind == address {
			s.forget(func(known *variable) bool { return known == v.variable })
		}
	}
	s = t.useKernel(c, arguments, s)
	switch {
	case c.creates() && last.kind == address:
		return only(last, s)
	case event < 0 || arguments[event].kind != address || arguments[event].variable != t.variable:
		return only(value{}, s)
	}
	target := arguments[event]
	if target.kind = content; target.lvalue != t.lvalue || target.isCopy || t.kind != calls.Event {
		return only(value{}, t.store(target, value{}, s))
	}
	// A command that fails leaves the variable as it was.
	if !c.givesStatusLast() {
		return []outcome{{success, t.overwrite(owned, s)}, {failure, s}}
	}
	status, _ := t.element(last, zero, s)
	return []outcome{
		{created, t.store(status, success, t.overwrite(owned, s))},
		{truth(false, true), t.store(status, failure, s)},
	}
}

// passToOpenCL is the effect of one argument that leads to the handle.
func (t *tracker) passToOpenCL(c apiCall, arguments []value, i int, s state) state {
	v := arguments[i]
	isExact := v.kind == content && v.lvalue == t.lvalue
	switch {
	case c.is(calls.OpRelease) && isExact:
		if s = t.read(v, s); s.keepsOld {
			s.fault = readAgain
		} else if s.held == owned {
			s.held, s.lent, s.mappings = released, 0, 0
		}
		return s
	case c.is(calls.OpRelease):
		return t.escape(v, s, "may be released under another name")
	case c.is(calls.OpRetain):
		return t.escape(v, s, "is retained, so it has several owners")
	case c.callsBack(arguments):
		return t.escape(v, s, "is passed to a callback by "+c.Name)
	case c.is(calls.OpRecord) && t.kind == calls.Kernel, c.is(calls.OpClone):
		return t.escape(v, s, "is copied by "+c.Name)
	case v.kind == address && c.is(calls.OpQuery, calls.OpArray):
		return t.escape(v, s, "is set by "+c.Name)
	case !t.hasObject(v, s):
	case c.is(calls.OpMap) && i == 1:
		s.mappings = min(2, s.mappings+1)
	case c.is(calls.OpUnmap) && i == 1 && isExact && s.mappings == 1:
		s.mappings = 0
	case c.creates() && t.isQueried(), t.kind == calls.Queue && c.eventIndex(len(arguments)) >= 0 && t.isQueried():
		s = t.lend(s, borrower{})
	}
	return t.readThrough(v, s)
}

// isQueried reports whether the program anywhere asks an object for its parent of the tracked kind.
func (t *tracker) isQueried() bool {
	queries := families[rank(t.kind)].queries
	if _, known := t.queried[t.kind]; !known && queries != nil {
		t.queried[t.kind] = len(t.mentioning(queries...)) > 0
	}
	return t.queried[t.kind]
}

// useKernel is the effect of a call on kernels' arguments. Those hold no reference, and each launch reads them.
func (t *tracker) useKernel(c apiCall, arguments []value, s state) state {
	if c.is(calls.OpSetArgument) && len(arguments) == 4 {
		to := anyKernel
		if kernel := arguments[0]; kernel.kind == content && kernel.index != anyIndex {
			if to.lvalue = kernel.lvalue; arguments[1].kind == number {
				to.argument = arguments[1].number
				s = t.unlend(s, func(b borrower) bool { return b == to })
			}
		}
		if t.hasObject(arguments[3], s) {
			s = t.lend(s, to)
		}
		return s
	}
	for _, parameter := range calls.Handles[c.id] {
		if i := int(parameter.Position) - 1; i < len(arguments) && (parameter.Launched || c.is(calls.OpClone)) {
			if s = t.mayLaunch(arguments[i].variable, s); c.is(calls.OpClone, calls.OpRecord) {
				s = t.loseSight(s, t.kernels())
			}
			return s
		}
	}
	if c.is(calls.OpQuery) && s.stale != 0 && t.isQueried() || c.callsBack(arguments) ||
		strings.HasPrefix(c.Name, "clEnqueueCommandBuffer") || strings.HasPrefix(c.Name, "clEnqueueRecording") {
		return t.mayLaunch(nil, s)
	}
	return s
}
