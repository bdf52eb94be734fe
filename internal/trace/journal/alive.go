package journal

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"cltrace/internal/proc"
	"cltrace/internal/trace/record"
)

// Alive reports whether the program can still write. Its mapping holds a lock on the
// file. Where the file system drops that lock, shim/internal/journal/alive.c gives another sign.
// A process that is out of sight counts as alive until its header says that it has ended.
func (r *Reader) Alive() bool {
	if IsLocked(r.file) {
		return true
	}
	if r.Header.Sealed != 0 {
		return false
	}
	hasNoLock := r.Header.Segment != 0 || r.reliesOnUnseenLock()
	if hasNoLock && !r.isOnAnotherMachine() && (r.hasSegment() || r.LocalPID() != 0) {
		return true
	}
	if !r.OutOfSight() {
		return false
	}
	r.Refresh()
	return r.Header.Exited == 0 && r.Header.Signal == 0
}

// MayGrow reports whether the program may still add records. One that is exiting lives on after its trace is sealed.
func (r *Reader) MayGrow() bool { return r.Header.Sealed == 0 && r.Alive() }

// IsLocked reports whether another process has locked a file.
func IsLocked(file *os.File) bool { return errors.Is(tryLock(file), unix.EWOULDBLOCK) }

func tryLock(file *os.File) error {
	fd := int(file.Fd())
	err := unix.Flock(fd, unix.LOCK_SH|unix.LOCK_NB)
	if err == nil {
		_ = unix.Flock(fd, unix.LOCK_UN) // closing would release it too
	}
	return err
}

// reliesOnUnseenLock reports whether the process's only sign of life is a lock that cannot be tested here.
func (r *Reader) reliesOnUnseenLock() bool {
	err := tryLock(r.file)
	return r.Header.Version > 1 && r.Header.Segment == 0 && err != nil && !errors.Is(err, unix.EWOULDBLOCK)
}

// mayBeFollowed reports whether this reader will know when the process has ended. A follower cuts the journal
// short then, which would be a SIGBUS in a process that was still running.
func (r *Reader) mayBeFollowed() bool {
	return !r.OutOfSight() && (r.SharesPIDs() || r.Alive())
}

// OutOfSight reports whether the process could be running with no sign of it here: on another
// machine, where locks may not reach, or with no lock in namespaces of its own. Such a journal
// is only ever read, because a shared file system may not keep two machines' mappings alike.
func (r *Reader) OutOfSight() bool {
	h, here := &r.Header, thisMachine()
	if r.isOnAnotherMachine() {
		return true
	}
	seesSegment := h.IPCNamespace == here.ipcNamespace && uint32(h.Segment-1) != math.MaxUint32
	hasSign := h.Segment != 0 && seesSegment || h.Segment == 0 && !r.reliesOnUnseenLock()
	if h.Version == 1 || hasSign || h.PIDNamespace == here.pidNamespace {
		return false
	}
	return !r.wasSeen && r.LocalPID() == 0
}

// A container has a name of its own, so the boot id decides. A trace of this name from before the boot is of an
// earlier boot of this machine.
func (r *Reader) isOnAnotherMachine() bool {
	h, here := &r.Header, thisMachine()
	return h.Boot != 0 && h.Boot != here.boot && (r.Host() != here.host || h.Started > here.booted)
}

// machine is what a header says of where its process runs.
type machine struct {
	host                             string
	boot, pidNamespace, ipcNamespace uint64
	booted                           uint64 // nanoseconds since 1970
}

// thisMachine leaves at zero what it cannot read, as the library does.
var thisMachine = sync.OnceValue(func() (m machine) {
	m.host, _ = os.Hostname()
	m.boot, m.booted = proc.BootID(), proc.Booted()
	m.pidNamespace, m.ipcNamespace = proc.Self.Namespace("pid"), proc.Self.Namespace("ipc")
	return m
})

func (r *Reader) hasSegment() bool {
	var segment unix.SysvShmDesc
	_, err := unix.SysvShmCtl(int(r.Header.Segment-1), unix.IPC_STAT, &segment)
	return err == nil && uint64(segment.Segsz) == 1+r.Header.Started%record.SegmentSizes
}

// LocalPID returns the pid under which /proc shows the process, or 0 if it shows none that writes
// this trace. It differs from the header's when the process has a pid namespace of its own.
func (r *Reader) LocalPID() int {
	writes := func(pid int) bool { return filepath.Base(WrittenBy(pid)) == filepath.Base(r.folder) }
	pid := int(r.Header.PID)
	if !writes(pid) {
		if r.SharesPIDs() {
			return 0
		}
		pids := proc.PIDs()
		at := slices.IndexFunc(pids, writes)
		if at < 0 {
			return 0
		}
		pid = pids[at]
	}
	r.wasSeen = true
	return pid
}

// SharesPIDs reports whether the header's pid means the same process in /proc here.
func (r *Reader) SharesPIDs() bool {
	here := thisMachine()
	return r.Header.Boot == here.boot && r.Header.PIDNamespace == here.pidNamespace && proc.SharesPIDs()
}

// WrittenBy returns the trace that a process of this user writes, or "". A follower
// maps only a journal's first page, which tells it from the writer.
func WrittenBy(pid int) string {
	process := proc.Of(pid)
	if user := os.Geteuid(); user != 0 && !process.BelongsTo(user) {
		return ""
	}
	for _, m := range process.Mappings() {
		isJournal := strings.HasSuffix(m.Name, record.FolderSuffix+"/"+record.JournalFile)
		if isJournal && m.High-m.Low > uint64(os.Getpagesize()) {
			return reachable(process, filepath.Dir(m.Name))
		}
	}
	return ""
}

// reachable returns a name here for the path of a process's mapping, which may be of another mount namespace.
func reachable(process proc.Folder, path string) string {
	if _, err := os.Stat(path); err == nil {
		return path
	}
	root := process.Root()
	top, err := os.Readlink(root)
	if err != nil {
		return path
	}
	return filepath.Join(root, strings.TrimPrefix(path, top))
}
