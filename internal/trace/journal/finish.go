package journal

import (
	"errors"
	"slices"

	"cltrace/internal/trace/record"
)

var errDamaged = errors.New("some of its records are damaged")

// Finish reads to the end of a trace that nobody writes any more. A thread that died
// in mid-record leaves a hole, and a slot that says how long the hole can be. Any more
// than that is damage.
func (r *Reader) Finish() {
	r.Refresh()
	// Threads that outlive the exit handlers may still add records, which the slots would not account for.
	end, slots := r.Header.Head, r.readSlots()
	var allowed uint64
	for _, slot := range slots {
		allowed += min(slot.Writing, maxRingWords) // the last slot counts for any number of threads
	}
	for r.Damage == nil && r.position < end {
		if !r.advance() && r.Damage == nil {
			// A follower may have freed that part of the ring, or sealed the trace, since the header was read.
			r.Refresh()
			if r.Damage == nil && r.position >= r.Header.Tail {
				allowed -= r.skipHole(end, allowed)
			}
		}
	}
	if r.Damage == nil {
		r.checkEnd()
	}
	for _, slot := range slots {
		if slot.Retaining != 0 && r.Damage == nil && r.Header.Exited == 0 {
			r.sink.Unreturned(slot.Retaining)
		}
	}
	for _, activity := range r.activitiesOf(slots) {
		// A watchdog or a signal handler may give up on a call by way of exit.
		if r.Header.Exited == 0 || r.Header.Status != 0 && activity.Millis >= record.StalledMillis {
			r.sink.DiedIn(activity)
		}
	}
}

// checkEnd looks for records past the end that the header gave. The header has no
// checksum, and one that ends a trace too early would hide leaks and invent others.
func (r *Reader) checkEnd() {
	files, _ := r.list() // a follower needs no folder
	goesOn := slices.ContainsFunc(files, func(file stored) bool { return file.to > r.position })
	if r.Header.Sealed == 0 {
		var beyond []uint64
		beyond, r.Damage = r.readRing(r.position, r.position+2*record.MaxWords)
		goesOn = goesOn || firstSealed(beyond, r.position) >= 0
	}
	r.Refresh()
	if r.Damage == nil && goesOn && r.Header.Head <= r.position {
		r.Damage = errors.New("its header is damaged")
	}
}

// firstSealed returns the index of the first whole record, or -1.
func firstSealed(words []uint64, position uint64) int {
	for i := range words {
		if sealedAt(words[i:], position+uint64(i)) != nil {
			return i
		}
	}
	return -1
}

// skipHole moves to the next whole record, or to the end, and returns how far that was.
func (r *Reader) skipHole(end, allowed uint64) uint64 {
	size := end - r.position
	for from := r.position; from < min(r.ringEnd(), r.position+min(size, allowed+1)); from += record.MaxWords {
		words, err := r.readRing(from, min(r.ringEnd(), from+2*record.MaxWords))
		if err != nil {
			r.Damage = err
			return 0
		}
		if next := firstSealed(words, from); next >= 0 && next < record.MaxWords {
			size = min(size, from+uint64(next)-r.position)
		}
	}
	if size > allowed {
		r.Damage = errDamaged
		return 0
	}
	r.position += size
	return size
}
