package symbols

import "sort"

// debugInfo is the DWARF of one file.
type debugInfo struct {
	info, abbrev, aranges, line    *section
	str, lineStr, strOffsets, addr *section
	ranges, rnglists               *section

	code      codeRanges
	alt       *debugInfo // the dwz file, if any
	openSplit func(path string, wanted func(*object) bool)

	units   []*unit // those found so far, in order
	abbrevs map[uint64]*abbrevTable
	// The code of each unit by .debug_aranges, and by the units that it omits.
	listed, unlisted      spans
	listedUnits           map[uint64]bool
	listedRead, unitsRead bool
	// Damaged units can all share one long table, and so cost more than the file's size.
	allowance int64
}

// newDebugInfo reads nothing yet. suffix is ".dwo" for a split file.
func newDebugInfo(o *object, suffix string, code codeRanges) *debugInfo {
	d := &debugInfo{code: code, abbrevs: map[uint64]*abbrevTable{}, listedUnits: map[uint64]bool{}}
	open := func(name string) *section {
		s := o.debugSection(name + suffix)
		d.allowance += int64(s.size)
		return s
	}
	d.info, d.abbrev, d.aranges, d.line = open("info"), open("abbrev"), open("aranges"), open("line")
	d.str, d.lineStr, d.strOffsets, d.addr = open("str"), open("line_str"), open("str_offsets"), open("addr")
	d.ranges, d.rnglists = open("ranges"), open("rnglists")
	return d
}

// spend accounts for one decoded item of a table in s.
func (d *debugInfo) spend(s *section) {
	d.allowance--
	if d.allowance < 0 {
		s.damaged("overlapping tables")
	}
}

// frames returns what DWARF knows of address, and whether the outermost
// function has a linkage name, on which the symbol table can't improve.
func (d *debugInfo) frames(address uint64) (frames []Frame, named bool) {
	if !d.code.contain(address) {
		return nil, false
	}
	// Where several units have a copy of a function, the linker kept the first.
	for _, offset := range d.unitsHolding(address) {
		frames, named = d.unitAt(offset).frames(address)
		if frames != nil {
			break
		}
	}
	return frames, named
}

func (d *debugInfo) unitsHolding(address uint64) []uint64 {
	if !d.listedRead {
		d.readAranges()
	}
	if offsets := d.listed.holding(address); offsets != nil {
		return offsets
	}
	if !d.unitsRead {
		d.readUnitRanges()
	}
	return d.unlisted.holding(address)
}

func (d *debugInfo) readAranges() {
	d.listedRead = true
	defer func() { d.listed.sort() }()
	const pairSize = 2 * addressSize
	for start := uint64(0); start < d.aranges.size; {
		c := d.aranges.at(start)
		end, offsetSize := c.length()
		c.skip(2) // version
		offset := c.uint(offsetSize)
		c.skip(2) // address and segment sizes
		c.skip((start - c.offset()) % pairSize)
		for c.offset()+pairSize <= end {
			if low, size := c.uint(addressSize), c.uint(addressSize); d.code.contain(low) {
				d.listed.add(low, low+size, offset)
			}
		}
		d.listedUnits[offset] = true
		start = end
	}
}

// readUnitRanges covers compilers that write no .debug_aranges: Clang and Go.
func (d *debugInfo) readUnitRanges() {
	d.unitsRead = true
	defer func() { d.unlisted.sort() }()
	for offset := uint64(0); offset < d.info.size; {
		u := d.unitAt(offset)
		if !d.listedUnits[offset] {
			u.addRanges(&d.unlisted, u.root(), offset)
		}
		offset = u.end
	}
}

// unitAt returns the unit that holds an offset in .debug_info.
func (d *debugInfo) unitAt(offset uint64) *unit {
	var next uint64
	if n := len(d.units); n > 0 {
		next = d.units[n-1].end
	}
	for next <= offset {
		u := readUnit(d, next)
		d.units = append(d.units, u)
		next = u.end
	}
	return d.units[sort.Search(len(d.units), func(i int) bool { return d.units[i].end > offset })]
}
