package trail

import (
	"slices"

	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

// Beyond these limits, a trail is Unknown.
const (
	maxSteps     = 1 << 16 // of all trails
	maxCallSites = 256     // of one
	// Objects that pass through 30 call sites in random order would fill the book, and slow down every use.
	maxEndingAlike = 128 // trails that end at one call site
)

// Book is all the trails of a process.
type Book struct {
	Steps
	// index has the ID of each step, at its hash or in a later slot. It is asked at each use of each object, and unlike
	// a map it is small enough to stay in the processor's cache.
	index    []uint16
	endingAt map[uint32]int // by call site
}

// NewBook has no steps.
func NewBook() Book { return Book{make(Steps, Unknown+1), make([]uint16, 64), map[uint32]int{}} }

// slot returns where a step is in the index, or else the slot that it would get, which has Unused.
func (b *Book) slot(before ID, callSite uint32, overwrites bool) *uint16 {
	for at := (uint64(before)<<32 | uint64(callSite)) * record.Mixer >> 40; ; at++ {
		slot := &b.index[at&uint64(len(b.index)-1)]
		s := &b.Steps[*slot]
		if ID(*slot) == Unused || s.Before == before && s.CallSite == callSite && (s.Mark == Overwritten) == overwrites {
			return slot
		}
	}
}

// Use returns the trail of an object that is used at a call site.
func (b *Book) Use(id ID, callSite uint32, position uint64) ID {
	if last := &b.Steps[id]; last.CallSite == callSite && last.Mark == Again {
		last.Latest = position
		return id
	}
	return b.useElsewhere(b.firsts(id), callSite, position)
}

func (b *Book) useElsewhere(before ID, callSite uint32, position uint64) ID {
	if before == Unknown {
		return Unknown
	}
	id := ID(*b.slot(before, callSite, false))
	switch {
	case id != Unused:
	case len(b.Steps) >= maxSteps, b.endingAt[callSite] >= maxEndingAlike:
		return Unknown
	case b.Has(before, callSite):
		id = b.add(Step{Before: before, CallSite: callSite, Mark: Again})
	case len(slices.Collect(b.CallSites(before))) >= maxCallSites:
		return Unknown
	default:
		id = b.add(Step{Before: before, CallSite: callSite, Mark: First})
	}
	b.Steps[id].Latest = position
	return id
}

// Overwrite returns the trail of an event whose handle is written over at a call site. A later use takes that back,
// since the program then has a copy of the handle.
func (b *Book) Overwrite(id ID, callSite uint32) ID {
	id = b.Uses(id)
	if known := ID(*b.slot(id, callSite, true)); known != Unused {
		return known
	}
	if len(b.Steps) >= maxSteps {
		return id
	}
	return b.add(Step{Before: id, CallSite: callSite, Mark: Overwritten})
}

func (b *Book) add(step Step) ID {
	id := ID(len(b.Steps))
	b.Steps = append(b.Steps, step)
	if step.Mark != Overwritten {
		b.endingAt[step.CallSite]++
	}
	unlisted := id
	if len(b.Steps) > len(b.index)/4 {
		b.index, unlisted = make([]uint16, 2*len(b.index)), Unknown+1
	}
	for ; unlisted <= id; unlisted++ {
		s := b.Steps[unlisted]
		*b.slot(s.Before, s.CallSite, s.Mark == Overwritten) = uint16(unlisted)
	}
	return id
}

// Checkpoint writes the book, or reads into a new one. CallSite codes a call site, and checks it.
func (b *Book) Checkpoint(c *wire.Codec, callSite func(*uint32)) {
	next := Unknown + 1
	wire.Items(c, b.Steps[next:], func(s *Step) {
		wire.Below(c, &s.Before, next)
		callSite(&s.CallSite)
		wire.Below(c, &s.Mark, Overwritten+1)
		c.Uints(&s.Latest)
		next++
		c.Check(next <= maxSteps, "it has too many trails")
	}, func(s Step) { b.add(s) })
}
