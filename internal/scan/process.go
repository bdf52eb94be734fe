package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"cltrace/internal/base/plain"
	"cltrace/internal/proc"
)

const wordBytes = 8

// Process is another process's memory, opened for reading. The kernel checks permission only when the files are
// opened, so one that was opened early can still be read after the process has changed its user.
type Process struct {
	pid                int
	mem, maps, pagemap *os.File // pagemap is nil where the kernel has none
	refusesFastReads   bool
	// hasForeignPID is set where /proc is that of another pid namespace. System calls would take
	// the pid for some other process's.
	hasForeignPID bool
}

// Open opens the memory of the process that /proc shows under a pid. It takes 0 for one that /proc does not show.
func Open(pid int) (*Process, error) {
	if pid == 0 {
		return nil, errors.New("the process is not to be seen in /proc")
	}
	// A main thread that has ended has no memory to show, but the other threads do.
	living := pid
	if ids := livingThreads(pid); len(ids) > 0 && !isLiving(pid, pid) {
		living = ids[0]
	}
	open := func(name string) (*os.File, error) { return os.Open(proc.Of(living).Path(name)) }
	p := &Process{pid: pid, hasForeignPID: !proc.SharesPIDs()}
	p.refusesFastReads = p.hasForeignPID
	var err error
	p.mem, err = open("mem")
	if err == nil {
		p.maps, err = open("maps")
	}
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("the process's memory cannot be read (%s)", explain(err))
	}
	p.pagemap, _ = open("pagemap") // without it, untouched pages are read too
	return p, nil
}

// Close closes the files.
func (p *Process) Close() {
	p.mem.Close()
	p.maps.Close()
	p.pagemap.Close() // this may be nil
}

// explain adds the likely cause to a refusal.
func explain(err error) string {
	cause := plain.Cause(err).Error()
	if !errors.Is(err, fs.ErrPermission) {
		return cause
	}
	if scope := proc.PtraceScope(); scope > 1 {
		return fmt.Sprintf("%s: kernel.yama.ptrace_scope is %d", cause, scope)
	}
	return cause + ": it has a debugger, another user or a sandbox, or is not dumpable"
}

// read copies as much as it can from an address on, and returns how many bytes that was.
func (p *Process) read(address uint64, into []byte) int {
	if len(into) == 0 {
		return 0
	}
	if !p.refusesFastReads {
		local := unix.Iovec{Base: &into[0]}
		local.SetLen(len(into))
		remote := unix.RemoteIovec{Base: uintptr(address), Len: len(into)}
		n, err := unix.ProcessVMReadv(p.pid, []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0)
		if err == nil {
			return n
		}
		p.refusesFastReads = !errors.Is(err, unix.EFAULT)
	}
	n, _ := p.mem.ReadAt(into, int64(address))
	return n
}

// fill reads words, and gives zeros for the pages that cannot be read.
func (p *Process) fill(address uint64, words []uint64) {
	for rest := bytesOf(words); len(rest) > 0; {
		n := p.read(address, rest)
		if n == 0 {
			n = min(len(rest), int(pageBytes-address%pageBytes))
			clear(rest[:n])
		}
		address, rest = address+uint64(n), rest[n:]
	}
}

// words returns the aligned words of a span.
func (p *Process) words(s span) []uint64 {
	s = s.aligned()
	words := make([]uint64, s.size()/wordBytes)
	p.fill(s.low, words)
	return words
}

// word returns 0 for an address that cannot be read.
func (p *Process) word(address uint64) uint64 {
	word, _ := readOne[uint64](p, address)
	return word
}

// text reads a C string.
func (p *Process) text(address uint64) string {
	buffer := make([]byte, unix.PathMax)
	text, _, _ := bytes.Cut(buffer[:p.read(address, buffer)], []byte{0})
	return string(text)
}

// eachTouched calls visit with the words of each page of a span that the process has used, in order. It must read no
// other: under userfaultfd that would wait for one of the threads that are stopped.
func (p *Process) eachTouched(s span, visit func(address uint64, page []uint64)) {
	const batchBytes = 256 << 10 // small enough to stay in the processor's cache
	buffer := make([]uint64, min(s.size(), batchBytes)/wordBytes)
	for _, run := range p.touched(s) {
		for low := run.low; low < run.high; low += batchBytes {
			words := buffer[:min(run.high-low, batchBytes)/wordBytes]
			p.fill(low, words)
			for at := 0; at < len(words); at += pageWords {
				visit(low+uint64(at)*wordBytes, words[at:at+pageWords])
			}
		}
	}
}

// touched returns the parts of a span that are in memory or in swap, or all of it where the kernel does not tell.
func (p *Process) touched(s span) (runs []span) {
	const presentOrSwapped = 3 << 62 // see the kernel's Documentation/admin-guide/mm/pagemap.rst
	const batchEntries = 1 << 14
	size := uint64(os.Getpagesize())
	first, end := s.low/size, roundUp(s.high, size)/size
	buffer := make([]uint64, min(end-first, batchEntries))
	for ; first < end; first += batchEntries {
		entries := buffer[:min(end-first, batchEntries)]
		if _, err := p.pagemap.ReadAt(bytesOf(entries), int64(first*wordBytes)); err != nil {
			return []span{s}
		}
		for i, entry := range entries {
			if low := (first + uint64(i)) * size; entry&presentOrSwapped != 0 {
				runs = appendJoined(runs, span{low, low + size}.within(s))
			}
		}
	}
	return runs
}

func readOne[T any](p *Process, address uint64) (T, error) {
	items, err := readMany[T](p, address, 1)
	return items[0], err
}

// readMany reads an array of a type that has no pointers.
func readMany[T any](p *Process, address, count uint64) ([]T, error) {
	const maxCount = 1 << 20 // the count comes from the program, which may have overwritten it
	items := make([]T, min(count, maxCount))
	if into := bytesOf(items); p.read(address, into) < len(into) {
		return items, fmt.Errorf("the process's memory at %#x cannot be read (%w)", address, io.ErrUnexpectedEOF)
	}
	return items, nil
}

func bytesOf[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(*new(T))))
}
