package symbols

import (
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

var le = binary.LittleEndian

// object is an open ELF file.
type object struct {
	file          *os.File
	elf           *elf.File
	buildID       string
	size, modTime int64
}

// openRegular opens path only if it is a regular file: a FIFO would block, and
// opening a device can have effects.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	irregular := &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, irregular
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, irregular
	}
	return file, info, nil
}

func openObject(path string) (*object, error) {
	file, info, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	o := &object{file: file, size: info.Size(), modTime: info.ModTime().UnixNano()}
	if err := o.readHeaders(); err != nil {
		o.close()
		return nil, err
	}
	return o, nil
}

func (o *object) readHeaders() (err error) {
	defer func() { // debug/elf does not promise to survive bad input
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	o.elf, err = elf.NewFile(o.file)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("cut short")
	case err != nil:
		return err
	case o.elf.Class != elf.ELFCLASS64 || o.elf.Data != elf.ELFDATA2LSB:
		return errors.New("not 64-bit little-endian ELF")
	}
	// In debug files only sections have true offsets; other files may have only segments.
	for _, s := range o.elf.Sections {
		if s.Type == elf.SHT_NOTE && o.buildID == "" {
			o.buildID = buildIDIn(o.head(s.Offset, s.FileSize), s.Addralign)
		}
	}
	for _, p := range o.elf.Progs {
		if p.Type == elf.PT_NOTE && o.buildID == "" {
			o.buildID = buildIDIn(o.head(p.Off, p.Filesz), p.Align)
		}
	}
	return nil
}

func buildIDIn(notes []byte, align uint64) string {
	const headerSize, gnuBuildID = 12, 3
	if align != 8 {
		align = 4
	}
	pad := func(n uint64) uint64 { return (n + align - 1) &^ (align - 1) }
	for len(notes) >= headerSize {
		nameEnd := headerSize + uint64(le.Uint32(notes))
		start := pad(nameEnd)
		end := start + uint64(le.Uint32(notes[4:]))
		if end > uint64(len(notes)) {
			break
		}
		if le.Uint32(notes[8:]) == gnuBuildID && string(notes[headerSize:nameEnd]) == "GNU\x00" {
			return hex.EncodeToString(notes[start:end])
		}
		notes = notes[min(pad(end), uint64(len(notes))):]
	}
	return ""
}

// head returns as much as can be read of a part of the file that should be small.
func (o *object) head(offset, size uint64) []byte {
	data := make([]byte, min(size, pageSize))
	n, _ := o.file.ReadAt(data, int64(offset))
	return data[:n]
}

// debugSection returns .debug_NAME, which is empty if the file has none.
func (o *object) debugSection(name string) *section {
	s := o.elf.Section(".debug_" + name)
	if s == nil {
		s = o.elf.Section(".zdebug_" + name)
	}
	if s == nil || s.Type == elf.SHT_NOBITS {
		return &section{name: ".debug_" + name}
	}
	return newSection(o, s)
}

func (o *object) hasDWARF() bool { return o.debugSection("info").size > 0 }

// code returns where the file's instructions are.
func (o *object) code() codeRanges {
	var code codeRanges
	for _, s := range o.elf.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 {
			code = append(code, [2]uint64{s.Addr, s.Addr + s.Size})
		}
	}
	return code
}

func (o *object) changed() bool {
	info, err := o.file.Stat()
	return err != nil || info.Size() != o.size || info.ModTime().UnixNano() != o.modTime
}

func (o *object) close() { o.file.Close() }

// codeRanges tells live code from code that the linker dropped. The debug
// information of the latter stays, at a tombstone address such as 0 or -1, from
// where a long function reaches over live ones.
type codeRanges [][2]uint64

func (c codeRanges) contain(address uint64) bool {
	return slices.ContainsFunc(c, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
}
