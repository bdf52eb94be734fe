// Package device reads how much of a device's memory a process uses, from outside that process.
// NVIDIA's driver tells through NVML, and the others through DRM's fdinfo.
package device

import (
	"path/filepath"
	"strings"

	"cltrace/internal/proc"
)

// Meter reads the device memory of one process, through the device files that it had open when the meter was made.
type Meter struct {
	pid    int
	folder proc.Folder
	nvidia bool
	drm    []int // its DRM descriptors
}

// NewMeter looks at a process's descriptors. The meter reads 0 if they lead to no device, or are not to be seen.
func NewMeter(pid int) *Meter { return newMeter(pid, proc.Of(pid)) }

func newMeter(pid int, folder proc.Folder) *Meter {
	m := &Meter{pid: pid, folder: folder}
	for _, fd := range folder.Descriptors() {
		switch target := folder.Target(fd); {
		case filepath.Base(target) == "nvidiactl":
			m.nvidia = true
		case strings.HasPrefix(target, "/dev/dri/"), strings.HasPrefix(target, "/dev/accel/"):
			m.drm = append(m.drm, fd)
		}
	}
	return m
}

// Bytes returns the memory in use now, over all devices. It can take milliseconds, and seconds the first time.
func (m *Meter) Bytes() uint64 {
	bytes := drmBytes(m.folder, m.drm)
	if m.nvidia {
		bytes += nvmlFor(m.folder).bytes(m.pid)
	}
	return bytes
}
