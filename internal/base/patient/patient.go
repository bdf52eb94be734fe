// Package patient writes to a stream that another process may have made non-blocking.
package patient

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Limit is how long to wait for a reader that takes nothing. It may be waiting for us to end.
const Limit = 10 * time.Second

// Writer waits for room in a full pipe or terminal, where its file would fail.
type Writer struct{ File *os.File }

func (w Writer) Write(data []byte) (written int, err error) {
	for written < len(data) {
		n, err := w.File.Write(data[written:])
		written += n
		if !errors.Is(err, unix.EAGAIN) {
			return written, err
		}
		room := []unix.PollFd{{Fd: int32(w.File.Fd()), Events: unix.POLLOUT}}
		if ready, _ := unix.Poll(room, int(Limit.Milliseconds())); ready == 0 {
			return written, err
		}
	}
	return written, nil
}
