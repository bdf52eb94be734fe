package baseline

import "cltrace/report"

// amount is a number of objects and of bytes. Its methods work on each figure by itself, and never wrap around.
type amount report.Amount

func (a amount) isZero() bool { return a == amount{} }

func (a amount) plus(b amount) amount {
	(*report.Amount)(&a).Add(b.Count, b.Bytes)
	return a
}

// beyond is a less b, or zero.
func (a amount) beyond(b amount) amount {
	return amount{a.Count - min(a.Count, b.Count), a.Bytes - min(a.Bytes, b.Bytes)}
}

func (a amount) fitsIn(b amount) bool { return a.beyond(b).isZero() }

func (a amount) atMost(b amount) amount { return a.beyond(a.beyond(b)) }

func (a amount) atLeast(b amount) amount { return a.plus(b.beyond(a)) }

func (a amount) bytesEach() uint64 { return a.Bytes / max(a.Count, 1) }
