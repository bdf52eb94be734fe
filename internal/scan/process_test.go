package scan

import (
	"os"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// To read a missing page would hang a process that fills its pages itself, with userfaultfd.
func TestUntouchedPagesAreNotRead(t *testing.T) {
	size := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 200*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(memory)
	_ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE) // it fails where there are none
	want := []int{1, 3, 4, 9, 70, 199}
	for _, page := range want {
		memory[page*size] = 1
	}
	p, err := Open(os.Getpid())
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	var got []int
	low := uint64(uintptr(unsafe.Pointer(&memory[0])))
	p.eachTouched(span{low, low + uint64(len(memory))}, func(address uint64, _ []uint64) {
		got = append(got, int(address-low)/size)
	})
	if got = slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("read the pages %v, want %v", got, want)
	}
}
