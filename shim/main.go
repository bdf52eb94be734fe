// Command shim is libcltrace.so. Its C runs on the traced program's threads: it
// forwards each OpenCL call, finds the stack and appends a record to the journal.
// Its Go never runs in that program. Under bare LD_PRELOAD the library starts itself
// as a second process, the follower, which comes here through program.c.
package main

// #cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE
// #cgo LDFLAGS: -Wl,--wrap=free -Wl,--wrap=realloc -Wl,--wrap=munmap -Wl,--wrap=syscall
import "C"

import (
	"os"
	"strings"
	"unsafe"

	"cltrace/internal/follow/bare"
	_ "cltrace/shim/internal/base"
	_ "cltrace/shim/internal/call"
	_ "cltrace/shim/internal/journal"
	_ "cltrace/shim/internal/launch"
	_ "cltrace/shim/internal/scan"
	_ "cltrace/shim/internal/scope"
	_ "cltrace/shim/internal/stack"
	_ "cltrace/shim/internal/watch"
)

func main() {}

// cltraceMain is given the arguments and the environment, because on Android Go's start-up drops both.
//
//export cltraceMain
func cltraceMain(words, environment **C.char) C.int {
	for _, entry := range goStrings(environment) {
		name, value, _ := strings.Cut(entry, "=")
		os.Setenv(name, value)
	}
	return C.int(bare.Main(goStrings(words)[1:]))
}

// goStrings copies a list that ends with NULL.
func goStrings(list **C.char) (all []string) {
	for ; *list != nil; list = &unsafe.Slice(list, 2)[1] {
		all = append(all, C.GoString(*list))
	}
	return all
}
