// Package store knows where traces are kept: ROOT/run-TIME-PID/PID-RANDOM.cltrace.
// The root is the --trace-dir, or a folder that is private to the user.
// shim/internal/journal/run.c is its counterpart in the traced program.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/record"
)

// FirstUmask returns the umask that this process was started with. Its first call makes the
// umask spare the owner's rights, without which we could not read back our own files.
var FirstUmask = sync.OnceValue(func() int {
	first := syscall.Umask(0o077)
	syscall.Umask(first & 0o077)
	return first
})

// PrivateRoot returns the user's own folder for traces, creating it if need be.
func PrivateRoot() (string, error) {
	root, err := privatePath()
	if err != nil {
		return "", err
	}
	return root, MakePrivate(root)
}

func privatePath() (string, error) {
	return filepath.Abs(filepath.Join(os.TempDir(), fmt.Sprint(record.PrivatePrefix, os.Geteuid())))
}

// MakePrivate creates a folder in a shared place, and refuses one that someone else could have prepared.
func MakePrivate(folder string) error {
	FirstUmask()
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("cannot create the trace folder: %w; set TMPDIR or --trace-dir", err)
	}
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	var fault string
	switch {
	case !info.IsDir():
		fault = "is a link or a file, not a folder"
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		fault = "belongs to another user"
	case info.Mode().Perm()&0o077 != 0:
		fault = "is open to other users"
	case info.Mode().Perm() != 0o700: // it was made under a strict umask
		return os.Chmod(folder, 0o700)
	default:
		return nil
	}
	return fmt.Errorf("refusing the trace folder %s, which %s; remove it, or set TMPDIR or --trace-dir", folder, fault)
}

// Root returns the absolute --trace-dir, or the private folder if that is empty.
func Root(traceDir string) (string, error) {
	if traceDir == "" {
		return PrivateRoot()
	}
	return filepath.Abs(traceDir)
}

// Run is the folder of one `cltrace run`.
type Run struct {
	Folder string
	marker *os.File
}

// NewRun creates a run's folder.
func NewRun(traceDir string) (*Run, error) {
	FirstUmask()
	root, err := Root(traceDir)
	if err != nil {
		return nil, err
	}
	run := &Run{}
	if err = os.MkdirAll(root, 0o777); err == nil {
		run.Folder, err = os.MkdirTemp(root,
			fmt.Sprintf("%s%019d-%d-", record.RunPrefix, time.Now().UnixNano(), os.Getpid()))
	}
	if err == nil {
		run.marker, err = os.OpenFile(filepath.Join(run.Folder, record.MarkerFile),
			os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err == nil {
		_ = unix.Flock(int(run.marker.Fd()), unix.LOCK_EX) // without it, only pruning is less careful
		_, err = run.marker.WriteString("A process that cannot be traced empties this file.\n")
	}
	if err == nil {
		err = MarkUnfinished(run.Folder)
	}
	if err != nil {
		run.Remove()
		return nil, fmt.Errorf("cannot write traces in %s: %w", root, err)
	}
	PruneOthers(run.Folder)
	return run, nil
}

// Doubt says why some process of the run may have left no trace, or is empty.
func (r *Run) Doubt() string {
	if _, err := os.Stat(filepath.Join(r.Folder, record.MarkerFile)); err != nil ||
		unix.Access(r.Folder, unix.W_OK) != nil {
		return "the trace folder vanished or became read-only during the run, so a process may have gone untraced"
	}
	return doubtAbout(r.Folder)
}

func doubtAbout(run string) string {
	if info, err := os.Stat(filepath.Join(run, record.MarkerFile)); err == nil && info.Size() == 0 {
		return "a process used OpenCL but could not write or keep its trace in " + run
	}
	return ""
}

// Remove deletes the run and its traces.
func (r *Run) Remove() {
	if r.Folder != "" {
		os.RemoveAll(r.Folder)
	}
}

// matches returns the names below a folder that match a pattern. The folder's own name is no pattern.
func matches(folder, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(folder), pattern) // only a bad pattern fails
	return names
}

// glob is matches with whole paths.
func glob(folder, pattern string) (paths []string) {
	for _, name := range matches(folder, pattern) {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

func tracesIn(run string) []string { return glob(run, "*"+record.FolderSuffix) }

func isRun(folder string) bool { return strings.HasPrefix(filepath.Base(folder), record.RunPrefix) }
