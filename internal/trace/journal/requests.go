package journal

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/record"
)

// The program and its follower talk through the header alone, so that it works whatever the program
// has forbidden itself. shim/internal/journal/follower.c is the program's side.

// Answer is the reply to a request. A result of -1 means that the follower could not tell.
type Answer struct {
	Result int64
	Data   []byte
	Split  int // where the second part of the data starts, if it has two
}

// Serve answers the request that is waiting, if there is one.
func (f *Follower) Serve(handle func(request record.Request, argument uint64) Answer) {
	h := f.Shared
	number := atomic.LoadUint64(&h.Asked)
	if number == atomic.LoadUint64(&h.Answered) {
		return
	}
	request, argument := record.Request(atomic.LoadUint64(&h.Request)), atomic.LoadUint64(&h.Argument)
	offset := argument
	if request != record.RequestMore {
		answer := handle(request, argument)
		h.Result, h.AnswerBytes, h.AnswerSplit = uint64(answer.Result), uint64(len(answer.Data)), uint64(answer.Split)
		f.answer, offset = answer.Data, 0
	}
	copy(f.mapping[record.MailboxAt*wordBytes:], f.answer[min(offset, uint64(len(f.answer))):])
	atomic.StoreUint64(&h.Answered, number)
	wake(&h.Answered)
}

// LeftText returns the text that the program has put in the mailbox for the request that is being served.
func (f *Follower) LeftText() string {
	return unix.ByteSliceToString(f.mapping[record.MailboxAt*wordBytes:])
}

const (
	futexWait = 0
	futexWake = 1
)

func wait(word *uint64, while uint32, limit time.Duration) {
	timeout := unix.NsecToTimespec(int64(limit))
	unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(while),
		uintptr(unsafe.Pointer(&timeout)), 0, 0)
}

func wake(word *uint64) {
	unix.Syscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, math.MaxInt32)
}
