package proc

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const kernel Folder = "/proc/sys/kernel"

// BootID returns the first part of the random number that the kernel chose at boot.
func BootID() (id uint64) {
	_, _ = fmt.Sscanf(kernel.read("random/boot_id"), "%x", &id)
	return id
}

// Booted returns when the machine started, in nanoseconds since 1970. It errs on the early side.
func Booted() uint64 {
	now, uptime := time.Now(), unix.Timespec{}
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // every kernel that Go runs on has it
	return uint64(now.UnixNano() - uptime.Nano())
}

// PtraceScope returns kernel.yama.ptrace_scope, which is 0 in a kernel without Yama.
func PtraceScope() (scope int) {
	_, _ = fmt.Sscan(kernel.read("yama/ptrace_scope"), &scope)
	return scope
}

// Namespace returns the number of the process's namespace of a kind, such as "pid".
func (f Folder) Namespace(kind string) uint64 {
	var file unix.Stat_t
	_ = unix.Stat(f.Path("ns/"+kind), &file)
	return file.Ino
}

// SharesPIDs is false where /proc is that of another pid namespace, so that
// a system call would take one of its pids for some other process's.
func SharesPIDs() bool {
	self, _ := os.Readlink(string(Self))
	return self == strconv.Itoa(os.Getpid())
}
