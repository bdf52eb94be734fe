package daemon

import (
	"maps"
	"path/filepath"

	"cltrace/internal/follow"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/store"
)

// WithRelatives is HandOver for a process that is judged by itself. It returns that process with the ancestors whose
// work it carries on, and with the daemons that have already finished its own.
func WithRelatives(folder string, process *snapshot.Process) Processes {
	all, own := Processes{folder: process}, headerOf(folder)
	mayHaveDaemon := own.LastFork != 0 && len(process.Leaks) > 0
	if own.Detached == 0 && !mayHaveDaemon {
		return all
	}
	run := readRun(filepath.Dir(folder))
	for parent := run.parentOf(own); parent != "" && all.addNew(parent); parent = run.parentOf(run[parent]) {
		if all[parent].Running {
			break
		}
	}
	if mayHaveDaemon {
		all.addDetachedChildren(run, folder)
	}
	parents := all.HandOver()
	isAncestor := func(ancestor, of string) bool {
		for of != ancestor && of != "" {
			of = parents[of]
		}
		return of != ""
	}
	maps.DeleteFunc(all, func(other string, p *snapshot.Process) bool {
		return p.Running || !isAncestor(other, folder) && !isAncestor(folder, other)
	})
	return all
}

// headers holds the header of each trace of a run under its folder.
type headers map[string]record.Header

func readRun(run string) headers {
	found, _ := store.Below(run) // what cannot be listed cannot be read either
	all := headers{}
	for _, folder := range found.Traces {
		all[folder] = headerOf(folder)
	}
	return all
}

// parentOf returns the trace of the process that a detached one was forked from, or "".
func (run headers) parentOf(child record.Header) string {
	for folder, header := range run {
		if child.Detached != 0 && header.Started == child.ParentStarted {
			return folder
		}
	}
	return ""
}

func (all Processes) addDetachedChildren(run headers, parent string) {
	for folder, header := range run {
		if header.Detached != 0 && header.ParentStarted == all[parent].Started && all.addNew(folder) {
			all.addDetachedChildren(run, folder)
		}
	}
}

// addNew reports whether the trace was not there yet, and could be read.
func (all Processes) addNew(folder string) bool { return all[folder] == nil && all.add(folder) == nil }

// add reads a trace. A process that is in its last exit handler, or has had its report, counts as ended.
func (all Processes) add(folder string) error {
	trace, err := follow.Open(folder)
	if err != nil {
		return err
	}
	defer trace.Close()
	p := trace.Read()
	if header := trace.Header(); header.Exited != 0 || header.Sealed != 0 {
		p.Running, p.Exited = false, header.Exited != 0
	}
	all[folder] = p
	return nil
}

// With returns these processes and those of further traces, as one run.
func (all Processes) With(folders []string) (run Processes, failures []error) {
	if len(folders) == 0 {
		return all, nil
	}
	run = Processes{}
	for folder, p := range all {
		run[folder] = new(*p)
	}
	for _, folder := range folders {
		if err := run.add(folder); err != nil {
			failures = append(failures, err)
		} else {
			run[folder].Outlived = run[folder].Running
		}
	}
	run.HandOver()
	return run, failures
}
