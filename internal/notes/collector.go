package notes

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/base/plain"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// collector matches the functions from which garbage collectors run finalizers.
var collector = regexp.MustCompile(`^(` +
	`java\.lang\.ref\.(Finalizer|Reference\$ReferenceHandler)|jdk\.internal\.ref\.Cleaner|sun\.misc\.Cleaner|` + // Java
	`runtime\.(runfinq|runFinalizers|runCleanups)|` + // Go
	`FinalizerThread::|finalizer_thread|` + // .NET and Mono
	`gc_collect_|_?PyGC_Collect|_Py_RunGC|` + // Python's collector of cycles
	// A stripped Python has no names for those. Until 3.12 its allocators start the collector, and free in no other way.
	`_PyObject_GC_New|PyType_GenericAlloc|Py(List|Tuple|Dict|Method|Cell)_New$|` +
	`run_finalizers?$|GC_invoke_finalizers` + // Julia and Boehm's
	`)|\.[Ff]inalize(\(\))?$`)

// isCollector leaves out Python's own frames, where finalize is a method like any other.
func isCollector(f *report.Frame) bool { return !isPython(f) && collector.MatchString(f.Function) }

func isPython(f *report.Frame) bool { return f.Language == "python" }

// endsPython finds the releases for which the collector is innocent. At shutdown it frees all that variables had held.
func endsPython(f *report.Frame) bool { return strings.HasPrefix(f.Function, "Py_Finalize") }

// fewestCollected is how many objects a site must have at the peak for late releases to be the likely cause.
const fewestCollected = 8

// collectors says when much of a large peak was released by a garbage collector, or at least by
// another thread. A collector sees only small handles, so it is in no hurry to free their memory.
func (p *process) collectors() {
	seen := map[stacks.SiteID]bool{}
	for _, releases := range p.PeakReleases { // commonest first
		number, atPeak := releases.Site, p.History.AtPeak(releases.Site)
		wasSeen := seen[p.SiteIDs[number]]
		if seen[p.SiteIDs[number]] = true; wasSeen || atPeak.Count < fewestCollected {
			continue
		}
		released := p.Call(releases.CallSite).Frames
		collectorAt := slices.IndexFunc(released, isCollector)
		mayBeCollectorsThread := !slices.ContainsFunc(released, isPython) && // Python's has none of its own
			p.areOnDifferentThreads(p.Sites[number].CallSite, releases.CallSite)
		if slices.ContainsFunc(released, endsPython) && !p.Holders.IsMostlyGarbage(number) ||
			collectorAt < 0 && !mayBeCollectorsThread {
			continue
		}
		p.note(report.NoteReleasedByCollector, p.Creation(number).Frames, func(at string) string {
			text := fmt.Sprintf("%s of the peak was %s made at %s",
				plain.Bytes(atPeak.Bytes), plain.Count(atPeak.Count, p.nounAt(number)), at)
			if collectorAt >= 0 {
				return text + ", which the garbage collector released, in " + released[collectorAt].Function + "\n" +
					"A collector does not see the device's memory, and lets it pile up. Release each when its work is done"
			}
			return text + ", which another thread released, at " + where(released) + "\n" +
				"If that is a garbage collector's thread, it lets them pile up. Release each when its work is done"
		})
	}
}

// areOnDifferentThreads goes by the outermost frames, which differ between the main thread and the others.
func (p *process) areOnDifferentThreads(a, b snapshot.CallSite) bool {
	first, second := p.Stacks.Get(a.Stack(), nil), p.Stacks.Get(b.Stack(), nil)
	if first.End != 0 || second.End != 0 || len(first.Frames) == 0 || len(second.Frames) == 0 {
		return false
	}
	return first.Frames[len(first.Frames)-1] != second.Frames[len(second.Frames)-1]
}
