package analyze

import (
	"maps"
	"regexp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// route is how the program reached an OpenCL function.
type route struct {
	call   calls.ID
	frames []frameID // innermost first
}

// trampolineSearch finds the innermost frames whose callers choose the OpenCL function, as in a ctypes binding.
type trampolineSearch struct {
	*stackSet
	// standIns has, for each frame, the one that stands for it in routes.
	standIns map[frameID]frameID
	ofLine   map[uint32]frameID // by identity
	found    map[frameID]bool
	loaders  map[frameID]bool // by whether each frame is the ICD loader's
}

func (b *Analysis) markTrampolines() {
	s := trampolineSearch{
		stackSet: b.stacks, standIns: map[frameID]frameID{}, ofLine: map[uint32]frameID{},
		found: map[frameID]bool{}, loaders: map[frameID]bool{},
	}

	// In most programs each innermost frame has one function, and there is no more to do.
	firstCall, hasSeveral := map[frameID]calls.ID{}, map[frameID]bool{}
	s.eachRoute(b.processes, 1, func(r route) {
		if call, known := firstCall[r.frames[0]]; !known {
			firstCall[r.frames[0]] = r.call
		} else if call != r.call {
			hasSeveral[r.frames[0]] = true
		}
	})
	if len(hasSeveral) == 0 {
		return
	}
	routes := map[frameID][]route{}
	s.eachRoute(b.processes, deepestTrampoline, func(r route) {
		if hasSeveral[r.frames[0]] {
			routes[r.frames[0]] = append(routes[r.frames[0]], route{r.call, slices.Clone(r.frames)})
		}
	})
	for _, alike := range routes {
		s.search(alike, 0)
	}
	for id, standIn := range s.standIns {
		if s.found[standIn] {
			s.all[id].Owner = report.Trampoline
		}
	}
}

// deepestTrampoline is how many frames of a route are looked at, not counting the interpreter's.
const deepestTrampoline = 24

// search takes routes that have the same frames up to a depth, and reports whether the frame there is a trampoline.
// It is one if its callers do not all reach the same functions, or if one of them is a trampoline.
func (s *trampolineSearch) search(routes []route, depth int) (found bool) {
	id, reached := routes[0].frames[depth], callsOf(routes)
	if len(reached) < 2 || namesOpenCL(s.all[id]) {
		return false
	}
	byCaller := map[frameID][]route{}
	for _, r := range routes {
		if depth+1 < len(r.frames) {
			byCaller[r.frames[depth+1]] = append(byCaller[r.frames[depth+1]], r)
		}
	}
	for caller, alike := range byCaller {
		if s.search(alike, depth+1) || !maps.Equal(callsOf(alike), reached) ||
			choosesFor(s.all[caller], s.all[id]) {
			found = true
		}
	}
	s.found[id] = s.found[id] || found
	return found
}

var openCLName = regexp.MustCompile(`\bcl(Create|Enqueue|Retain|Release|SVM|Link|Clone)[A-Z]`)

// namesOpenCL reports whether a frame's own source line says which OpenCL function is called.
func namesOpenCL(f *report.Frame) bool { return openCLName.MatchString(f.Source) }

// choosesFor tells a trampoline whose caller names several functions on one line.
func choosesFor(caller, f *report.Frame) bool { return f.Source != "" && namesOpenCL(caller) }

func callsOf(routes []route) map[calls.ID]bool {
	set := map[calls.ID]bool{}
	for _, r := range routes {
		set[r.call] = true
	}
	return set
}

// standIn makes one frame of the instances of a template and of a function's inlined copies. That takes their
// source: without it they could be a line of C with two calls, and so they go by their addresses.
func (s *trampolineSearch) standIn(id frameID) frameID {
	standIn, known := s.standIns[id]
	if known {
		return standIn
	}
	standIn = id
	if f := s.all[id]; f.Source != "" && !namesOpenCL(f) {
		if _, known := s.ofLine[s.identities[id]]; !known {
			s.ofLine[s.identities[id]] = id
		}
		standIn = s.ofLine[s.identities[id]]
	}
	s.standIns[id] = standIn
	return standIn
}

func (s *trampolineSearch) isLoader(id frameID) bool {
	is, known := s.loaders[id]
	if !known {
		is = s.all[id].Language == "" && frames.IsLoader(s.all[id])
		s.loaders[id] = is
	}
	return is
}

// eachRoute visits the start of each call's stack. A route's frames last only for the visit.
func (s *trampolineSearch) eachRoute(processes []*traced, depth int, visit func(route)) {
	var start []frameID
	for _, p := range processes {
		eachCallSite(&p.Table, func(callSite snapshot.CallSite) {
			start = start[:0]
			for _, id := range s.peek(p, callSite.Stack()) {
				// Neither says who chose the function: the loader has one frame for each, and the interpreter's vary.
				if len(start) < depth && !s.all[id].Interpreter && !s.isLoader(id) {
					start = append(start, s.standIn(id))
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
