package snapshot

import (
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// CallSite is a call and the stack from which it was made.
type CallSite uint32

const callBits = 12

// CallSiteOf packs a call site. The stack must be below record.MaxID.
func CallSiteOf(stack uint32, call calls.ID) CallSite {
	return CallSite(stack<<callBits | uint32(call))
}

// CallSiteOfSite returns the call site of a record's site, and whether a cltrace can have written that.
func CallSiteOfSite(site uint64) (CallSite, bool) {
	stack, call, _ := record.SplitSite(site)
	return CallSiteOf(stack, calls.ID(call)), stack < record.MaxID && calls.ID(call).Valid()
}

// Stack returns an id in Table.Stacks.
func (p CallSite) Stack() uint32 { return uint32(p) >> callBits }

// Call returns the call.
func (p CallSite) Call() calls.ID { return calls.ID(p & (1<<callBits - 1)) }

// Site is a call site that makes objects of one kind.
type Site struct {
	CallSite
	ReleasedBy                CallSite // the latest last release of any of its objects, or 0
	ReleasedAt                uint64   // the position of that
	Kind                      calls.Kind
	Made, MadeBytes, Released uint64
}
