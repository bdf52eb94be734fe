package journal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

const ringWords = 1 << 13

// digest is a sink that tells any loss, repeat or reordering of records.
type digest struct {
	count, sum uint64
	unreturned uint64
	padding    int // makes its checkpoint larger
}

func (d *digest) Apply(position uint64, r record.Record) bool {
	if !r.Known() {
		return false
	}
	d.count++
	for _, word := range r {
		d.sum = (d.sum+position+word)*record.Mixer + 1
	}
	return true
}

func (d *digest) ApplyAll(position uint64, words []uint64) (taken int) {
	for taken < len(words) {
		r := record.Record(words[taken:][:record.Length(words[taken])])
		if !d.Apply(position+uint64(taken), r) && !r.IsFiller() {
			break
		}
		taken += len(r)
	}
	return taken
}

func (d *digest) DiedIn(record.Activity) {}

func (d *digest) Unreturned(handle uint64) { d.unreturned = handle }

func (d *digest) Checkpoint(c *wire.Codec) {
	padding := string(make([]byte, d.padding))
	c.Uints(&d.count, &d.sum)
	c.Strings(&padding)
}

// writer plays the shim's part.
type writer struct {
	testing.TB
	folder string
	file   *os.File
	header *record.Header
	slots  *[record.SlotCount]record.Slot
	ring   []uint64
	want   digest
	sums   []uint64 // the digest's sum after each number of records
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newWriter(t testing.TB) *writer {
	const size = (record.RingAt + ringWords) * 8
	w := &writer{TB: t, folder: t.TempDir(), sums: []uint64{0}}
	var err error
	w.file, err = os.Create(filepath.Join(w.folder, record.JournalFile))
	must(t, err)
	must(t, w.file.Truncate(size))
	mapping, err := unix.Mmap(int(w.file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	must(t, err)
	t.Cleanup(func() {
		must(t, unix.Munmap(mapping))
		w.file.Close()
	})
	words := unsafe.Slice((*uint64)(unsafe.Pointer(&mapping[0])), size/8)
	w.header, w.ring = (*record.Header)(unsafe.Pointer(&words[0])), words[record.RingAt:]
	w.slots = (*[record.SlotCount]record.Slot)(unsafe.Pointer(&words[record.SlotsAt]))
	*w.header = record.Header{Magic: record.Magic, Version: record.Version, RingWords: ringWords, PID: 7}
	journal.Locate(w.header)
	return w
}

const longestRecord = 12

func (w *writer) hasRoom() bool {
	return atomic.LoadUint64(&w.header.Head)+longestRecord <= atomic.LoadUint64(&w.header.Tail)+ringWords
}

// put stores a record's fields, and then its seal.
func (w *writer) put(position uint64, r record.Record) {
	for i := len(r) - 1; i >= 0; i-- {
		atomic.StoreUint64(&w.ring[(position+uint64(i))%ringWords], r[i])
	}
}

func (w *writer) reserve() (uint64, record.Record) {
	fields := make([]uint64, 1+w.want.sum>>32%(longestRecord-1))
	for i := range fields {
		fields[i] = w.want.sum + uint64(i)
	}
	length := uint64(len(fields) + 1)
	position := atomic.AddUint64(&w.header.Head, length) - length
	return position, record.New(position, record.TypeAwait, fields...)
}

// write appends records, calling makeRoom whenever the ring is full.
func (w *writer) write(records int, makeRoom func()) {
	for range records {
		for !w.hasRoom() {
			makeRoom()
		}
		position, r := w.reserve()
		w.put(position, r)
		w.want.Apply(position, r)
		w.sums = append(w.sums, w.want.sum)
	}
}

// die leaves a record with no seal, as a thread killed while writing does.
func (w *writer) die(slot int) {
	position, r := w.reserve()
	w.slots[slot].Writing = uint64(len(r))
	w.put(position+1, r[1:])
}

// spill frees the ring as a program with no follower does.
func (w *writer) spill() {
	from, to := atomic.LoadUint64(&w.header.Tail), atomic.LoadUint64(&w.header.Head)
	var words []uint64
	for at := from; at < to; at++ {
		words = append(words, w.ring[at%ringWords])
	}
	draft, path := filepath.Join(w.folder, ".spill"), w.spillPath(from, to, "program")
	must(w, os.WriteFile(draft, record.Bytes(words), 0o600))
	must(w, os.Rename(draft, path))
	if !atomic.CompareAndSwapUint64(&w.header.Tail, from, to) {
		os.Remove(path)
	}
}

func (w *writer) spillPath(from, to uint64, who string) string {
	return filepath.Join(w.folder, fmt.Sprintf("spill-%016x-%016x.%s", from, to, who))
}

func (w *writer) follow(padding int) (*journal.Follower, *digest) {
	got := &digest{padding: padding}
	f, err := journal.Follow(w.folder, got)
	must(w, err)
	w.Cleanup(f.Close)
	return f, got
}

func (w *writer) files(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(w.folder, pattern))
	must(w, err)
	return paths
}

// read finishes the trace in a folder, and returns why it could not, or could only in part.
func read(folder string) (digest, error) {
	var got digest
	r, err := journal.Open(folder, &got)
	if err != nil {
		return got, err
	}
	defer r.Close()
	r.Finish()
	return got, r.Damage
}

func (w *writer) isPrefix(got digest) bool {
	return got.count < uint64(len(w.sums)) && w.sums[got.count] == got.sum
}

func (w *writer) expectWhole(got digest, err error) {
	w.Helper()
	if err != nil || got.count != w.want.count || got.sum != w.want.sum {
		w.Fatalf("read %d of %d records (in order: %v): %v", got.count, w.want.count, w.isPrefix(got), err)
	}
}
