package patch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// generator writes functions that may leak, but that never misuse a handle on any path.
type generator struct {
	*rand.Rand
	strings.Builder
	names   int // each variable has a name of its own: v1, v2, …
	depth   int
	choices int // how many more the function may make, which bounds its paths
	repeats int // how often the statement in hand may run
	isLocal bool
}

// handle is a variable that is in scope.
type handle struct {
	name    string
	isEvent bool
	isValid bool // on every path to here
	isCopy  bool
	repeats int // of its declaration. A loop must not release what its next round needs
}

func generate(seed uint64, functions int) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.line(`#include "paths.h"`)
	var names []string
	for i := range functions {
		names = append(names, fmt.Sprint("f", i))
		g.function(names[i])
	}
	g.line("int main(int argc, char **argv) {")
	g.line("    int (*const all[])(cl_kernel) = {%s};", strings.Join(names, ", "))
	g.line("    return take_paths(all, %d, argc > 1);\n}", functions)
	return g.String()
}

func (g *generator) line(format string, values ...any) {
	fmt.Fprintf(g, strings.Repeat("    ", g.depth)+format+"\n", values...)
}

func (g *generator) function(name string) {
	g.choices, g.repeats, g.isLocal = 6, 1, g.IntN(3) > 0
	g.line("static int %s(cl_kernel shared) {", name)
	g.line("    cl_int status;")
	if g.isLocal {
		g.line(`    cl_kernel kernel = clCreateKernel(program, "blur", NULL);`)
	} else {
		g.line("    uses_shared = 1;")
	}
	g.block(nil, 4+g.IntN(8))
	g.line("out:")
	if g.isLocal {
		g.line("    clReleaseKernel(kernel);")
	}
	g.line("    return 0;\n}")
}

// block returns the handles from outside as it leaves them.
func (g *generator) block(outer []handle, statements int) []handle {
	g.depth++
	handles := slices.Clone(outer)
	for range statements {
		handles = g.statement(handles)
	}
	g.depth--
	return handles[:len(outer)]
}

// spend takes one of the function's choices for each time that the statement may run.
func (g *generator) spend() bool {
	if g.choices < g.repeats {
		return false
	}
	g.choices -= g.repeats
	return true
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) statement(handles []handle) []handle {
	roll := g.IntN(20)
	switch {
	case len(handles) == 0 || roll < 2:
		g.names++
		h := handle{name: fmt.Sprint("v", g.names), isEvent: g.IntN(2) == 0, repeats: g.repeats}
		g.line("%s %s%s;", map[bool]string{true: "cl_event", false: "cl_mem"}[h.isEvent], h.name, pick(g, "", " = NULL"))
		if g.IntN(5) > 0 {
			g.set(&h)
		}
		return append(handles, h)
	case roll < 7 && g.depth < 4:
		return g.nest(handles)
	case roll < 9 && g.spend():
		jumps := []string{"return 1;", "goto out;"}
		if g.repeats > 1 {
			jumps = append(jumps, "break;", "continue;")
		}
		indent := "\n" + strings.Repeat("    ", g.depth)
		g.line(pick(g, "if (choose()) %s", "if (choose())"+indent+"    %s", "if (choose()) {"+indent+"    %s"+indent+"}"), pick(g, jumps...))
	case roll < 10:
		g.line("launch(%s);", g.kernel())
	default:
		return g.act(handles, &handles[g.IntN(len(handles))])
	}
	return handles
}

func (g *generator) kernel() string {
	return map[bool]string{true: "kernel", false: "shared"}[g.isLocal]
}

// nest writes a branch or a loop. After it a handle is valid only if it is on every way through.
func (g *generator) nest(handles []handle) []handle {
	var ways [][]handle
	inner := func() { ways = append(ways, g.block(handles, 1+g.IntN(4))) }
	switch roll := g.IntN(6); {
	case roll < 3 && g.spend():
		g.line("if (choose()) {")
		if inner(); roll == 0 {
			g.line("} else {")
			inner()
		} else {
			ways = append(ways, handles)
		}
		g.line("}")
	case roll == 3:
		g.WriteString("#ifdef OTHER_BUILD\n")
		g.line("{")
		inner()
		g.line("}")
		g.WriteString("#endif\n")
		ways = append(ways, handles)
	default:
		g.line("for (int i = 0; i < 2; i++) {")
		g.repeats *= 2
		inner()
		g.repeats /= 2
		g.line("}")
		ways = append(ways, handles)
	}
	for i := range handles {
		handles[i].isValid = !slices.ContainsFunc(ways, func(way []handle) bool { return !way[i].isValid })
	}
	return handles
}

// set gives a variable a new object.
func (g *generator) set(h *handle) {
	size := 4 * (1 + g.IntN(100))
	mayFail := g.IntN(3) == 0 && g.spend()
	switch {
	case h.isEvent && mayFail && h.isValid && g.IntN(2) == 0:
		g.line("note((size_t)fill(choose(), &%s));", h.name) // if that fails, the old event stays in use
	case h.isEvent && mayFail:
		g.line("status = fill(choose(), &%s);", h.name)
		g.line(pick(g, "if (status != CL_SUCCESS) return -1;", "LEAVE_IF(status < 0)", "if (status) goto out;"))
	case h.isEvent && h.isValid && g.IntN(3) == 0:
		g.line("ok(mark_after(%s, &%[1]s));", h.name)
	case h.isEvent:
		g.line(pick(g, "ok(mark(&%s));", "clEnqueueMarkerWithWaitList(queue, 0, NULL, &%s);"), h.name)
	case mayFail:
		g.line("%s = clCreateBuffer(context, 0, choose() ? 0 : %d, NULL, &status);", h.name, size)
		g.line(pick(g, "if (status != CL_SUCCESS) return -1;", "if (!"+h.name+") goto out;"))
	default:
		g.line(pick(g, "%s = make(%d);", "make_into(&%s, %d);", "%s = clCreateBuffer(context, 0, %d, NULL, NULL);"), h.name, size)
	}
	h.isValid = true
}

// act does something with one of the handles.
func (g *generator) act(handles []handle, h *handle) []handle {
	canRelease := h.repeats == g.repeats && !slices.ContainsFunc(handles, func(c handle) bool { return c.isCopy && c.repeats < g.repeats })
	switch roll := g.IntN(20); {
	case h.isCopy && !h.isValid:
	case !h.isCopy && (!h.isValid || roll < 3):
		g.set(h)
	case !h.isCopy && roll < 6 && canRelease:
		if h.isEvent {
			g.line("clReleaseEvent(%s);", h.name)
		} else {
			g.line(pick(g, "discard(%s);", "forget(), clReleaseMemObject(%s);"), h.name)
		}
		for i := range handles {
			handles[i].isValid = handles[i].isValid && !handles[i].isCopy && &handles[i] != h
		}
	case !h.isCopy && roll < 8:
		g.names++
		g.line("%s v%d = %s;", map[bool]string{true: "cl_event", false: "cl_mem"}[h.isEvent], g.names, h.name)
		return append(handles, handle{fmt.Sprint("v", g.names), h.isEvent, true, true, g.repeats})
	case h.isEvent:
		g.line("note((size_t)clWaitForEvents(1, &%s));", h.name)
	case roll == 8 && g.spend():
		g.line("keep_at_times(%s);", h.name)
	case roll < 14:
		g.line("bind_to(%s, %s);", g.kernel(), h.name)
		if g.isLocal {
			g.line("launch(kernel);")
		}
	default:
		g.line(pick(g, "measure(%s);", "MEASURE(%s);"), h.name)
	}
	return handles
}
