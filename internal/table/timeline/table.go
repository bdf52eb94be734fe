package timeline

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// row is one entry of a table. Unused columns cost nothing.
type row [12]uint64

// table is a packed list of rows. Each is a number saying which columns differ from
// the row before, then those differences: about a sixth of the plain size, and
// ready to be copied into a checkpoint.
type table struct {
	data []byte
	rows int
	// latest is the last row of a long table. In a short one it would double the size, so it is worked out.
	latest *row
}

const longTable = 6

func (t *table) last() row {
	if t.latest != nil {
		return *t.latest
	}
	var last row
	for data := t.data; len(data) > 0; {
		data = applyRow(&last, data)
	}
	return last
}

func (t *table) add(next row) {
	last := t.last()
	var mask uint64
	for column, value := range next {
		if value != last[column] {
			mask |= 1 << column
		}
	}
	packed := binary.AppendUvarint(make([]byte, 0, (1+len(next))*binary.MaxVarintLen64), mask)
	for column, value := range next {
		if value != last[column] {
			packed = binary.AppendVarint(packed, int64(value-last[column]))
		}
	}
	if size := len(t.data) + len(packed); size > cap(t.data) {
		// Doubling, as append does, would waste megabytes over many sites.
		t.data = append(make([]byte, 0, size+size/8), t.data...)
	}
	t.data = append(t.data, packed...)
	t.rows++
	if t.rows == longTable {
		t.latest = new(row)
	}
	if t.latest != nil {
		*t.latest = next
	}
}

// clone returns a table that shares no memory with this one.
func (t table) clone() table {
	t.data = slices.Clone(t.data)
	if t.latest != nil {
		t.latest = new(*t.latest)
	}
	return t
}

// clear empties the table and keeps its memory.
func (t *table) clear() { *t = table{data: t.data[:0]} }

// unpack fills buffer with the rows, and returns those. It stops at damage, or
// when buffer is full.
func (t *table) unpack(buffer []row) []row {
	var current row
	count := 0
	for data := t.data; len(data) > 0 && count < len(buffer); count++ {
		data = applyRow(&current, data)
		if data == nil {
			break
		}
		buffer[count] = current
	}
	return buffer[:count]
}

// applyRow turns a row into the next, from the start of data. It returns the rest of data, or nil at damage.
func applyRow(current *row, data []byte) []byte {
	mask, size := binary.Uvarint(data)
	if size <= 0 || mask >= 1<<len(current) {
		return nil
	}
	for data = data[size:]; mask != 0; mask &= mask - 1 {
		zigzag, size := binary.Uvarint(data) // unlike Varint, it is inlined
		if size <= 0 {
			return nil
		}
		current[bits.TrailingZeros64(mask)] += zigzag>>1 ^ -(zigzag & 1)
		data = data[size:]
	}
	return data
}
