package scan

import "math/bits"

const (
	pageBytes = 4096 // of this package's tables; the machine's pages are a multiple
	pageWords = pageBytes / wordBytes
	unitBytes = 16 // blocks start at multiples of this
	unitWords = unitBytes / wordBytes
	pageUnits = pageBytes / unitBytes
)

// page is what a heap keeps of one page of the process.
type page struct {
	// These have a bit for each unit, and say something of the block that starts there.
	starts, closed, plain, claimed unitSet
	// pointers has a bit for each word, and values has the words whose bit is set.
	pointers [pageWords / 64]uint64
	values   []uint64
	before   [pageWords / 64]uint16 // for each word of pointers, the bits that are set in the earlier ones
}

func unitOf(address uint64) uint { return uint(address % pageBytes / unitBytes) }

// valuesIn returns the pointers among the words from one index up to another.
func (p *page) valuesIn(from, to uint) []uint64 { return p.values[p.rank(from):p.rank(to)] }

// rank counts the pointers before a word.
func (p *page) rank(word uint) int {
	if word >= pageWords {
		return len(p.values)
	}
	return int(p.before[word/64]) + bits.OnesCount64(p.pointers[word/64]&(1<<(word%64)-1))
}

// unitSet has a bit for each unit of a page.
type unitSet [pageUnits / 64]uint64

func (s *unitSet) has(unit uint) bool { return s[unit/64%4]>>(unit%64)&1 != 0 }

func (s *unitSet) add(unit uint) { s[unit/64%4] |= 1 << (unit % 64) }

func (s *unitSet) put(unit uint, value bool) {
	s[unit/64%4] &^= 1 << (unit % 64)
	if value {
		s.add(unit)
	}
}

// lastUpTo returns the highest member that is at most unit.
func (s *unitSet) lastUpTo(unit uint) (uint, bool) {
	mask := ^uint64(0) >> (63 - unit%64)
	for i := int(unit / 64); i >= 0; i, mask = i-1, ^uint64(0) {
		if word := s[i] & mask; word != 0 {
			return uint(i*64 + bits.Len64(word) - 1), true
		}
	}
	return 0, false
}

// firstFrom returns the lowest member that is at least unit, or pageUnits.
func (s *unitSet) firstFrom(unit uint) uint {
	mask := ^uint64(0) << (unit % 64)
	for i := int(unit / 64); i < len(s); i, mask = i+1, ^uint64(0) {
		if word := s[i] & mask; word != 0 {
			return uint(i*64 + bits.TrailingZeros64(word))
		}
	}
	return pageUnits
}
