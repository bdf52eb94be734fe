// Package bare is what libcltrace.so does when it runs as a program, for processes that are traced with no CLI.
// It starts in the folder where their run started, with that run's options.
//
// Each process reports on itself, and can fail a gate by itself. The run's first process also answers for all the rest.
package bare

import (
	"fmt"
	"os"
	"time"

	"cltrace/internal/base/secret"
	"cltrace/internal/follow/daemon"
	"cltrace/internal/output"
	"cltrace/internal/proc"
	"cltrace/internal/stale"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/store"
)

// Main does one of the tasks that shim/internal/launch starts, and returns an exit status.
func Main(words []string) int {
	switch {
	case len(words) == 2 && words[0] == record.TaskFollow:
		followRun(words[1])
		return 0
	case len(words) == 1 && words[0] == record.TaskCheck:
		return check()
	case len(words) == 5 && words[0] == record.TaskReport:
		return reportUntraced(words[1], words[2], words[3], words[4])
	}
	fmt.Fprintln(os.Stderr, "cltrace: this library is for LD_PRELOAD, and runs itself only as a follower")
	return record.StatusMisuse
}

// check finds a bad variable or file before the program starts.
func check() (status int) {
	r := reporter{streams: output.Streams{Out: os.Stdout, Err: os.Stderr}}
	o, err := readOptions(0)
	if err == nil {
		_, err = r.prepare(o)
	}
	if err != nil {
		stale.Replace(o, nil, time.Now())
		return r.fail(err)
	}
	return 0
}

// reportUntraced is for a process that has no follower to ask. Either it could not write a trace, for the given
// reason, or it is the first of a run and has left OpenCL to the others.
func reportUntraced(run, numbers, failure, firstStandardError string) (status int) {
	e := ending{run: run, own: daemon.Processes{}}
	_, _ = fmt.Sscan(numbers, &e.pid, &e.flags) // they come from the library
	_, firstPID := store.Origin(run)
	e.localPID, e.isFirst = e.pid, e.pid == firstPID
	if failure != "" {
		e.own[""] = &snapshot.Process{
			PID: e.pid, Command: secret.Hide(proc.Of(e.pid).Command()), Exited: true, Incomplete: failure,
		}
	}
	e.awaitOthers()
	result := e.report()
	printedOut, printedErr := writeWhileRead(os.Stdout, result.out), writeWhileRead(os.Stderr, result.err)
	result.tidy(run, result.printAt(firstStandardError) || printedOut && printedErr)
	store.RemoveIfEmpty(run)
	if !isGate() {
		return 0
	}
	return result.status
}
