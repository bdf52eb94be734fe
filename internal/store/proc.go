package store

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"cltrace/internal/journal"
)

// Descendants returns the living processes below one.
func Descendants(ancestor int) []int {
	children := map[int][]int{}
	for _, pid := range journal.ProcessIDs() {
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
