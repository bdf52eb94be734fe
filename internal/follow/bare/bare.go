// Package bare is what libcltrace.so does when it runs as a program, for a process that is traced
// with no CLI. It starts in the folder where that process started, with that process's options.
package bare

import (
	"fmt"
	"os"
	"strconv"

	"cltrace/internal/output"
	"cltrace/internal/proc"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

// Main does one of the tasks that shim/internal/launch starts, and returns an exit status.
func Main(words []string) int {
	r := reporter{streams: output.Streams{Out: os.Stdout, Err: os.Stderr}}
	switch {
	case len(words) == 2 && words[0] == record.TaskFollow:
		followRun(words[1])
		return 0
	case len(words) == 1 && words[0] == record.TaskCheck:
		return r.check()
	case len(words) == 3 && words[0] == record.TaskUntraced:
		pid, _ := strconv.Atoi(words[1]) // it comes from the library
		command := proc.Of(pid).Command()
		r.pid = pid
		untraced := &snapshot.Process{PID: pid, Command: command, Exited: true, Incomplete: words[2]}
		return r.report([]*snapshot.Process{untraced}, pid).status
	}
	fmt.Fprintln(os.Stderr, "cltrace: this library is for LD_PRELOAD, and runs itself only as a follower")
	return record.StatusMisuse
}
