package scan

import (
	"fmt"
	"sort"
	"strings"

	"cltrace/internal/proc"
)

// mapping is a line of /proc/PID/maps.
type mapping struct {
	span
	readable, shared bool
	name             string
}

type mappings []mapping

func (p *Process) mappings() (mappings, error) {
	listed, err := proc.ReadMappings(p.maps)
	if err != nil {
		return nil, fmt.Errorf("the process's mappings cannot be read (%s)", explain(err))
	}
	var all mappings
	for _, m := range listed {
		all = append(all, mapping{span{m.Low, m.High}, m.Readable, m.Shared, m.Name})
	}
	return all, nil
}

// at returns the mapping that has an address, or an empty one.
func (all mappings) at(address uint64) mapping {
	i := sort.Search(len(all), func(i int) bool { return all[i].high > address })
	if i < len(all) && all[i].has(address) {
		return all[i]
	}
	return mapping{}
}

// heapEnd returns the program break, rounded up to a page as malloc leaves it.
func (all mappings) heapEnd() (end uint64) {
	for _, m := range all {
		if m.name == "[heap]" {
			end = m.high
		}
	}
	return end
}

// isAnonymous is false for files and devices, which hold no program's data and may not be safe to read.
func (m mapping) isAnonymous() bool {
	return m.name == "" || m.name == "[heap]" || m.name == "/dev/zero (deleted)" || strings.HasPrefix(m.name, "[anon")
}

// allocation is the library's struct allocation. One that starts at 0 is not in use.
type allocation struct{ start, bytes uint64 }

// areasOf returns the stretches of anonymous memory. The kernel joins neighbouring mappings, so it cuts out the
// modules' data and cltrace's own pages by their exact bounds.
func areasOf(all mappings, loaded modules, ownPages []allocation) []span {
	var holes, joined, areas []span
	for _, m := range loaded {
		for _, segment := range m.segments {
			holes = append(holes, segment.pages())
		}
	}
	for _, own := range ownPages {
		if own.start != 0 {
			holes = append(holes, span{own.start, own.start + own.bytes}.pages())
		}
	}
	sortSpans(holes)
	for _, m := range all {
		// madvise and mprotect can split a mapping in the middle of a block, as for a guard page below a fiber's stack.
		const largestGuard = 1 << 20 // more is address space that was only reserved
		if m.isAnonymous() && (m.readable || m.name == "[heap]" || m.size() <= largestGuard) {
			joined = appendJoined(joined, m.span)
		}
	}
	for _, s := range joined {
		areas = append(areas, s.without(holes)...)
	}
	return areas
}
