package runner

import (
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/proc"
)

// witness tells a signal for cltrace alone from one for its whole process group, as from Ctrl-C or timeout.
// A signal does not say which it is. So the witness is a second process in the group, which blocks all of them.
type witness struct{ socket *os.File }

// startWitness returns one that has seen nothing, if it cannot be started.
func startWitness() witness {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return witness{}
	}
	forkWitness(ends[0], slices.Max(append(proc.Self.Descriptors(), ends[1]))) // there may be no /proc
	unix.Close(ends[0])
	_ = unix.SetNonblock(ends[1], true) // for the deadline
	return witness{os.NewFile(uintptr(ends[1]), "witness")}
}

// saw reports whether a signal has reached the witness since it was last asked about that one.
func (w witness) saw(signal syscall.Signal) bool {
	_ = w.socket.SetDeadline(time.Now().Add(5 * time.Second)) // somebody may have stopped it
	message := []byte{byte(signal)}
	_, err := w.socket.Write(message)
	if err == nil {
		_, err = w.socket.Read(message)
	}
	if err != nil {
		w.dismiss() // a late answer would be taken for the next
	}
	return err == nil && message[0] != 0
}

func (w witness) dismiss() { w.socket.Close() }
