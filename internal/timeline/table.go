package timeline

import "encoding/binary"

// row is one entry of a table. Unused columns cost nothing.
type row [6]uint64

// table is a packed list of rows. Each is a byte saying which columns differ from
// the row before, then those differences: about a sixth of the plain size, and
// ready to be copied into a checkpoint.
type table struct {
	data []byte
	rows int
	last row
}

func (t *table) add(next row) {
	mask := len(t.data)
	t.data = append(t.data, 0)
	for column, value := range next {
		if value != t.last[column] {
			t.data[mask] |= 1 << column
			t.data = binary.AppendVarint(t.data, int64(value-t.last[column]))
		}
	}
	t.rows++
	t.last = next
}

// clear empties the table and keeps its memory.
func (t *table) clear() { *t = table{data: t.data[:0]} }

// unpack fills buffer with the rows, and returns those. It stops at damage, or
// when buffer is full.
func (t *table) unpack(buffer []row) []row {
	var current row
	count := 0
	for data := t.data; len(data) > 0 && count < len(buffer); count++ {
		mask := data[0]
		data = data[1:]
		for column := range current {
			if mask&(1<<column) == 0 {
				continue
			}
			difference, size := binary.Varint(data)
			if size <= 0 {
				return buffer[:count]
			}
			current[column] += uint64(difference)
			data = data[size:]
		}
		buffer[count] = current
	}
	return buffer[:count]
}
