package notes

// FreesUnseen says that the program's frees do not pass through the library.
type FreesUnseen struct{}

// Words implements report.Facts.
func (FreesUnseen) Words(at string) string {
	return "the program's calls of free are not seen, so host memory that is freed under a pending command is not " +
		"reported, starting with that of the call at " + at + ":\n" +
		"cltrace must be in LD_PRELOAD, before any allocator. It cannot see past Valgrind, or one in the executable"
}
