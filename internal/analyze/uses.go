package analyze

import (
	"cmp"
	"path/filepath"
	"slices"

	"cltrace/internal/base/tally"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// useTally counts objects by their last use. The zero key counts those that were never used.
type useTally struct{ tally.Of[referenceKey] }

func (b *Analysis) useKey(p *traced, callSite snapshot.CallSite) referenceKey {
	if callSite == 0 {
		return referenceKey{}
	}
	return referenceKey{callSite.Call(), b.stacks.of(p, callSite.Stack())}
}

func (key referenceKey) use() *report.Use {
	if key.stack == nil {
		return nil
	}
	return &report.Use{Call: key.call.String(), Stack: key.stack.shown()}
}

// addUses counts the last uses of one group.
func (b *Analysis) addUses(p *traced, uses *useTally, list []snapshot.LastUse, group uint32) {
	for _, use := range usesOf(list, group) {
		uses.Add(b.useKey(p, use.CallSite), use.Count)
	}
}

// usesOf is one group's part of a list that is sorted by group.
func usesOf(list []snapshot.LastUse, group uint32) []snapshot.LastUse {
	compare := func(u snapshot.LastUse, group uint32) int { return cmp.Compare(u.Group, group) }
	start, _ := slices.BinarySearchFunc(list, group, compare)
	end, _ := slices.BinarySearchFunc(list, group+1, compare)
	return list[start:end]
}

// addSiteUses counts the objects of one of the tracker's sites that are still owned, or were for long.
func (b *Analysis) addSiteUses(p *traced, uses *useTally, number uint32) {
	if p.leaksOfSite == nil {
		p.leaksOfSite = map[uint32][]uint32{}
		for i := range p.Leaks {
			p.leaksOfSite[p.Leaks[i].Site] = append(p.leaksOfSite[p.Leaks[i].Site], uint32(i))
		}
	}
	b.addUses(p, uses, p.ReleasedUses, number)
	for _, group := range p.leaksOfSite[number] {
		b.addUses(p, uses, p.LeakUses, group)
	}
}

// commonest returns the last use of most of the objects, or nil if most had none. A use wins a tie with none.
func (uses *useTally) commonest() *report.Use {
	var best referenceKey
	for _, key := range uses.Keys() {
		count, most := uses.Count(key), uses.Count(best)
		if count > most || count == most && best.stack == nil {
			best = key
		}
	}
	return best.use()
}

// argumentOf is nil where the table's position may not be the program's: the calls that fill a command
// buffer have had two forms.
func (b *Analysis) argumentOf(p *traced, e snapshot.Error) *report.Argument {
	a := e.Argument
	switch {
	case a.Position == 0:
		return &report.Argument{Index: &a.Index, Kernel: a.Kernel, Name: a.Name, Set: b.useKey(p, a.Set).use()}
	case calls.Table[e.At.Call()].Operation == calls.OpRecord:
		return nil
	}
	return &report.Argument{Parameter: int(a.Position), Inside: a.Inside}
}

// withoutBindings starts a stack at the caller of Khronos's C++ bindings. Their frames only repeat the call's
// name, and the handle was the caller's to keep alive.
func withoutBindings(stack report.Stack) report.Stack {
	return stack[max(0, slices.IndexFunc(stack, func(f *report.Frame) bool {
		return !slices.Contains([]string{"opencl.hpp", "cl2.hpp", "cl.hpp"}, filepath.Base(f.File))
	})):]
}
