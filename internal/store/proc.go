package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"cltrace/internal/journal"
)

func processIDs() []int {
	entries, _ := os.ReadDir("/proc") // with no /proc there are none to see
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// mappedBy returns the trace that a process of this user writes, or "". A follower
// maps only a journal's first page, which tells it from the writer.
func mappedBy(pid int) string {
	path := fmt.Sprintf("/proc/%d/maps", pid)
	if info, err := os.Stat(path); err != nil || os.Geteuid() != 0 && int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return ""
	}
	maps, _ := os.ReadFile(path) // it may just have ended
	for line := range strings.Lines(string(maps)) {
		var low, high uint64
		if !strings.HasSuffix(line, TraceSuffix+"/"+journal.FileName+"\n") {
			continue
		}
		if _, err := fmt.Sscanf(line, "%x-%x", &low, &high); err == nil && high-low > uint64(os.Getpagesize()) {
			return filepath.Dir(line[strings.IndexByte(line, '/'):])
		}
	}
	return ""
}

// Descendants returns the living processes below one.
func Descendants(ancestor int) []int {
	children := map[int][]int{}
	for _, pid := range processIDs() {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		// The name before these fields may hold anything, a bracket too.
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 1 && fields[0] != "Z" {
			parent, _ := strconv.Atoi(fields[1])
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[ancestor]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}
