package symbols

import (
	"os"
	"path/filepath"
	"strings"

	"cltrace/internal/proc"

	"golang.org/x/sys/unix"
)

// localPaths returns where to look for a path that the module's process would use: below its root, and then here.
func (m Module) localPaths(path string) []string {
	if m.Root == "" || !filepath.IsAbs(path) {
		return []string{path}
	}
	return []string{filepath.Join(m.Root, resolveBelow(m.Root, path)), path}
}

// realDir returns the folder that a file is really in, as the module's process would name it.
func (m Module) realDir(path string) string {
	if m.Root != "" {
		path = resolveBelow(m.Root, strings.TrimPrefix(path, m.Root))
	} else if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return filepath.Dir(path)
}

// resolveBelow follows the links in a path as a process with that root would. Followed from here, an absolute link
// would lead out of the root. It returns the path as it is where that fails, as before Linux 5.6.
func resolveBelow(root, path string) string {
	folder, err := os.Open(root)
	if err != nil {
		return path
	}
	defer folder.Close()
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT}
	fd, err := unix.Openat2(int(folder.Fd()), path, &how)
	if err != nil {
		return path
	}
	defer unix.Close(fd)
	top, target := proc.Self.Target(int(folder.Fd())), proc.Self.Target(fd)
	if target == "" {
		return path
	}
	return filepath.Join("/", strings.TrimPrefix(target, top))
}
