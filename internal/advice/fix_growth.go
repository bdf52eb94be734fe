package advice

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/report"
)

// The objects that pile up while the program still has their handles.

// isHoard reports whether a leak is one only because it kept growing until its process was cut short. The program may
// well have the handles, as it hardly does those of commands' events and mappings.
func (s *subject) isHoard() bool {
	return !strings.HasPrefix(s.Call, "clEnqueue") &&
		slices.ContainsFunc(s.Shares, func(share report.Share) bool { return s.report.Processes[share.Process].CutShort })
}

// keptContexts is for released contexts that pile up.
func keptContexts(s *subject) string {
	if s.Growth == nil || s.Keeper == nil {
		return ""
	}
	return fmt.Sprintf("each was released, but %s made at %s keeps it alive: "+
		"release that with its context, or use one context for all the work",
		report.WithArticle(report.Noun(s.Keeper.Kind, s.Keeper.Call)), where(s.Keeper.Stack))
}

// holder says how to make the main holder let go. It is empty if no variable is known.
func holder(s *subject) string {
	h := s.MainHolder()
	variable, facts := h.Variable(), h.Facts()
	switch {
	case variable == "":
		return ""
	case h.IsGarbage:
		return "they are " + h.Path + ", and Python's collector does not see the device's memory: " +
			"break the cycle with a weakref, or release each when its work is done"
	case variable == "Out":
		return "Out keeps the value of each cell's last line: end that line with `;`, and run `%reset -f out`"
	case strings.HasPrefix(variable, "sys.last_"):
		return "the last exception keeps the variables of " + variable + ": " +
			"run `traceback.clear_frames(sys.last_traceback)`"
	case facts.Collection == "lru_cache":
		return "give " + variable + " a smaller maxsize, or call " + variable + ".cache_clear()"
	case strings.HasSuffix(facts.Class, "Pool"):
		return h.Path + " keeps the blocks that were given back to it: call its free_held()"
	case facts.Collection == "_CallList":
		return "a mock remembers the arguments of its calls: call its reset_mock(), or use a plain function"
	case variable == "weakref.finalize._registry":
		return "weakref.finalize keeps its callback and arguments until its object dies: " +
			"give it no method of that object, nor anything else that leads to it"
	case variable == "pytest's session.items":
		return "pytest keeps each test's self and parameters to the end: " +
			"delete the attribute in teardown_method, or make the object in a fixture"
	case facts.IsUnnamed:
		return "native code holds them, such as atexit or an extension: unregister or remove each when its work is done"
	case s.Growth != nil && s.EverLarger:
		return variable + " is made ever larger: bound its size"
	case facts.Collection == "chain":
		return "each link of " + facts.Name + " keeps the next: cut the chain behind the links that are still needed"
	case facts.Local != "" && h.Count > uint64(len(s.Shares)): // one call in each process would have one
		return fmt.Sprintf("many calls of %s each keep their own: `del %s` when its work is done, or let the calls go",
			facts.Function, facts.Local)
	}
	if len(s.Holders) > 1 && 4*s.Holders[1].Count >= h.Count {
		variable += " and the other holders"
	}
	if hasPythonOwner(s.Stack) || s.hasWrapper() {
		return "take each out of " + variable + " when its work is done, or bound its size"
	}
	return "take each out of " + variable + " and call " + s.release() + " when its work is done, or bound its size" +
		s.unlessDestroyed()
}

// unlessDestroyed keeps the reader from releasing twice what a class of their own releases. The run may not show that,
// since no destructor need have run yet.
func (s *subject) unlessDestroyed() string {
	hasDestructors := func(f *report.Frame) bool {
		return slices.Contains([]string{".cpp", ".cc", ".cxx", ".hpp", ".rs"}, filepath.Ext(f.File))
	}
	if !slices.ContainsFunc(s.Stack, hasDestructors) {
		return ""
	}
	return "; if a destructor makes that call, destroy its object instead"
}

func growth(s *subject) string {
	release := s.release()
	switch hasSYCLOwner := slices.ContainsFunc(callees(s.Stack), isSYCL); {
	case hasPythonOwner(s.Stack):
		return "drop each when its work is done: a list, a dict or a cache keeps them"
	case hasSYCLOwner && isBlock(s.Finding):
		release = "sycl::free"
	case hasSYCLOwner, s.hasWrapper():
		return s.language().destroy + " that owns each when its work is done, or bound what keeps them"
	}
	return "call " + release + " on each when its work is done, or bound what keeps them" + s.unlessDestroyed()
}
