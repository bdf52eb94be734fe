package stacks

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// A trampoline is an innermost frame whose callers choose the OpenCL function, as in a ctypes binding.

// deepestTrampoline is how many frames of a route are looked at.
const deepestTrampoline = 24

// route is how the program reached an OpenCL function.
type route struct {
	call   calls.ID
	frames report.Stack // the stand-ins of the innermost
}

type trampolineSearch struct {
	*Set
	standIns map[*report.Frame]*report.Frame
	ofLine   map[uint32]*report.Frame // by the frames' numbers
	found    map[*report.Frame]bool
}

func (set *Set) markTrampolines() {
	s := trampolineSearch{set, map[*report.Frame]*report.Frame{}, map[uint32]*report.Frame{}, map[*report.Frame]bool{}}

	// In most programs each innermost frame has one function, and there is no more to do.
	firstCall, hasSeveral := map[*report.Frame]calls.ID{}, map[*report.Frame]bool{}
	s.eachRoute(1, func(r route) {
		if call, known := firstCall[r.frames[0]]; !known {
			firstCall[r.frames[0]] = r.call
		} else if call != r.call {
			hasSeveral[r.frames[0]] = true
		}
	})
	if len(hasSeveral) == 0 {
		return
	}
	var routes []route
	s.eachRoute(deepestTrampoline, func(r route) {
		if hasSeveral[r.frames[0]] {
			routes = append(routes, route{r.call, slices.Clone(r.frames)})
		}
	})
	for _, alike := range byFrameAt(routes, 0) {
		s.search(alike, 0)
	}
	for f, standIn := range s.standIns {
		if s.found[standIn] {
			f.Owner = report.Trampoline
		}
	}
}

// byFrameAt groups the routes that reach a depth by their frames there.
func byFrameAt(routes []route, depth int) [][]route {
	routes = slices.DeleteFunc(slices.Clone(routes), func(r route) bool { return len(r.frames) <= depth })
	return tally.Groups(routes, func(r route) *report.Frame { return r.frames[depth] })
}

// search takes routes that have the same frames up to a depth, and reports whether the frame there is a trampoline.
// It is one if its callers do not all reach the same functions, if a caller's line names them, or if a caller is one.
func (s *trampolineSearch) search(routes []route, depth int) (found bool) {
	f, reached := routes[0].frames[depth], callsOf(routes)
	if len(reached) < 2 || namesOpenCL(f) {
		return false
	}
	for _, alike := range byFrameAt(routes, depth+1) {
		isNamed := f.Source != "" && namesOpenCL(alike[0].frames[depth+1])
		found = s.search(alike, depth+1) || !maps.Equal(callsOf(alike), reached) || isNamed || found
	}
	s.found[f] = s.found[f] || found
	return found
}

var openCLName = regexp.MustCompile(`\bcl(Create|Enqueue|Retain|Release|SVM|Link|Clone)[A-Z]`)

// namesOpenCL reports whether a frame's own source line says which OpenCL function is called.
func namesOpenCL(f *report.Frame) bool { return openCLName.MatchString(f.Source) }

func callsOf(routes []route) map[calls.ID]bool {
	set := map[calls.ID]bool{}
	for _, r := range routes {
		set[r.call] = true
	}
	return set
}

// standIn gives the frame that stands for another in routes, or nil for those that do not say who chose the function:
// the loader has one frame for each, and the interpreter's vary.
//
// It makes one frame of the instances of a template and of a function's inlined copies. That takes their source:
// without it they could be a line of C with two calls, and so they go by their addresses.
func (s *trampolineSearch) standIn(f *report.Frame) *report.Frame {
	standIn, known := s.standIns[f]
	switch {
	case known:
		return standIn
	case f.Interpreter || f.Language == "" && frames.IsLoader(f):
	case f.Source != "" && !namesOpenCL(f):
		standIn = cmp.Or(s.ofLine[s.Numbers.Of(f)], f)
		s.ofLine[s.Numbers.Of(f)] = standIn
	default:
		standIn = f
	}
	s.standIns[f] = standIn
	return standIn
}

// eachRoute visits the start of each call's stack. A route's frames last only for the visit.
func (s *trampolineSearch) eachRoute(depth int, visit func(route)) {
	var start report.Stack
	for _, p := range s.processes {
		eachCallSite(&p.Table, func(callSite snapshot.CallSite) {
			start = start[:0]
			for _, f := range p.Peek(callSite.Stack()) {
				if len(start) < depth && s.standIn(f) != nil {
					start = append(start, s.standIn(f))
				}
			}
			if len(start) > 0 {
				visit(route{callSite.Call(), start})
			}
		})
	}
}

// eachCallSite visits the calls that a table has a stack of.
func eachCallSite(table *snapshot.Table, visit func(snapshot.CallSite)) {
	for _, site := range table.Sites {
		visit(site.CallSite)
	}
	for _, leak := range table.Leaks {
		for _, step := range leak.History {
			visit(step.CallSite)
		}
	}
	for _, use := range table.LeakUses {
		if use.CallSite != 0 {
			visit(use.CallSite)
		}
	}
	for _, callSite := range table.LastReleases {
		visit(callSite)
	}
	for _, e := range table.Errors {
		visit(e.At)
	}
}
