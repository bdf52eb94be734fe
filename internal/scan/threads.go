package scan

import (
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"cltrace/internal/proc"

	"golang.org/x/sys/unix"
)

// stopPatience is how long the threads get to stop. One that is inside a driver's system call can be slow.
const stopPatience = 5 * time.Second

// thread is a thread that has been stopped.
type thread struct {
	id                          int
	stackPointer, threadPointer uint64
	registers                   []uint64
}

// stopThreads stops every thread of a process, and returns those that it could stop. It leaves a lone thread
// running if that one is waiting for the scan, and has described itself.
func (p *Process) stopThreads(oneWaits bool) (stopped []thread, failure error) {
	pid := p.pid
	fail := func(cause string) {
		failure = fmt.Errorf("a thread could not be stopped to read its stack and registers (%s)", cause)
	}
	deadline := time.Now().Add(stopPatience)
	tried := map[int]bool{}
	for { // until no running thread has started another
		ids := livingThreads(pid)
		isLone := oneWaits && len(ids) == 1
		if len(ids) == 0 {
			fail("/proc lists none")
		} else if !isLone && p.hasForeignPID {
			fail("/proc is that of another pid namespace")
		}
		fresh := slices.DeleteFunc(slices.Clone(ids), func(id int) bool { return tried[id] })
		if isLone || len(fresh) == 0 || failure != nil {
			return stopped, failure
		}
		var interrupted []int
		for _, id := range fresh {
			tried[id] = true
			if err := interrupt(id); err == nil {
				interrupted = append(interrupted, id)
			} else if isLiving(pid, id) {
				fail(explain(err))
			}
		}
		for _, id := range interrupted {
			if t, err := awaitStop(pid, id, deadline); err == nil {
				stopped = append(stopped, t)
			} else if isLiving(pid, id) {
				fail(err.Error())
			}
		}
	}
}

// interrupt stops a thread without a signal, so the program cannot notice or block it.
func interrupt(id int) error {
	if err := unix.PtraceSeize(id); err != nil {
		return err
	}
	return unix.PtraceInterrupt(id)
}

// awaitStop polls, because `cltrace run` waits for any child and would take the notice of the stop.
func awaitStop(pid, id int, deadline time.Time) (thread, error) {
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
		t, err := readThread(id)
		if !errors.Is(err, unix.ESRCH) || !isLiving(pid, id) {
			return t, err
		}
		if time.Now().After(deadline) {
			return t, fmt.Errorf("it was still running after %v", stopPatience)
		}
		time.Sleep(pause)
	}
}

// readRegisterSet fills as many words as the set has.
func readRegisterSet(id int, set uintptr, words []uint64) error {
	vector := unix.Iovec{Base: &bytesOf(words)[0], Len: uint64(len(words)) * wordBytes}
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GETREGSET, uintptr(id), set,
		uintptr(unsafe.Pointer(&vector)), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// resume lets threads run again. One that stopped to take a signal gets that signal back.
func resume(threads []thread) {
	for _, t := range threads {
		var info unix.Siginfo
		_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GETSIGINFO, uintptr(t.id), 0,
			uintptr(unsafe.Pointer(&info)), 0, 0)
		if errno != 0 || info.Code>>8 == unix.PTRACE_EVENT_STOP {
			info.Signo = 0
		}
		// This fails only for a thread that has been killed.
		_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_DETACH, uintptr(t.id), 0, uintptr(info.Signo), 0, 0)
	}
}

func livingThreads(pid int) []int {
	return slices.DeleteFunc(proc.Of(pid).Threads(), func(id int) bool { return !isLiving(pid, id) })
}

func isLiving(pid, id int) bool { return proc.Of(pid).Thread(id).Stat().IsAlive }
