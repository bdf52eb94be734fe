package stacks

import (
	"iter"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// Process is a copy of a snapshot, with the way from its numbers to stacks.
type Process struct {
	snapshot.Process
	SiteIDs []SiteID // by the tracker's numbers

	set    *Set
	ofWord map[uint64]report.Stack // the frames of each word of its raw stacks
	// These are buffers.
	words  []uint64
	peeked report.Stack
}

// SiteID is equal for the tracker's sites that have the same lines, in whichever process.
// It is all that is kept of a site with nothing to report, and there may be a million of those.
type SiteID struct {
	stack uint64 // see Set.Hash
	Kind  calls.Kind
	call  calls.ID
}

func newProcess(set *Set, process *snapshot.Process) *Process {
	p := &Process{Process: *process, set: set, ofWord: map[uint64]report.Stack{}}
	p.SiteIDs = make([]SiteID, len(p.Sites))
	for i, raw := range p.Sites {
		p.SiteIDs[i] = SiteID{set.Hash(p.Peek(raw.Stack())), raw.Kind, raw.Call()}
	}
	return p
}

// EachSite gives the tracker's numbers for each site of the process, in order of first use.
// The slice lasts only for one turn of the loop.
func (p *Process) EachSite() iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		// Link each number to the next of the same site. 0 is never a next one.
		next, isLater := make([]uint32, len(p.SiteIDs)), make([]bool, len(p.SiteIDs))
		latest := make(map[SiteID]uint32, len(p.SiteIDs))
		for i, id := range p.SiteIDs {
			if before, known := latest[id]; known {
				next[before], isLater[i] = uint32(i), true
			}
			latest[id] = uint32(i)
		}
		var numbers []uint32
		for first := range p.SiteIDs {
			if isLater[first] {
				continue
			}
			numbers = append(numbers[:0], uint32(first))
			for i := next[first]; i != 0; i = next[i] {
				numbers = append(numbers, i)
			}
			if !yield(numbers) {
				return
			}
		}
	}
}

// Call is a call site as people see it. It is equal for those that have the same lines.
type Call struct {
	ID calls.ID
	*Stack
}

// Call symbolizes a call site.
func (p *Process) Call(at snapshot.CallSite) Call { return Call{at.Call(), p.Stack(at.Stack())} }

// Creation is the call of one of the tracker's sites.
func (p *Process) Creation(number uint32) Call { return p.Call(p.Sites[number].CallSite) }

// UseIfAny is nil for the call site 0, which stands for no call.
func (p *Process) UseIfAny(at snapshot.CallSite) *report.Use {
	if at == 0 {
		return nil
	}
	return new(p.Call(at).Use())
}

// Use is the call in the report's form.
func (c Call) Use() report.Use { return report.Use{Call: c.ID.String(), Stack: c.Frames} }

// Reference is Use with a number of calls.
func (c Call) Reference(count uint64) report.Reference {
	return report.Reference{Call: c.ID.String(), Count: count, Stack: c.Frames}
}
