package proc

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Tick is the unit of the times in /proc.
const Tick = 10 * time.Millisecond

// Process names a process for good, which a pid alone does not.
type Process struct {
	PID  int
	born time.Duration // after boot
}

// Birth returns when the process began, in nanoseconds since 1970. It is early by up to a Tick.
func (p Process) Birth() uint64 { return Booted() + uint64(p.born) }

// Stat is the state of a process or of a thread.
type Stat struct {
	Process
	Parent      int
	IsAlive     bool // false for a zombie, and for what is not there
	IsCopy      bool // it was forked, and has not called exec
	Threads     int
	MinorFaults uint64
	CPUTime     time.Duration
	StackStart  uint64 // random for each program, and the same in its forked copies; 0 if it is hidden
	// HasMemory is false for a process that is dying, from before the moment when it lets go of its mapped files.
	HasMemory bool

	terminal uint64 // its device number, or 0
	exitCode uint64
}

// Stat has a PID of 0 for what is not there.
func (f Folder) Stat() Stat { return parseStat(f.read("stat")) }

func parseStat(text string) Stat {
	// The positions are those of proc(5).
	const state, parent, terminal, flags, minorFaults, userTime, systemTime = 3, 4, 7, 9, 10, 14, 15
	const threads, startTime, virtualSize, stackStart, exitCode = 20, 22, 23, 28, 52
	const forkedNoExec = 0x40 // the kernel's PF_FORKNOEXEC
	// The name before these fields may hold anything, a bracket too.
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:])
	if len(fields) == 0 {
		return Stat{}
	}
	number := func(position int) (value uint64) {
		if position-state < len(fields) {
			value, _ = strconv.ParseUint(fields[position-state], 10, 64)
		}
		return value
	}
	pid, _ := strconv.Atoi(strings.Fields(text)[0])
	return Stat{
		Process:     Process{pid, time.Duration(number(startTime)) * Tick},
		Parent:      int(number(parent)),
		IsAlive:     fields[0] != "Z" && fields[0] != "X",
		IsCopy:      number(flags)&forkedNoExec != 0,
		Threads:     int(number(threads)),
		MinorFaults: number(minorFaults),
		CPUTime:     time.Duration(number(userTime)+number(systemTime)) * Tick,
		StackStart:  number(stackStart),
		HasMemory:   number(virtualSize) != 0,
		terminal:    number(terminal),
		exitCode:    number(exitCode),
	}
}

// IsRunning is also true for a process whose main thread has ended before the others.
func (f Folder) IsRunning() bool {
	s := f.Stat()
	return s.IsAlive || s.Threads > 1
}

// ExitStatus asks a zombie how it ended.
func (f Folder) ExitStatus() (status syscall.WaitStatus, known bool) {
	code := f.Stat().exitCode
	// The code is also 0 for a reader who may not see it, and who may not read this link either.
	_, err := os.Readlink(f.Path("ns/pid"))
	return syscall.WaitStatus(code), code != 0 || err == nil
}
