package journal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

// Sink is what records are applied to.
type Sink interface {
	// ApplyAll takes whole records, fillers among them. It stops at one that it does not know, and returns
	// the number of words before that.
	ApplyAll(position uint64, words []uint64) int
	// Unreturned names a handle whose retain was under way when the process died.
	Unreturned(handle uint64)
	// DiedIn names a call that was under way when the process died.
	DiedIn(record.Activity)
	// Checkpoint writes the sink's state, or replaces it with the one that is read.
	Checkpoint(*wire.Codec)
}

// Reader feeds a trace to a sink, in order, without disturbing its writers.
type Reader struct {
	Header record.Header // as last read
	// Damage says why the sink has only a part of the trace. Nothing is read after it is set.
	Damage error

	folder   string
	file     *os.File
	sink     Sink
	position uint64
	buffer   []uint64
	slots    *[record.SlotCount]record.Slot // as last read
	wasSeen  bool                           // its process was found in /proc
}

const chunkWords = 1 << 14

// Open checks a trace's header. It reads no records yet.
func Open(folder string, sink Sink) (*Reader, error) { return open(folder, sink, os.O_RDONLY) }

func open(folder string, sink Sink, flag int) (*Reader, error) {
	file, _, err := openRegular(filepath.Join(folder, record.JournalFile), flag)
	if err != nil {
		return nil, err
	}
	r := &Reader{folder: folder, file: file, sink: sink}
	if err := r.readHeader(); err != nil {
		file.Close()
		return nil, fmt.Errorf("cannot read %s: %w", folder, err)
	}
	return r, nil
}

// Close lets go of the file.
func (r *Reader) Close() { r.file.Close() }

// CatchUp reads all that a running program had written when it was called. It returns
// false if a thread has left a record unfinished for too long; the sink then has what came before.
func (r *Reader) CatchUp(patience time.Duration) bool {
	return r.catchUp(patience, r.advance)
}

func (r *Reader) catchUp(patience time.Duration, step func() bool) bool {
	r.Refresh()
	for target, waited := r.Header.Head, time.Duration(0); r.Damage == nil && r.position < target; {
		if !step() {
			if waited >= patience {
				return false
			}
			time.Sleep(time.Millisecond)
			waited += time.Millisecond
		}
		r.Refresh()
	}
	return r.Damage == nil
}

// Refresh reads the header again.
func (r *Reader) Refresh() {
	if r.Damage == nil {
		r.Damage = r.readHeader()
	}
}

// advance reads one chunk, and reports whether it got anywhere.
func (r *Reader) advance() bool {
	before := r.position
	switch {
	case r.Damage != nil:
	case r.position < r.Header.Tail:
		r.Damage = r.readFreed()
	default:
		var words []uint64
		words, r.Damage = r.readRing(r.position, min(r.ringEnd(), r.position+chunkWords))
		if r.Damage == nil {
			r.apply(words)
		}
	}
	return r.position > before
}

// ringEnd leaves out the positions of writers that are still waiting for room.
func (r *Reader) ringEnd() uint64 { return min(r.Header.Head, r.Header.Tail+r.Header.RingWords) }

func (r *Reader) room(words uint64) []uint64 {
	if uint64(cap(r.buffer)) < words {
		r.buffer = make([]uint64, max(words, chunkWords))
	}
	return r.buffer[:words]
}

func (r *Reader) readRing(from, to uint64) ([]uint64, error) {
	words := r.room(max(to, from) - from)
	for rest := words; len(rest) > 0; {
		at := from & (r.Header.RingWords - 1)
		part := rest[:min(uint64(len(rest)), r.Header.RingWords-at)]
		if _, err := r.file.ReadAt(record.Bytes(part), int64(record.RingAt+at)*wordBytes); err != nil {
			if r.readHeader() == nil && r.Header.Sealed != 0 {
				return nil, nil // it was sealed under us, and the checkpoint has it all
			}
			return nil, errors.New("its journal is cut short")
		}
		rest, from = rest[len(part):], from+uint64(len(part))
	}
	return words, nil
}

// sealedAt returns the whole record at the start of words, or nil. A record that was
// overwritten while it was copied fails this too, so copying needs no lock.
func sealedAt(words []uint64, position uint64) record.Record {
	if length := record.Length(words[0]); length > 0 && length <= len(words) {
		if rec := record.Record(words[:length]); rec.Sealed(position) {
			return rec
		}
	}
	return nil
}

// apply hands the sink the whole records at the start of words.
func (r *Reader) apply(words []uint64) {
	whole := record.Whole(words, r.position)
	taken := r.sink.ApplyAll(r.position, whole)
	r.position += uint64(taken)
	if taken < len(whole) {
		r.Damage = errors.New("it has a record that this cltrace does not know")
	}
}
