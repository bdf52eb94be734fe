package journal

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/record"
)

// grow gives the ring its final size. The blocks are allocated first, because a full disk would be
// a SIGBUS in the program.
func (f *Follower) grow() {
	const smallest = 2 * record.FirstRingWords // which is allocated from the start
	words := f.Header.RingLimit
	for words > smallest && f.allocate(int64(record.RingAt+words)*wordBytes) != nil {
		words /= record.RingGrowthStep
	}
	atomic.CompareAndSwapUint64(&f.Shared.RingWords, record.FirstRingWords, words)
}

// allocate gives the journal blocks up to a size, and fills them with zeros. Large writes put large pages in the
// kernel's cache, and the program then takes one fault for each of those. They also stand in for reserving the blocks,
// which NFS 3 and ZFS cannot do. Appending cannot overwrite a record, even if the program grows the file meanwhile.
func (f *Follower) allocate(size int64) error {
	err := unix.Fallocate(int(f.file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size)
	if err != nil && !errors.Is(err, unix.EOPNOTSUPP) {
		return err
	}
	file, _, err := openRegular(filepath.Join(f.folder, record.JournalFile), os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	if err := errors.Join(appendZeros(file, size), file.Close()); err != nil {
		return err
	}
	// The name leads to another file than the mapped one if the folder has been replaced by a copy.
	_, err = f.file.ReadAt(make([]byte, 1), size-1)
	return err
}

// appendZeros writes in pieces that end on multiples of their size, as large pages must.
func appendZeros(file *os.File, size int64) error {
	const piece = 512 << 10
	zeros := make([]byte, piece)
	for {
		has, err := file.Seek(0, io.SeekEnd)
		if err != nil || has >= size {
			return err
		}
		if _, err := file.Write(zeros[:min(piece-has%piece, size-has)]); err != nil {
			return err
		}
	}
}
