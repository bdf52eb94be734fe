// Package wire is the encoding of checkpoints: unsigned varints and counted
// strings. Errors are sticky, so that callers check once at the end.
package wire

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"cltrace/internal/trace/record"
)

const flushAt = 64 << 10

// Writer encodes values.
type Writer struct {
	to     io.Writer
	buffer []byte
	err    error
}

// NewWriter returns a Writer that must be flushed.
func NewWriter(to io.Writer) *Writer { return &Writer{to: to} }

// Uint writes a number.
func (w *Writer) Uint(value uint64) {
	w.buffer = binary.AppendUvarint(w.buffer, value)
	if len(w.buffer) >= flushAt {
		_ = w.Flush() // the error is kept for the last Flush
	}
}

// Uints writes several numbers, without their count.
func (w *Writer) Uints(values ...uint64) {
	buffer := w.buffer // a local stays in registers
	for _, value := range values {
		buffer = binary.AppendUvarint(buffer, value)
	}
	w.buffer = buffer
	if len(w.buffer) >= flushAt {
		_ = w.Flush()
	}
}

// String writes any bytes.
func (w *Writer) String(s string) {
	w.Uint(uint64(len(s)))
	w.buffer = append(w.buffer, s...)
}

// Flush writes what is buffered, and returns the first error so far.
func (w *Writer) Flush() error {
	if w.err == nil {
		_, w.err = w.to.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
	return w.err
}

// Reader decodes values. After an error it gives only zeros.
type Reader struct {
	// Version is the format version of the trace that the data is from.
	Version uint64

	rest []byte
	err  error
}

// NewReader returns a Reader of data in the current format.
func NewReader(data []byte) *Reader { return &Reader{Version: record.Version, rest: data} }

// Uint reads a number.
func (r *Reader) Uint() uint64 {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.Fail("it ends early")
		return 0
	}
	r.rest = r.rest[size:]
	return value
}

// Uint32 reads a number that must fit 32 bits.
func (r *Reader) Uint32() uint32 { return uint32(r.Below(math.MaxUint32 + 1)) }

// Below reads a number that must be less than limit, such as an index.
func (r *Reader) Below(limit uint64) uint64 {
	value := r.Uint()
	if value >= limit {
		r.Fail("a number is out of range")
		return 0
	}
	return value
}

// Len reads a count of things that follow. Each takes a byte at least, which
// keeps damaged input from asking for memory that it cannot fill.
func (r *Reader) Len() int {
	count := r.Uint()
	if count > uint64(len(r.rest)) {
		r.Fail("a count is larger than the data")
		return 0
	}
	return int(count)
}

// String reads what Writer.String wrote.
func (r *Reader) String() string {
	size := r.Len()
	s := string(r.rest[:size])
	r.rest = r.rest[size:]
	return s
}

// Fail rejects the input.
func (r *Reader) Fail(reason string) {
	if r.err == nil {
		r.err = errors.New(reason)
	}
	r.rest = nil
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }
