package runner

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// executable is what an ELF file says of itself. It is zero for any other file.
type executable struct {
	elf.FileHeader
	linker []byte   // the path of its dynamic linker; nil if it has none
	needed []string // libraries
}

func inspect(path string) (e executable) {
	file, err := elf.Open(path)
	if err != nil {
		return e
	}
	defer file.Close()
	e.FileHeader = file.FileHeader
	e.needed, _ = file.ImportedLibraries() // a damaged file has none
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			e.linker, _ = io.ReadAll(io.LimitReader(segment.Open(), unix.PathMax)) // what was read is enough to tell
		}
	}
	return e
}

// libcMismatch says so if a program and the library are built for different C libraries, and is empty otherwise.
// The program's dynamic linker might then refuse to start it.
func libcMismatch(path, library string) string {
	theirs, ours := "", "musl"
	if linker := inspect(path).linker; bytes.Contains(linker, []byte("ld-musl")) {
		theirs = "musl"
	} else if bytes.Contains(linker, []byte("ld-linux")) {
		theirs = "glibc"
	}
	if slices.Contains(inspect(library).needed, "libc.so.6") {
		ours = "glibc"
	} else if runtime.GOOS == "android" {
		ours = "Bionic"
	}
	if theirs == "" || theirs == ours {
		return ""
	}
	return path + " is built for " + theirs + ", and the library for " + ours + "; give --library one built for " + theirs
}

// isText tells a script with no #! line, which shells run with sh, from a binary for another machine.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256)) // what was read is enough to tell
	return !bytes.Contains(head, []byte{0})
}
