// Package journal reads and follows a trace: a folder with the ring that the program
// writes, and the files that let the ring be reused.
//
//	journal         the header, the threads' slots and the ring
//	checkpoint-P    the sink's whole state at position P
//	spill-A-B.WHO   the records from position A to B, copied out of the ring
//
// The newest checkpoint, the spills after it and the ring are always the whole truth.
// The package knows nothing of OpenCL.
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/record"
)

const (
	wordBytes    = 8
	minRingWords = 1 << 13
	maxRingWords = 1 << 26
)

// openRegular refuses links, and pipes that would block.
func openRegular(path string, flag int) (*os.File, int64, error) {
	file, err := os.OpenFile(path, flag|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func (r *Reader) readHeader() error {
	var h record.Header
	size, err := r.file.ReadAt(bytesOf(&h), 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case size == 0:
		return errors.New("its journal is empty")
	case h.Magic != record.Magic:
		return errors.New("it is not a cltrace trace")
	case h.Version > record.Version:
		return fmt.Errorf("it has format version %d and this cltrace reads up to %d: use a newer cltrace",
			h.Version, record.Version)
	case err != nil:
		return errors.New("its header is cut short")
	case h.Version == 0, h.RingWords < minRingWords, h.RingWords > maxRingWords, h.RingWords&(h.RingWords-1) != 0,
		h.CommandBytes > (record.SlotsAt-record.CommandAt)*wordBytes, h.Head > 1<<60, h.Tail > 1<<60, h.Sealed > 1,
		r.Header.RingWords > record.FirstRingWords && h.RingWords != r.Header.RingWords, h.RingLimit > maxRingWords:
		return errors.New("its header is damaged")
	}
	// The two are not read at one instant.
	h.Head = max(h.Head, h.Tail)
	if h.Sealed != 0 && h.Head > h.Tail && r.hasNoRing() {
		h.Head = h.Tail // a thread that outlived the report has taken a position since
	}
	r.Header = h
	return nil
}

func (r *Reader) hasNoRing() bool {
	info, err := r.file.Stat()
	return err == nil && info.Size() == record.SlotsAt*wordBytes
}

// Command returns the traced program's arguments.
func (r *Reader) Command() []string {
	text := make([]byte, r.Header.CommandBytes)
	size, _ := r.file.ReadAt(text, record.CommandAt*wordBytes) // a cut file has been noticed already
	return record.SplitCommand(text[:size])
}

// Host returns the name of the machine that it ran on.
func (r *Reader) Host() string {
	name, _, _ := bytes.Cut(record.Bytes(r.Header.Host[:]), []byte{0})
	return string(name)
}
