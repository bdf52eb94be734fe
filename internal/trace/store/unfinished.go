package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/proc"
	"cltrace/internal/trace/record"
)

// unfinishedName is a file in the folder of a run that may start further programs. Its traces so far can all be
// whole and clean, and still say nothing of the run. The file stays if the run is killed.
const unfinishedName = "unfinished"

// MarkUnfinished keeps a run from being called clean until MarkFinished is called.
func MarkUnfinished(run string) error {
	return os.WriteFile(filepath.Join(run, unfinishedName), nil, 0o600)
}

// MarkFinished says that a run's command has ended.
func MarkFinished(run string) { os.Remove(filepath.Join(run, unfinishedName)) }

// IsUnfinished reports whether a run has been marked so.
func IsUnfinished(run string) bool { return has(run, unfinishedName) }

func has(run, name string) bool {
	_, err := os.Lstat(filepath.Join(run, name))
	return err == nil
}

// Origin returns when a run began, and the pid of its `cltrace run` or of its first process.
func Origin(run string) (began time.Time, pid int) {
	words := append(strings.Split(strings.TrimPrefix(filepath.Base(run), record.RunPrefix), "-"), "")
	nanoseconds, _ := strconv.ParseInt(words[0], 10, 64)
	pid, _ = strconv.Atoi(words[1])
	return time.Unix(0, nanoseconds), pid
}

// OriginIsRunning reports whether that process is still there. It needs no /proc.
func OriginIsRunning(run string) bool {
	_, pid := Origin(run)
	if pid <= 0 || errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
		return false
	}
	return !proc.SharesPIDs() || !proc.Of(pid).Exists() || proc.Of(pid).IsRunning()
}

func whyUnfinished(run string) string {
	if inUse(run) {
		return fmt.Sprintf("the run in %s has not finished", run)
	}
	return fmt.Sprintf("the run in %s did not finish: it was killed, or goes on elsewhere", run)
}

// Lock keeps other processes from reporting on a run until the function that it returns is called.
func Lock(run string) (unlock func()) {
	folder, err := os.Open(run)
	if err != nil {
		return func() {}
	}
	for errors.Is(unix.Flock(int(folder.Fd()), unix.LOCK_EX), unix.EINTR) { // some file systems have no locks
	}
	return func() { folder.Close() }
}
