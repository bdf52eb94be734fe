package symbols

import (
	"cmp"
	"slices"
)

const addressSize = 8

// DW_UT_*: the kinds of unit whose headers have extra fields.
const (
	unitType         = 2
	unitSkeleton     = 4
	unitSplitCompile = 5
	unitSplitType    = 6
)

// unit is a compilation unit. Only its header is read up front.
type unit struct {
	*debugInfo
	encoding
	start, firstEntry, end uint64
	abbrevOffset           uint64
	splitID                uint64
	skeleton               *unit // of a unit in a .dwo file

	rootEntry *entry
	table     *abbrevTable
	lines     *lineTable
	tree      *scopeTree
	body      *unit // the one that has the entries: itself, or its split unit
	names     map[uint64]name
}

func readUnit(d *debugInfo, start uint64) *unit {
	u := &unit{debugInfo: d, start: start}
	c := d.info.at(start)
	u.end, u.offsetSize = c.length()
	switch u.version = c.uint(2); u.version {
	case 2, 3, 4:
		u.abbrevOffset = c.uint(u.offsetSize)
		c.skip(1) // address size
	case 5:
		kind := c.byte()
		c.skip(1)
		u.abbrevOffset = c.uint(u.offsetSize)
		switch kind {
		case unitSkeleton, unitSplitCompile:
			u.splitID = c.uint(8)
		case unitType, unitSplitType:
			c.skip(8 + u.offsetSize)
		}
	default:
		c.damaged("unknown DWARF version")
	}
	u.firstEntry = c.offset()
	return u
}

// root returns the entry that describes the unit itself.
func (u *unit) root() *entry {
	if u.rootEntry == nil {
		u.rootEntry = u.entryAt(u.firstEntry)
	}
	return u.rootEntry
}

// linked returns the unit in the linked file, which has the addresses and lines.
func (u *unit) linked() *unit {
	if u.skeleton != nil {
		return u.skeleton
	}
	return u
}

func (u *unit) frames(address uint64) (frames []Frame, named bool) {
	lines := u.lineTable()
	frame := lines.lookup(address)
	if u.body == nil {
		u.body = u // stands if the split file is damaged
		u.body = u.splitUnit()
	}
	for _, offset := range u.body.scopes().functionsAt(address) {
		e := u.body.entryAt(offset)
		function := u.body.nameOf(offset, 0)
		frame.Function, frame.Symbol, frame.Inlined = function.text, function.symbol, e.tag == tagInlined
		frames = append(frames, frame)
		if !frame.Inlined {
			return frames, function.fromLinkage
		}
		frame = Frame{File: lines.file(e.values[attrCallFile].n), Line: int(uint32(e.values[attrCallLine].n))}
	}
	if frame != (Frame{}) {
		frames = append(frames, frame)
	}
	return frames, false
}

// splitUnit returns the unit that -gsplit-dwarf left in a .dwo file, or u if
// there is none or it is from another build.
func (u *unit) splitUnit() *unit {
	name := u.text(u.root().values[attrSplitName])
	if name == "" {
		return u
	}
	var split *unit
	u.openSplit(joinPath(u.text(u.root().values[attrCompDir]), name), func(o *object) bool {
		split = u.splitIn(o)
		return split != nil
	})
	return cmp.Or(split, u)
}

// splitIn returns nil if the file is not the unit's. GCC writes each type unit to a section of its own, all
// with one name, and the compilation unit last.
func (u *unit) splitIn(o *object) *unit {
	for _, header := range slices.Backward(o.elf.Sections) {
		if header.Name != ".debug_info.dwo" {
			continue
		}
		d := newDebugInfo(o, ".dwo", u.code)
		d.info = newSection(o, header)
		d.allowance += int64(d.info.size)
		for offset := uint64(0); offset < d.info.size; offset = d.unitAt(offset).end {
			if split := d.unitAt(offset); split.identity() == u.identity() {
				split.skeleton = u
				return split
			}
		}
	}
	return nil
}

// identity pairs a skeleton with its split unit. Before DWARF 5 it is an attribute.
func (u *unit) identity() uint64 { return u.splitID | u.root().values[attrSplitID].n }
