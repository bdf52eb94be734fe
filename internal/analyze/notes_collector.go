package analyze

import (
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/notes"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// collectors matches the functions from which garbage collectors run finalizers.
var collectors = regexp.MustCompile(`^(` +
	`java\.lang\.ref\.(Finalizer|Reference\$ReferenceHandler)|jdk\.internal\.ref\.Cleaner|sun\.misc\.Cleaner|` + // Java
	`runtime\.(runfinq|runFinalizers|runCleanups)|` + // Go
	`FinalizerThread::|finalizer_thread|` + // .NET and Mono
	`gc_collect_|_?PyGC_Collect|_Py_RunGC|` + // Python's collector of cycles
	`run_finalizers?$|GC_invoke_finalizers` + // Julia and Boehm's
	`)|\.[Ff]inalize(\(\))?$`)

// isCollector leaves out Python's own frames, where finalize is a method like any other.
func isCollector(f *report.Frame) bool {
	return f.Language != "python" && collectors.MatchString(f.Function)
}

// endsPython finds the releases for which the collector is innocent. At shutdown it frees all that variables had held.
func endsPython(f *report.Frame) bool { return strings.HasPrefix(f.Function, "Py_Finalize") }

// fewestCollected is how many objects a site must have at the peak for late releases to be the likely cause.
const fewestCollected = 8

// noteCollectors says when much of a large peak was released by a garbage collector, or at least by
// another thread. A collector sees only small handles, so it is in no hurry to free their memory.
func (b *Analysis) noteCollectors(p *traced) {
	var noted []*site
	for _, releases := range p.PeakReleases { // commonest first
		s := b.site(p, releases.Site)
		if slices.Contains(noted, s) {
			continue
		}
		noted = append(noted, s)
		atPeak := p.History.AtPeak(releases.Site)
		if atPeak.Count < fewestCollected {
			continue
		}
		stack := b.stacks.of(p, releases.Stack()).shown()
		facts := notes.Collected{AtPeak: s.objects(report.Amount(atPeak)), Released: stack}
		if slices.ContainsFunc(stack, endsPython) && !p.Holders.IsMostlyGarbage(releases.Site) {
			continue
		}
		if at := slices.IndexFunc(stack, isCollector); at >= 0 {
			facts.Collector = stack[at].Function
		}
		if facts.Collector != "" || p.areOnDifferentThreads(p.Sites[releases.Site].CallSite, releases.CallSite) {
			b.note(p, report.NoteReleasedByCollector, s.stack.shown(), facts)
		}
	}
}

// areOnDifferentThreads goes by the outermost frames, which differ between the main thread and the others.
func (p *traced) areOnDifferentThreads(a, b snapshot.CallSite) bool {
	first, second := p.Stacks.Get(a.Stack(), nil), p.Stacks.Get(b.Stack(), nil)
	if first.End != 0 || second.End != 0 || len(first.Frames) == 0 || len(second.Frames) == 0 {
		return false
	}
	return first.Frames[len(first.Frames)-1] != second.Frames[len(second.Frames)-1]
}
