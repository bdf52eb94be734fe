package symbols

import "sort"

// DW_LNS_*, DW_LNE_* and DW_LNCT_*
const (
	opExtended       = 0
	opCopy           = 1
	opAdvancePC      = 2
	opAdvanceLine    = 3
	opSetFile        = 4
	opConstAddPC     = 8
	opFixedAdvancePC = 9

	opEndSequence = 1
	opSetAddress  = 2

	contentPath      = 1
	contentDirectory = 2
)

// lineTable maps a unit's addresses to files and lines.
type lineTable struct {
	compDir   string
	dirs      []pathEntry
	files     []pathEntry
	sequences [][]row
	code      spans // ids are indexes in sequences
}

type pathEntry struct {
	name string
	dir  uint64
}

type row struct {
	address    uint64
	file, line uint32
}

// lineProgram is what the header says about the opcodes.
type lineProgram struct {
	instructionSize       uint64
	lineBase              int8
	lineRange, opcodeBase byte
	operands              [256]byte
}

// lineTable decodes the table on first use. If that fails, it stays empty.
func (u *unit) lineTable() *lineTable {
	if u.lines == nil {
		u.lines = new(lineTable)
		if offset := u.root().values[attrLines]; offset.class != absent {
			u.lines = u.readLines(u.line.at(offset.n))
		}
	}
	return u.lines
}

func (t *lineTable) lookup(address uint64) Frame {
	ids := t.code.holding(address)
	if ids == nil {
		return Frame{}
	}
	rows := t.sequences[ids[0]]
	next := sort.Search(len(rows), func(i int) bool { return rows[i].address > address })
	r := rows[max(next-1, 0)]
	return Frame{File: t.file(uint64(r.file)), Line: int(r.line)}
}

func (t *lineTable) file(index uint64) string {
	if index >= uint64(len(t.files)) {
		return ""
	}
	file := t.files[index]
	if file.name == "" || file.dir >= uint64(len(t.dirs)) {
		return ""
	}
	dir := t.dirs[file.dir].name
	if dir != t.compDir { // which is relative in reproducible builds
		dir = joinPath(t.compDir, dir)
	}
	return joinPath(dir, file.name)
}

func (u *unit) readLines(c cursor) *lineTable {
	t := &lineTable{compDir: u.text(u.root().values[attrCompDir])}
	end, offsetSize := c.length()
	e := encoding{version: c.uint(2), offsetSize: offsetSize}
	if e.version >= 5 {
		c.skip(2) // address and segment sizes
	}
	start := c.after(c.uint(offsetSize))
	p := lineProgram{instructionSize: c.uint(1)}
	if e.version >= 4 {
		c.skip(1) // operations per instruction
	}
	c.skip(1) // default_is_stmt
	p.lineBase, p.lineRange, p.opcodeBase = int8(c.byte()), c.byte(), c.byte()
	if e.version < 2 || e.version > 5 || p.lineRange == 0 || p.opcodeBase == 0 {
		c.damaged("bad header")
	}
	for op := byte(1); op < p.opcodeBase; op++ {
		p.operands[op] = c.byte()
	}
	if e.version >= 5 {
		t.dirs = u.readPaths(&c, e)
		t.files = u.readPaths(&c, e)
	} else {
		t.dirs = u.readOldPaths(&c, false)
		t.files = u.readOldPaths(&c, true)
	}
	u.runLines(t, &p, u.line.at(start), end)
	t.code.sort()
	return t
}

func (u *unit) readPaths(c *cursor, e encoding) []pathEntry {
	columns := make([]struct{ content, form uint64 }, c.byte())
	for i := range columns {
		columns[i].content, columns[i].form = c.uleb(), c.uleb()
	}
	count := c.uleb()
	var paths []pathEntry
	for range count {
		u.spend(c.section)
		start := c.offset()
		var path pathEntry
		for _, column := range columns {
			switch v := e.readValue(c, field{form: uint16(column.form)}); {
			case column.content == contentDirectory:
				path.dir = v.n
			case column.content != contentPath:
			case v.class == inlineString:
				path.name = c.stringAt(v.n)
			default:
				path.name = u.text(v)
			}
		}
		if c.offset() == start {
			c.damaged("empty file entry")
		}
		paths = append(paths, path)
	}
	return paths
}

// readOldPaths reads a list from before DWARF 5, which counts from 1.
func (u *unit) readOldPaths(c *cursor, files bool) []pathEntry {
	paths := []pathEntry{{}}
	for name := c.string(); name != ""; name = c.string() {
		u.spend(c.section)
		path := pathEntry{name: name}
		if files {
			path.dir, _, _ = c.uleb(), c.uleb(), c.uleb() // then time and size
		}
		paths = append(paths, path)
	}
	return paths
}

func (u *unit) runLines(t *lineTable, p *lineProgram, c cursor, end uint64) {
	initial := row{file: 1, line: 1}
	state, live := initial, false
	var rows []row
	emit := func() {
		if live {
			rows = append(rows, state)
		}
	}
	advance := func(op byte) { state.address += uint64((op-p.opcodeBase)/p.lineRange) * p.instructionSize }
	for c.offset() < end {
		u.spend(c.section)
		switch op := c.byte(); {
		case op >= p.opcodeBase:
			advance(op)
			state.line += uint32(int(p.lineBase) + int((op-p.opcodeBase)%p.lineRange))
			emit()
		case op == opCopy:
			emit()
		case op == opAdvancePC:
			state.address += c.uleb() * p.instructionSize
		case op == opAdvanceLine:
			state.line += uint32(c.sleb())
		case op == opSetFile:
			state.file = uint32(c.uleb())
		case op == opConstAddPC:
			advance(255)
		case op == opFixedAdvancePC:
			state.address += c.uint(2)
		case op == opExtended:
			next := c.after(c.uleb())
			switch c.byte() {
			case opSetAddress:
				state.address = c.uint(addressSize)
				live = live || u.code.contain(state.address)
			case opEndSequence:
				if len(rows) > 0 {
					t.code.add(rows[0].address, state.address, uint64(len(t.sequences)))
					t.sequences = append(t.sequences, rows)
				}
				state, live, rows = initial, false, nil
			}
			c.skip(next - c.offset())
		default:
			for range p.operands[op] {
				c.uleb()
			}
		}
	}
}
