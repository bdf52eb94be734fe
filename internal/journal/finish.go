package journal

import (
	"errors"

	"cltrace/internal/record"
)

// maxUnfinished bounds the search for the next whole record, in words.
const maxUnfinished = 1 << 16

var errDamaged = errors.New("some of its records are damaged")

// Finish reads to the end of a trace that nobody writes any more. A thread that died
// in mid-record leaves a hole, and a slot that says how long the hole can be. Any more
// than that is damage.
func (r *Reader) Finish() {
	r.refresh()
	var slots [record.SlotCount]record.Slot
	if r.Damage == nil && r.Header.Sealed == 0 {
		if _, err := r.file.ReadAt(bytesOf(&slots), record.SlotsAt*wordBytes); err != nil {
			r.Damage = errors.New("its journal is cut short")
		}
	}
	var allowed uint64
	for _, slot := range slots {
		allowed += min(slot.Writing, record.MaxWords)
	}
	for r.Damage == nil && r.position < r.Header.Head {
		if !r.advance() && r.Damage == nil {
			// A follower may have freed the place, or sealed the trace, since the header was read.
			if r.refresh(); r.position >= r.Header.Tail {
				allowed -= r.skipHole(allowed)
			}
		}
	}
	if r.Damage != nil || r.Header.Sealed != 0 {
		return
	}
	if beyond, err := r.readRing(r.position, r.position+record.MaxWords); err != nil {
		r.Damage = err
	} else if len(beyond) > 0 && r.Header.Exited == 0 && sealedAt(beyond, r.position) != nil {
		r.Damage = errors.New("its header is damaged")
	}
	for _, slot := range slots {
		if slot.Retaining != 0 && r.Header.Exited == 0 {
			r.sink.Unreturned(slot.Retaining)
		}
	}
}

// skipHole moves to the next whole record, or to the end, and returns how far that was.
func (r *Reader) skipHole(allowed uint64) uint64 {
	reach := min(allowed, maxUnfinished)
	words, err := r.readRing(r.position, min(r.ringEnd(), r.position+reach+record.MaxWords))
	if err != nil {
		r.Damage = err
		return 0
	}
	size := r.Header.Head - r.position
	for i := range min(uint64(len(words)), reach+1) {
		if sealedAt(words[i:], r.position+i) != nil {
			size = i
			break
		}
	}
	if size > allowed {
		r.Damage = errDamaged
		return 0
	}
	r.position += size
	return size
}
