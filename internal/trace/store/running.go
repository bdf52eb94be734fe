package store

import (
	"slices"

	"cltrace/internal/trace/journal"
)

// RunningBelow finds the traces below a folder that are still being written, whether or not
// this machine's list of processes shows their writers.
func RunningBelow(folder string) []string {
	found, _ := Below(folder) // the folder may be made later
	return slices.DeleteFunc(found.Traces, func(trace string) bool { return !IsAlive(trace) })
}

// IsAlive reports whether a trace's process may still add to it.
func IsAlive(trace string) bool {
	reader, err := journal.Open(trace, nil)
	if err != nil {
		return false
	}
	defer reader.Close()
	return reader.Header.Sealed == 0 && reader.Alive()
}
