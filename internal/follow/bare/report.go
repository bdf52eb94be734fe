package bare

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"cltrace/internal/base/diag"
	"cltrace/internal/base/plain"
	"cltrace/internal/conclude"
	"cltrace/internal/options"
	"cltrace/internal/output"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
	"cltrace/report"
)

// reporter judges one process, or a daemon with its ancestors.
type reporter struct {
	streams    output.Streams
	onTerminal bool
	pid        int    // in /proc here; 0 if the process's descriptors and terminal cannot be reached
	trace      string // its folder, if there is one
}

// outcome is what came of a report.
type outcome struct {
	status     int // for a gate
	wroteFile  bool
	keepsTrace bool
}

func startFolder() string {
	folder, _ := os.Getwd() // if it has been removed, relative names fail anyway
	return folder
}

func (r reporter) prepare(o *options.Options) (*conclude.Plan, error) {
	return conclude.Prepare(o, conclude.Setting{
		Streams: r.streams, Folder: startFolder(), ErrIsTerminal: r.onTerminal, PIDMayRepeat: true,
	})
}

func (r reporter) fail(err error) outcome {
	text := strings.ReplaceAll(err.Error(), "\n", "; ")
	if r.trace != "" {
		text += "; the trace is kept for `cltrace report " + r.trace + "`"
	}
	fmt.Fprintln(r.streams.Err, "cltrace:", plain.Text(text))
	return outcome{status: record.StatusMisuse, keepsTrace: true}
}

// check finds a bad variable or file before the program starts.
func (r reporter) check() (status int) {
	o, err := readOptions(0)
	if err == nil {
		_, err = r.prepare(o)
	}
	if err != nil {
		return r.fail(err).status
	}
	return 0
}

func (r reporter) report(processes []*snapshot.Process, pid int) outcome {
	o, err := readOptions(r.pid)
	if err != nil {
		return r.fail(err)
	}
	return r.reportWith(o, processes, pid)
}

func (r reporter) reportWith(o *options.Options, processes []*snapshot.Process, pid int) outcome {
	plan, err := r.prepare(o)
	if err != nil {
		return r.fail(err)
	}
	diag.New(r.streams.Err, o.LogLevel).Info("reporting", diag.String("trace", r.trace))
	judged := plan.Judge(processes, nil)
	wroteFile, err := plan.Write(judged, pid)
	if err != nil {
		return r.fail(err)
	}
	return outcome{plan.Status(judged), wroteFile, o.TraceDir != "" || judged.Verdict == report.Unknown}
}

// reportAfterDeath writes the output files of a process that never asked for its report. A file that
// has changed after a given time is left, because a later program has reported there.
func reportAfterDeath(processes []*snapshot.Process, pid int, unlessChangedAfter time.Time) outcome {
	kept := outcome{status: record.StatusUnknown, keepsTrace: true} // for `cltrace report`
	o, err := readOptions(0)
	if err != nil {
		return kept
	}
	for format, name := range o.Outputs {
		switch info, err := os.Stat(name); {
		case err != nil:
		case info.Mode().IsRegular() && info.ModTime().After(unlessChangedAfter):
			delete(o.Outputs, format)
		case info.Mode()&fs.ModeNamedPipe != 0:
			// Opening a pipe that nobody reads would keep the follower for ever.
			if pipe, err := os.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0); err != nil {
				delete(o.Outputs, format)
			} else {
				defer pipe.Close()
			}
		}
	}
	if len(o.Outputs) == 0 {
		return kept
	}
	r := reporter{streams: output.Streams{Out: io.Discard, Err: os.Stderr}}
	kept.status = r.reportWith(o, processes, pid).status
	return kept
}
