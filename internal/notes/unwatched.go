package notes

// FreesUnseen says that the program's frees do not pass through the library.
type FreesUnseen struct{}

// Words implements report.Facts.
func (FreesUnseen) Words(at string) string {
	return "the program's calls of free are not seen, so host memory that is freed under a pending command is not " +
		"reported, starting with that of the call at " + at + ":\n" +
		"cltrace must come before any allocator in LD_PRELOAD, and cannot see past Valgrind or an allocator in the executable"
}
