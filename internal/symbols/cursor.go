package symbols

import "bytes"

const maxStringSize = 1 << 20

// cursor decodes values from a section, and panics at its end.
type cursor struct {
	*section
	rest    []byte // of the current page
	pageEnd uint64
}

func (c *cursor) offset() uint64 { return c.pageEnd - uint64(len(c.rest)) }

func (c *cursor) fill() {
	c.rest = c.from(c.pageEnd)
	c.pageEnd += uint64(len(c.rest))
}

func (c *cursor) skip(n uint64) {
	if n <= uint64(len(c.rest)) {
		c.rest = c.rest[n:]
		return
	}
	*c = c.at(c.after(n))
}

// after returns the offset n bytes ahead.
func (c *cursor) after(n uint64) uint64 {
	if n > c.size || c.offset() > c.size-n {
		c.damaged("length out of range")
	}
	return c.offset() + n
}

func (c *cursor) byte() byte {
	if len(c.rest) == 0 {
		c.fill()
	}
	b := c.rest[0]
	c.rest = c.rest[1:]
	return b
}

// uint reads an integer of up to 8 bytes.
func (c *cursor) uint(size uint64) (n uint64) {
	if len(c.rest) >= 8 {
		n = le.Uint64(c.rest) & (1<<(8*size) - 1)
		c.rest = c.rest[size:]
		return n
	}
	for i := range size {
		n |= uint64(c.byte()) << (8 * i)
	}
	return n
}

func (c *cursor) leb() (n uint64, bits uint) {
	for {
		b := c.byte()
		n |= uint64(b&0x7f) << bits
		bits += 7
		if b < 0x80 {
			return n, bits
		}
	}
}

func (c *cursor) uleb() uint64 {
	n, _ := c.leb()
	return n
}

// sleb returns a signed number in two's complement.
func (c *cursor) sleb() uint64 {
	n, bits := c.leb()
	unused := 64 - min(bits, 64)
	return uint64(int64(n<<unused) >> unused)
}

func (c *cursor) string() string {
	var start []byte
	for len(start) < maxStringSize {
		text, rest, found := bytes.Cut(c.rest, []byte{0})
		if found {
			c.rest = rest
			return string(start) + string(text)
		}
		start = append(start, text...)
		c.fill()
	}
	c.damaged("endless string")
	return ""
}

func (c *cursor) skipString() {
	for c.byte() != 0 {
	}
}

// length reads the length that opens a DWARF table. It returns where the table
// ends, and how wide the offsets in it are.
func (c *cursor) length() (end, offsetSize uint64) {
	n, offsetSize := c.uint(4), uint64(4)
	if n == 0xffffffff {
		n, offsetSize = c.uint(8), 8
	}
	return c.after(n), offsetSize
}
