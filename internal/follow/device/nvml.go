package device

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cltrace/internal/proc"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// nvml is NVIDIA's management library. It is loaded only for a process that uses that driver, and needs no cgo.
type nvml struct {
	devices   []uintptr
	processes func(device uintptr, count *uint32, list *nvmlProcess) int32
}

// nvmlProcess is nvmlProcessInfo_v2_t.
type nvmlProcess struct {
	pid   uint32
	bytes uint64
	_     [2]uint32
}

const (
	nvmlSuccess      = 0
	nvmlNotAvailable = math.MaxUint64
	maxProcesses     = 256
)

var loaded struct {
	sync.Once
	*nvml
}

// nvmlFor returns the library, which is loaded for the first process that needs it.
func nvmlFor(process proc.Folder) *nvml {
	loaded.Do(func() { loaded.nvml = loadNVML(nvmlPath(process)) })
	return loaded.nvml
}

// nvmlPath prefers the NVML beside the process's driver, which containers often keep off the default search path.
// It takes no library from another user, since the process may have fewer privileges than we do.
func nvmlPath(process proc.Folder) string {
	const name = "libnvidia-ml.so.1"
	for _, m := range process.Mappings() {
		folder, _, isDriver := strings.Cut(m.Name, "/libnvidia-opencl.so")
		if !isDriver {
			continue
		}
		path, err := filepath.EvalSymlinks(filepath.Join(folder, name))
		if err == nil && isTrusted(path) {
			return path
		}
	}
	return name
}

// isTrusted says that a path and all its folders belong to root or to us.
func isTrusted(path string) bool {
	var status unix.Stat_t
	if unix.Lstat(path, &status) != nil || status.Uid != 0 && int(status.Uid) != os.Geteuid() {
		return false
	}
	return path == "/" || isTrusted(filepath.Dir(path))
}

// loadNVML gives a library with no devices if there is none, or it does not start.
func loadNVML(path string) *nvml {
	n := &nvml{}
	library, err := purego.Dlopen(path, purego.RTLD_NOW)
	if err != nil {
		return n
	}
	var start func() int32
	var count func(*uint32) int32
	var handle func(index uint32, device *uintptr) int32
	for name, function := range map[string]any{
		"nvmlInit_v2": &start, "nvmlDeviceGetCount_v2": &count, "nvmlDeviceGetHandleByIndex_v2": &handle,
		"nvmlDeviceGetComputeRunningProcesses_v2": &n.processes,
	} {
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return n
		}
		purego.RegisterFunc(function, address)
	}
	var devices uint32
	if start() != nvmlSuccess || count(&devices) != nvmlSuccess {
		return n
	}
	for index := range devices {
		var device uintptr
		if handle(index, &device) == nvmlSuccess {
			n.devices = append(n.devices, device)
		}
	}
	return n
}

// bytes returns what NVML lists for a pid. In a container, older drivers list every process by its pid on the host,
// which cannot be learned from inside. Their sum then stands in for it.
func (n *nvml) bytes(pid int) uint64 {
	var own, all uint64
	hasLocalPIDs := false
	for _, process := range n.list() {
		all += process.bytes
		if int(process.pid) == pid {
			own += process.bytes
		}
		hasLocalPIDs = hasLocalPIDs || proc.Of(int(process.pid)).Exists()
	}
	if hasLocalPIDs {
		return own
	}
	return all
}

// list returns the processes whose memory is known, with an entry for each device that one uses.
func (n *nvml) list() (all []nvmlProcess) {
	var found [maxProcesses]nvmlProcess
	for _, device := range n.devices {
		if count := uint32(len(found)); n.processes(device, &count, &found[0]) == nvmlSuccess {
			all = append(all, found[:min(count, maxProcesses)]...)
		}
	}
	return slices.DeleteFunc(all, func(p nvmlProcess) bool { return p.bytes == nvmlNotAvailable })
}
