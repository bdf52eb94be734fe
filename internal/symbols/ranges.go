package symbols

import "math"

// DW_RLE_*
const (
	rangeEnd = iota
	rangeBaseIndex
	rangeIndexIndex
	rangeIndexLength
	rangeOffsets
	rangeBase
	rangeStartEnd
	rangeStartLength
)

// rangeList collects the live ranges of one entry.
type rangeList struct {
	*unit
	into    *spans
	id      uint64
	base    uint64
	dropped bool // base is a tombstone
}

// addRanges adds the code that e covers, under id.
func (u *unit) addRanges(into *spans, e *entry, id uint64) {
	list := rangeList{unit: u, into: into, id: id}
	low, high, ranges := e.values[attrLowPC], e.values[attrHighPC], e.values[attrRanges]
	switch {
	case ranges.class != absent:
		list.base = u.address(u.linked().root().values[attrLowPC])
		if u.version < 5 {
			list.readPairs(ranges.n)
		} else {
			list.readEntries(ranges)
		}
	case low.class == absent:
	case high.class == constant:
		list.addLength(u.address(low), high.n)
	default:
		list.add(u.address(low), u.address(high))
	}
}

func (l *rangeList) add(low, high uint64) {
	if l.code.contain(low) {
		l.into.add(low, high, l.id)
	}
}

func (l *rangeList) addLength(low, length uint64) { l.add(low, low+length) }

func (l *rangeList) addOffsets(low, high uint64) {
	if !l.dropped {
		l.add(l.base+low, l.base+high)
	}
}

func (l *rangeList) setBase(base uint64) { l.base, l.dropped = base, !l.code.contain(base) }

// readPairs reads a list in .debug_ranges.
func (l *rangeList) readPairs(offset uint64) {
	if l.skeleton != nil {
		offset += l.skeleton.root().values[attrSplitRangesBase].n
	}
	c := l.linked().ranges.at(offset)
	for {
		l.spend(c.section)
		switch low, high := c.uint(addressSize), c.uint(addressSize); {
		case low == 0 && high == 0:
			return
		case low == math.MaxUint64:
			l.setBase(high)
			l.dropped = l.dropped && high != 0 // LLVM resets the base before absolute pairs
		default:
			l.addOffsets(low, high)
		}
	}
}

// readEntries reads a list in .debug_rnglists.
func (l *rangeList) readEntries(list value) {
	c := l.rnglists.at(list.n)
	if list.class == rangesIndex {
		base := l.tableBase(attrRnglistsBase, 8)
		c = l.rnglists.at(base + l.rnglists.uintAt(base+list.n*l.offsetSize, l.offsetSize))
	}
	indexed := func() uint64 { return l.address(value{addressIndex, c.uleb()}) }
	for {
		l.spend(c.section)
		switch c.byte() {
		case rangeEnd:
			return
		case rangeBaseIndex:
			l.setBase(indexed())
		case rangeIndexIndex:
			l.add(indexed(), indexed())
		case rangeIndexLength:
			l.addLength(indexed(), c.uleb())
		case rangeOffsets:
			l.addOffsets(c.uleb(), c.uleb())
		case rangeBase:
			l.setBase(c.uint(addressSize))
		case rangeStartEnd:
			l.add(c.uint(addressSize), c.uint(addressSize))
		case rangeStartLength:
			l.addLength(c.uint(addressSize), c.uleb())
		default:
			c.damaged("unknown kind of range")
		}
	}
}
