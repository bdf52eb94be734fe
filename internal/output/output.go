// Package output puts a report where the user asked for it. A file is written whole or not at all.
package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"cltrace/internal/base/plain"
)

// Streams are standard output and standard error. Under bare LD_PRELOAD they are buffers, which the program prints.
type Streams struct {
	Out, Err io.Writer
}

// Target is where one output goes.
type Target struct {
	Path   string    // absolute; empty for a stream
	Stream io.Writer // nil for a file
}

// Target understands "-" and the /dev names of the streams, and resolves a relative name against a folder.
func (s Streams) Target(name, folder string) Target {
	if name == "-" {
		return Target{Stream: s.Out}
	}
	if !filepath.IsAbs(name) {
		// Joining would drop a last slash, and make a file of what was meant as a folder.
		name = folder + "/" + name
	}
	if strings.HasSuffix(name, "/") {
		return Target{Path: name}
	}
	switch fd, _ := Descriptor(name); fd {
	case 1:
		return Target{Stream: s.Out}
	case 2:
		return Target{Stream: s.Err}
	}
	name = filepath.Clean(name)
	if real, err := filepath.EvalSymlinks(name); err == nil && !isDescriptor(name) {
		name = real
	}
	return Target{Path: name}
}

var descriptorPath = regexp.MustCompile(`^/(?:dev|proc/self|proc/thread-self)/fd/(\d+)$`)

// Descriptor returns the descriptor that a name such as /dev/fd/3 stands for, also through links.
func Descriptor(name string) (fd int, found bool) {
	const mostLinks = 40 // as in the kernel
	for range mostLinks {
		name = filepath.Clean(name)
		if fd := slices.Index([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, name); fd >= 0 {
			return fd, true
		}
		if match := descriptorPath.FindStringSubmatch(name); match != nil {
			fd, err := strconv.Atoi(match[1])
			return fd, err == nil
		}
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(name), target)
		}
		name = target
	}
	return 0, false
}

func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
}

// IsFile reports whether writing replaces a file. A device or a pipe is written in place.
func (t Target) IsFile() bool {
	if t.Stream != nil || isDescriptor(t.Path) {
		return false
	}
	info, err := os.Stat(t.Path)
	return err != nil || info.Mode().IsRegular()
}

// Check finds out, before there is anything to lose, whether Write is going to fail.
func (t Target) Check() error {
	if t.Stream != nil {
		return nil
	}
	switch info, err := os.Stat(t.Path); {
	case err == nil && info.IsDir():
		return errors.New("it is a folder")
	case err == nil || isDescriptor(t.Path):
		if err := unix.Access(t.Path, unix.W_OK); err != nil || !t.IsFile() {
			return err
		}
	}
	draft, err := t.draft()
	if err != nil {
		return err
	}
	return draft.Cleanup()
}

func (t Target) draft() (*renameio.PendingFile, error) {
	if strings.HasSuffix(t.Path, "/") {
		return nil, errors.New("it names a folder")
	}
	folder := filepath.Dir(t.Path)
	draft, err := renameio.NewPendingFile(t.Path, renameio.WithTempDir(folder), renameio.WithPermissions(0o666),
		renameio.WithExistingPermissions())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no folder %s", folder)
	}
	return draft, plain.Cause(err)
}

// Write gives render the target to write to.
func (t Target) Write(render func(io.Writer) error) error {
	if t.Stream != nil {
		return render(t.Stream)
	}
	if !t.IsFile() {
		file, err := os.OpenFile(t.Path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return plain.Cause(err)
		}
		return plain.Cause(errors.Join(buffered(file, render), file.Close()))
	}
	draft, err := t.draft()
	if err != nil {
		return err
	}
	defer draft.Cleanup()
	if err := buffered(draft, render); err != nil {
		return plain.Cause(err)
	}
	return plain.Cause(draft.CloseAtomicallyReplace())
}

// WriteNew writes a file and replaces none. If the name is taken it tries those that other gives
// for 2, 3 and so on. It returns the name that it used.
func (t Target) WriteNew(render func(io.Writer) error, other func(n int) string) (string, error) {
	draft, err := t.draft()
	if err != nil {
		return "", err
	}
	defer draft.Cleanup()
	if err := buffered(draft, render); err != nil {
		return "", plain.Cause(err)
	}
	for n, path := 2, t.Path; ; n, path = n+1, other(n) {
		err := unix.Renameat2(unix.AT_FDCWD, draft.Name(), unix.AT_FDCWD, path, unix.RENAME_NOREPLACE)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			err = os.Link(draft.Name(), path) // NFS has only this way
		}
		if !errors.Is(err, fs.ErrExist) {
			return path, plain.Cause(err)
		}
	}
}

func buffered(to io.Writer, render func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(to, 64<<10)
	if err := render(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
