package device

import (
	"fmt"
	"strings"

	"cltrace/internal/proc"
)

// drmBytes adds up the DRM clients behind some descriptors, each once. The keys are those of the
// kernel's Documentation/gpu/drm-usage-stats.rst.
func drmBytes(process proc.Folder, descriptors []int) (sum uint64) {
	clients := map[[2]string]bool{}
	for _, fd := range descriptors {
		values := process.DescriptorInfo(fd)
		if client := [2]string{values["drm-pdev"], values["drm-client-id"]}; !clients[client] {
			clients[client] = true
			sum += clientBytes(values)
		}
	}
	return sum
}

// clientBytes adds up all regions by the best measure that a driver has. What was asked for
// comes first, because a buffer that is evicted has still leaked.
func clientBytes(values map[string]string) (sum uint64) {
	for _, prefix := range []string{"drm-total-", "drm-resident-", "drm-memory-"} {
		for key, value := range values {
			if strings.HasPrefix(key, prefix) && !strings.HasPrefix(key, "drm-total-cycles-") {
				sum += parseSize(value)
			}
		}
		if sum > 0 {
			break
		}
	}
	return sum
}

func parseSize(text string) uint64 {
	var number uint64
	var unit string
	_, _ = fmt.Sscan(text, &number, &unit) // a plain number is bytes
	return number * map[string]uint64{"": 1, "KiB": 1 << 10, "MiB": 1 << 20}[unit]
}
