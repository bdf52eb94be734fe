package analyze

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/report"
)

func (a *Analysis) holderName(holder snapshot.Holder) string {
	var name string
	switch holder.Root {
	case snapshot.PythonRoot, snapshot.GarbageRoot:
		return holder.Path
	case snapshot.StackRoot:
		return report.HolderStack
	case snapshot.ThreadDataRoot:
		return report.HolderThreadData
	case snapshot.ThreadLocalRoot:
		name = a.stacks.Resolver.ThreadLocal(stacks.Module(holder.Module), holder.Address)
	default:
		name = a.stacks.Resolver.Global(stacks.Module(holder.Module), holder.Address)
	}
	return cmp.Or(name, filepath.Base(holder.Module.Path))
}

// named merges a process's holders, of which an array has one for each of its words.
func (a *Analysis) named(p *traced, holdings snapshot.Holdings) []report.Holder {
	var all []report.Holder
	for _, index := range slices.Sorted(maps.Keys(holdings)) {
		holder := p.Holders.All[index]
		all = append(all, report.Holder{
			Path: a.holderName(holder), Amount: report.Amount(holdings[index]),
			IsGarbage: holder.Root == snapshot.GarbageRoot,
		})
	}
	return report.MergeHolders(all)
}

func (a *Analysis) addHolders(p *traced, f *report.Finding, holdings snapshot.Holdings) {
	if len(holdings) > 0 {
		f.Holders = report.MergeHolders(append(f.Holders, a.named(p, holdings)...))
	}
}

// addLeakHolders says why there is none only for a running process. Any other has leaked what nothing holds.
func (a *Analysis) addLeakHolders(f *report.Finding, g leakGroup) {
	a.addHolders(g.process, f, g.Holders)
	if p := g.process; p.Running && p.Holders != nil && len(g.Holders) == 0 {
		f.NoHolder = whyNoHolder(p, f.Stack)
	}
}

// mainVariable names the holder of most of a site's objects.
func (a *Analysis) mainVariable(p *traced, number uint32) (variable string, isKnown bool) {
	if p.Holders == nil || len(p.Holders.BySite[number]) == 0 {
		return "", false
	}
	variable = a.named(p, p.Holders.BySite[number])[0].Variable()
	return variable, variable != ""
}

// holdersExplain reports whether the search found holders for enough of the objects that grew to a count. It may have
// come too late: once a list of 100 is gone, the loop's variable still has one object, and is not what held them.
func (p *traced) holdersExplain(numbers []uint32, count uint64) bool {
	if p.Holders == nil {
		return false
	}
	var found uint64
	for _, number := range numbers {
		found += p.Holders.BySite[number].Count()
	}
	return found > 0 && found >= min(count/4, timeline.MinRise)
}

// whyNoHolder is empty where none would be looked for, as in C without --scan.
func whyNoHolder(p *traced, stack report.Stack) string {
	isPython := slices.ContainsFunc(stack, func(f *report.Frame) bool { return f.Language == "python" })
	switch {
	case !isPython && p.Scan == nil:
		return ""
	case p.Holders != nil && p.Holders.Obstacle != "":
		return p.Holders.Obstacle
	case p.Running && p.Holders == nil:
		return "the process's memory has not been searched"
	case !p.Running && !p.Keeping.AtShutdown:
		return "the process ended before its memory could be searched"
	case p.Running:
		return "no variable leads to them"
	}
	return "no variable led to them when the program began to shut down"
}
