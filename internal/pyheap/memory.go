package pyheap

import (
	"bytes"
	"encoding/binary"
	"io"
)

const (
	wordBytes = 8
	pageBytes = 4096
	maxPages  = 64 << 10 // 256 MiB
)

// memory reads a process a page at a time, and remembers the pages. What cannot be read is zeros.
type memory struct {
	process    io.ReaderAt
	pages      map[uint64]*[pageBytes]byte
	latest     *[pageBytes]byte
	latestPage uint64
}

var noPage [pageBytes]byte

// from returns the bytes from an address to the end of its page.
func (m *memory) from(address uint64) []byte {
	if number := address / pageBytes; number != m.latestPage {
		m.latest, m.latestPage = m.page(number), number
	}
	return m.latest[address%pageBytes:]
}

func (m *memory) page(number uint64) *[pageBytes]byte {
	page := m.pages[number]
	if page != nil {
		return page
	}
	if len(m.pages) == maxPages {
		clear(m.pages)
	}
	page = new([pageBytes]byte)
	if n, _ := m.process.ReadAt(page[:], int64(number*pageBytes)); n < pageBytes {
		page = &noPage
	}
	m.pages[number] = page
	return page
}

// mayBePointer is true of the aligned addresses that a 64-bit Linux process can have.
func mayBePointer(value uint64) bool {
	return value%wordBytes == 0 && value >= 1<<16 && value < 1<<48
}

func (m *memory) word(address uint64) uint64 {
	if !mayBePointer(address) {
		return 0
	}
	return binary.LittleEndian.Uint64(m.from(address))
}

func (m *memory) int32(address uint64) int32 {
	return int32(m.word(address&^(wordBytes-1)) >> (address % wordBytes * 8))
}

func (m *memory) byte(address uint64) byte { return byte(m.int32(address)) }

func (m *memory) bytes(address uint64, count int) []byte {
	var all []byte
	for len(all) < count {
		part := m.from(address + uint64(len(all)))
		all = append(all, part[:min(len(part), count-len(all))]...)
	}
	return all
}

// cString reads a name, such as a type's.
func (m *memory) cString(address uint64) string {
	const longest = 128
	text, _, _ := bytes.Cut(m.bytes(address, longest), []byte{0})
	return string(text)
}
