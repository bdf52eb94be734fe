// Package daemon joins a program that went into the background to the process that it was before.
//
// A forked child has copies of its parent's objects, and what it does to them is normally nothing to
// the parent. A daemon is the exception: its parent creates nothing more, and leaves it the releasing.
package daemon

import (
	"cmp"
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

// Processes holds each process under the folder of its trace.
type Processes map[string]*snapshot.Process

// HandOver makes each daemon's retains and releases count for the process that it was forked from, and marks
// as outlived a parent whose daemon may still release something. It returns the parent of each daemon.
func (all Processes) HandOver() (parents map[string]string) {
	tables, byStart := tables{}, map[uint64]string{}
	for folder, p := range all {
		byStart[p.Started] = folder
	}
	parents = map[string]string{}
	for _, child := range slices.Backward(all.folders()) {
		header := headerOf(child)
		parent, found := byStart[header.ParentStarted]
		if !found || header.Detached == 0 || all[parent].Running ||
			!tables.of(parent).createdNothingSince(header.ForkedAt) {
			continue
		}
		parents[child] = parent
		from, to := tables.of(child), tables.of(parent)
		if from != nil {
			to.HandOver(from.Table)
			all[parent].Table = to.Snapshot(0)
		}
		if from == nil || all[child].Running || all[child].Outlived {
			all[parent].Outlived = len(all[parent].Leaks) > 0
		}
	}
	all.await(tables, all.hasUntracedDaemon)
	return parents
}

// AwaitAny marks as outlived each process that may have left its objects to a daemon. It is for a caller
// that knows of a descendant with no trace: a daemon may have renamed itself, or lost the right to write one.
func (all Processes) AwaitAny() {
	all.await(tables{}, func(*snapshot.Process, record.Header) bool { return true })
}

func (all Processes) await(tables tables, hasDaemon func(*snapshot.Process, record.Header) bool) {
	for folder, p := range all {
		if p.Running || p.Signal != "" || len(p.Leaks) == 0 {
			continue
		}
		header := headerOf(folder)
		if header.LastFork != 0 && hasDaemon(p, header) && tables.of(folder).createdNothingSince(header.LastFork-1) {
			p.Outlived = true
		}
	}
}

// folders returns the traces by the time of their start.
func (all Processes) folders() []string {
	return slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Compare(all[a].Started, all[b].Started) })
}

// InOrder returns the processes by the time of their start.
func (all Processes) InOrder() (list []*snapshot.Process) {
	for _, folder := range all.folders() {
		list = append(list, all[folder])
	}
	return list
}

// Finished returns the traces of the processes that have ended, and that wait for no daemon.
func (all Processes) Finished() (folders []string) {
	for folder, p := range all {
		if !p.Running && !p.Outlived {
			folders = append(folders, folder)
		}
	}
	return folders
}
