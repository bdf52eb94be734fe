package main

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"cltrace/internal/follow"
	"cltrace/internal/follow/daemon"
	"cltrace/internal/options"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/store"
	"cltrace/report"
)

func newReport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [flags] [TRACE | DIR | PID]... | REPORT.json",
		Short: "Report on the traces of finished, killed or running processes",
		Long: `Give the report and the gate of "run" from traces. A running process gets no
signal, and is stopped for a moment only if it was started with --scan.

With no argument, it reads everything below --trace-dir, or else this user's latest
run. Traces in the private folder are removed once they have been reported.

Given a JSON report, it writes that in the other formats. The verdict stays as it was,
unless options of the gate are given.`,
		Example: "  cltrace report\n  cltrace report --html live.html 4312\n  cltrace report traces/\n" +
			"  cltrace report --html leaks.html leaks.json",
	}
	o := bind(cmd, options.Report)
	cmd.RunE = func(_ *cobra.Command, arguments []string) error { return reportOn(o, arguments) }
	return cmd
}

func reportOn(o *options.Options, arguments []string) error {
	if slices.ContainsFunc(arguments, isReportFile) {
		return render(o, arguments)
	}
	plan, err := prepare(o, true)
	if err != nil {
		return err
	}
	found, err := store.Find(arguments, o.TraceDir)
	if err != nil {
		return err
	}
	stop := showProgress("reading traces and symbols")
	read := readTraces(slices.Concat(found.Earlier, found.Traces), newLogger(o))
	processes, doubts := read.processes, found.Doubts(o.AllowNoOpenCL)
	if len(processes) == 0 && len(read.failures) > 0 {
		stop()
		store.DiscardUnreadable(read.unreadable)
		return errors.Join(read.failures...)
	}
	for _, failure := range read.failures {
		doubts = append(doubts, failure.Error())
	}
	if len(processes)+len(doubts) == 0 && !o.AllowNoOpenCL {
		doubts = append(doubts,
			"no trace was found: no traced program called OpenCL, "+
				"or its trace was removed when it was reported (--trace-dir keeps them)")
	}
	judged := plan.Judge(processes, doubts)
	stop()

	if err := write(plan, judged, firstPID(judged)); err != nil {
		return err
	}
	store.DiscardUnreadable(read.unreadable)
	found.DiscardReported(read.finished)
	return exit{status: plan.Status(judged)}
}

// firstPID is what %p stands for in the names of the outputs.
func firstPID(r *report.Report) int {
	if len(r.Processes) == 0 {
		return os.Getpid()
	}
	return r.Processes[0].PID
}

// reading is what came of reading traces.
type reading struct {
	processes            []*snapshot.Process
	finished, unreadable []string // traces
	failures             []error  // one for each unreadable trace
}

func readTraces(folders []string, log *zap.Logger) (r reading) {
	all := daemon.Processes{}
	for _, folder := range folders {
		log.Debug("reading", zap.String("trace", folder))
		t, err := follow.Open(folder)
		if err != nil {
			r.unreadable, r.failures = append(r.unreadable, folder), append(r.failures, err)
			continue
		}
		t.FindHolders()
		all[folder] = t.Read()
		t.Close()
		r.processes = append(r.processes, all[folder])
	}
	all.HandOver()
	r.finished = all.Finished()
	slices.SortStableFunc(r.processes, func(a, b *snapshot.Process) int {
		if a.Rank != nil && b.Rank != nil && *a.Rank != *b.Rank {
			return cmp.Compare(*a.Rank, *b.Rank)
		}
		return cmp.Compare(a.Started, b.Started)
	})
	return r
}
