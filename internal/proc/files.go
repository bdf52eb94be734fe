package proc

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// Descriptors lists the process's open descriptors.
func (f Folder) Descriptors() []int { return numbersIn(f.Path("fd")) }

// Descriptor returns the name under which others can open one of the process's files.
func (f Folder) Descriptor(fd int) string { return f.Path("fd/" + strconv.Itoa(fd)) }

// Target returns the path that a descriptor was opened with.
func (f Folder) Target(fd int) string {
	target, _ := os.Readlink(f.Descriptor(fd))
	return target
}

// FindDescriptor returns the name of some process's descriptor that has a target, such as "pipe:[123]".
func FindDescriptor(target string) string {
	for _, pid := range PIDs() {
		for _, fd := range Of(pid).Descriptors() {
			if target != "" && Of(pid).Target(fd) == target {
				return Of(pid).Descriptor(fd)
			}
		}
	}
	return ""
}

// DescriptorInfo returns what the kernel and a device's driver say of a descriptor.
func (f Folder) DescriptorInfo(fd int) map[string]string {
	return f.keyed("fdinfo/" + strconv.Itoa(fd))
}

// Root returns the folder through which the process's files are seen, or "" if they are our own.
func (f Folder) Root() string {
	for _, name := range []string{"root", "ns/mnt"} {
		theirs, err := os.Stat(f.Path(name))
		if err != nil {
			return ""
		}
		if ours, err := os.Stat(Self.Path(name)); err == nil && !os.SameFile(ours, theirs) {
			return f.Path("root")
		}
	}
	return ""
}

// Terminal returns the path of the process's controlling terminal.
func (f Folder) Terminal() string {
	terminal := f.Stat().terminal
	if terminal == 0 {
		return ""
	}
	for _, pattern := range []string{"/dev/pts/*", "/dev/tty?*"} {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			var device unix.Stat_t
			if unix.Stat(path, &device) == nil && device.Rdev == terminal {
				return path
			}
		}
	}
	return ""
}

// BelongsTo reports whether the process runs as a user. One that is not dumpable shows as root's.
func (f Folder) BelongsTo(uid int) bool {
	var file unix.Stat_t
	return unix.Stat(f.Path("maps"), &file) == nil && int(file.Uid) == uid
}
