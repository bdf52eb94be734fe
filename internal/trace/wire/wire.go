// Package wire is the encoding of checkpoints: unsigned varints and counted strings.
//
// A Codec either writes the variables that it is given or reads into them, so one function describes both directions
// of a format. Errors are sticky, so that callers check once at the end.
package wire

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"unsafe"

	"cltrace/internal/trace/record"
)

const flushAt = 64 << 10

// Codec writes or reads one checkpoint. Writing changes no variable. After an error, reading gives only zeros.
type Codec struct {
	// Version is the format version of the trace. Only the current one is written.
	Version uint64

	to   io.Writer // nil when reading
	data []byte    // yet to be flushed, or yet to be read
	err  error
}

// NewWriter returns a Codec that writes, and must be flushed.
func NewWriter(to io.Writer) *Codec { return &Codec{Version: record.Version, to: to} }

// NewReader returns a Codec that reads data in the current format.
func NewReader(data []byte) *Codec { return &Codec{Version: record.Version, data: data} }

// Reads reports whether the codec reads.
func (c *Codec) Reads() bool { return c.to == nil }

// Flush writes what is buffered, and returns the first error so far.
func (c *Codec) Flush() error {
	if c.err == nil {
		_, c.err = c.to.Write(c.data)
	}
	c.data = c.data[:0]
	return c.err
}

// Err returns the first error.
func (c *Codec) Err() error { return c.err }

// Check rejects what is being read unless it is sound, and returns whether it is.
func (c *Codec) Check(isSound bool, reason string) bool {
	if !isSound && c.Reads() && c.err == nil {
		c.err, c.data = errors.New(reason), nil
	}
	return isSound
}

// put writes a number. The caller must see to the flush.
func (c *Codec) put(word uint64) { c.data = binary.AppendUvarint(c.data, word) }

func (c *Codec) flushIfFull() {
	if len(c.data) >= flushAt {
		_ = c.Flush() // the error is kept for the last Flush
	}
}

// get reads a number that is at most highest.
func (c *Codec) get(highest uint64) uint64 {
	word, size := binary.Uvarint(c.data)
	if !c.Check(size > 0, "it ends early") || !c.Check(word <= highest, "a number is out of range") {
		return 0
	}
	c.data = c.data[size:]
	return word
}

// Uints codes numbers, without their count.
func (c *Codec) Uints(values ...*uint64) {
	if c.Reads() {
		for _, value := range values {
			*value = c.get(math.MaxUint64)
		}
		return
	}
	data := c.data // a local stays in registers
	for _, value := range values {
		data = binary.AppendUvarint(data, *value)
	}
	c.data = data
	c.flushIfFull()
}

// Since codes numbers that the format has had from a version on.
func (c *Codec) Since(version uint64, values ...*uint64) {
	if c.Version >= version {
		c.Uints(values...)
	}
}

type integer interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64 | ~int32 | ~int
}

// Number codes an integer of any size. A negative one is stored as its bits.
func Number[T integer](c *Codec, value *T) {
	if all := uint64(1)<<(8*unsafe.Sizeof(*value)) - 1; c.Reads() {
		*value = T(c.get(all))
	} else {
		c.put(uint64(*value) & all)
		c.flushIfFull()
	}
}

// Below codes a number that must be less than a limit, such as an index.
func Below[T, Limit integer](c *Codec, value *T, limit Limit) {
	if c.Reads() {
		c.Check(limit > 0, "a number is out of range")
		*value = T(c.get(uint64(limit) - 1))
	} else {
		c.put(uint64(*value))
		c.flushIfFull()
	}
}

// Count writes how many things follow, or reads it, and returns it. Each thing takes a byte at least, which keeps
// damaged input from asking for memory that it cannot fill.
func (c *Codec) Count(count int) int {
	word := uint64(count)
	if c.Uints(&word); c.Reads() && !c.Check(word <= uint64(len(c.data)), "a count is larger than the data") {
		return 0
	}
	return int(word)
}

// Strings codes texts of any bytes.
func (c *Codec) Strings(texts ...*string) {
	for _, text := range texts {
		if size := c.Count(len(*text)); c.Reads() {
			*text, c.data = string(c.data[:size]), c.data[size:]
		} else {
			c.data = append(c.data, *text...)
		}
	}
}

// Bit is the number that stands for a truth value.
func Bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// Bits codes truth values as one number, the first as its lowest bit.
func (c *Codec) Bits(flags ...*bool) {
	var word uint64
	for i, flag := range flags {
		word |= Bit(*flag) << i
	}
	if Below(c, &word, 1<<len(flags)); c.Reads() {
		for i, flag := range flags {
			*flag = word>>i&1 != 0
		}
	}
}

// Bools codes truth values as one number each.
func (c *Codec) Bools(flags ...*bool) {
	for _, flag := range flags {
		c.Bits(flag)
	}
}
