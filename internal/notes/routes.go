package notes

import (
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// UnknownFunctions are the OpenCL functions that the program fetched and cltrace does not know.
type UnknownFunctions []string

// Words implements report.Facts.
func (n UnknownFunctions) Words(string) string {
	return "the program fetched " + strings.Join(n, ", ") +
		", which cltrace does not know: objects made that way are not tracked"
}

// UnknownHandles counts, for each family of kinds, the released objects that were never seen created.
type UnknownHandles []report.NameCount

// Words implements report.Facts.
func (n UnknownHandles) Words(string) string {
	var parts []string
	for _, family := range n {
		parts = append(parts, plain.Count(family.Count, familyNoun(family.Name)))
	}
	return "the program released " + strings.Join(parts, ", ") + " that cltrace never saw created, " +
		"so it may be making objects by a route that is not traced"
}

func familyNoun(family string) string {
	if family == calls.Buffer.String() {
		return "memory object"
	}
	return report.Noun(family, "")
}

// UnseenReleases is how many live objects had their address given to a new one.
type UnseenReleases uint64

// Words implements report.Facts.
func (n UnseenReleases) Words(string) string {
	return "the driver reused the address of " + plain.Count(uint64(n), "object") + " that cltrace never saw released, " +
		"so the program may be releasing objects by a route that is not traced"
}

// FreesUnseen says that the program's frees do not pass through the library.
type FreesUnseen struct{}

// Words implements report.Facts.
func (FreesUnseen) Words(at string) string {
	return "the program's calls of free are not seen, so host memory that is freed under a pending command is not " +
		"reported, starting with that of the call at " + at + ":\n" +
		"cltrace must be in LD_PRELOAD, before any allocator. It cannot see past Valgrind, or one in the executable"
}
