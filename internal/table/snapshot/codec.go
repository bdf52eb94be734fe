package snapshot

import (
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/wire"
)

// Codec writes or reads this package's values in a checkpoint. It rejects those that no table can have, so that a
// damaged checkpoint fails here and not later.
type Codec struct {
	*wire.Codec
	Sites int // how many the table has
}

// CallSite codes one.
func (c Codec) CallSite(callSite *CallSite) {
	wire.Number(c.Codec, callSite)
	if c.Reads() && !c.Check(callSite.Call().Valid(), "it names a call that this release does not know") {
		*callSite = 0
	}
}

// Site codes an index in Table.Sites.
func (c Codec) Site(site *uint32) { wire.Below(c.Codec, site, c.Sites) }

// OptionalSite codes such an index plus 1, or 0 for none.
func (c Codec) OptionalSite(site *uint32) { wire.Below(c.Codec, site, c.Sites+1) }

// Kind codes one.
func (c Codec) Kind(kind *calls.Kind) { wire.Below(c.Codec, kind, calls.KindLimit) }

// InContext codes one.
func (c Codec) InContext(in *InContext) {
	c.Site(&in.Object)
	c.Site(&in.Context)
}

// Life codes one.
func (c Codec) Life(life *Life) {
	c.OptionalSite(&life.Site)
	c.CallSite(&life.Released)
}

// Misuse codes one.
func (c Codec) Misuse(m *Misuse) {
	wire.Below(c.Codec, &m.Fault, FaultLimit)
	c.CallSite(&m.At)
	c.Life(&m.Life)
	c.Life(&m.Earlier)
	if m.Fault == UseAfterRelease {
		c.Argument(&m.Argument)
	}
	if m.Fault.HasCommand() {
		c.Command(&m.Command)
		c.CallSite(&m.Again)
	}
	c.Check(m.Fault.HasCommand() || m.Life.Site != 0, "an error has no object")
}

// Argument codes one.
func (c Codec) Argument(a *Argument) {
	wire.Number(c.Codec, &a.Position)
	c.Bools(&a.Inside)
	wire.Number(c.Codec, &a.Index)
	c.CallSite(&a.Set)
	c.Strings(&a.Kernel, &a.Name)
	if c.Version >= 3 {
		c.Bools(&a.Repeated)
	}
}

// Command codes one.
func (c Codec) Command(command *Command) {
	c.CallSite(&command.CallSite)
	c.OptionalSite(&command.QueueSite)
	c.Bits(&command.HasEvent, &command.Unordered)
}
