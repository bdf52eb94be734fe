package runner

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"cltrace/internal/proc"
	"cltrace/internal/trace/store"

	"golang.org/x/sys/unix"
)

// inheritedProcesses returns what a shell started before it became cltrace, such as the cat of `2> >(cat)`.
func inheritedProcesses() []proc.Process {
	// Most runs have no child, and need not read all of /proc.
	err := unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	if errors.Is(err, unix.ECHILD) {
		return nil
	}
	return proc.Descendants(os.Getpid(), nil)
}

// ignoreAsInherited makes cltrace, and so the command, ignore what cltrace was started ignoring.
// Go needs SIGURG, and without SIGCHLD the command's status is lost; by default both do nothing.
func ignoreAsInherited() {
	ignored, _ := firstSignals()
	for s := syscall.Signal(1); s <= 64; s++ {
		if ignored>>(s-1)&1 != 0 && s != syscall.SIGCHLD && s != syscall.SIGURG {
			signal.Ignore(s)
		}
	}
}

// forkExec starts a program with the umask and the blocked signals that cltrace was started with.
func forkExec(path string, command, environment []string) (pid int, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var inherited, ours unix.Sigset_t
	_, inherited.Val[0] = firstSignals()
	if err := unix.PthreadSigmask(unix.SIG_BLOCK, &inherited, &ours); err != nil {
		return 0, err
	}
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &ours, nil)
	defer syscall.Umask(syscall.Umask(store.FirstUmask()))
	return syscall.ForkExec(path, command, &syscall.ProcAttr{Env: environment, Files: []uintptr{0, 1, 2}})
}
