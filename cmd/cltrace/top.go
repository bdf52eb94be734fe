package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"cltrace/cmd/cltrace/internal/debuginfod"
	"cltrace/cmd/cltrace/internal/top"
	"cltrace/internal/analyze"
	"cltrace/internal/conclude"
	"cltrace/internal/follow"
	"cltrace/internal/options"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/store"
	"cltrace/report"
)

func newTop() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "top [flags] [PID]...",
		Short: "Watch the live objects of running processes",
		Long: `Show the live objects of each cause, while the processes run. With no PID
it shows all of this user's traced processes. With no terminal it prints plain lines.`,
	}
	o := bind(cmd, options.Top)
	cmd.RunE = func(cmd *cobra.Command, arguments []string) error {
		resolver := symbols.New(o.DebugDirs).WithDownloads(debuginfod.New().Download)
		live := &liveTraces{open: map[string]*follow.Trace{}, resolver: resolver, discover: store.Running}
		live.steps.Listing = o.Listing
		where := ""
		if o.TraceDir != "" {
			live.discover = func() []string { return store.RunningBelow(o.TraceDir) }
			where = " with a trace in " + o.TraceDir
		}
		if len(arguments) > 0 {
			found, err := store.Find(arguments, o.TraceDir)
			if err != nil {
				return err
			}
			live.discover = func() []string { return found.Traces }
		}
		if len(live.discover()) == 0 {
			return fmt.Errorf("no traced process is running%s; start one with `cltrace run` or LD_PRELOAD. "+
				"It shows once it has called OpenCL", where)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		config := top.Config{Out: os.Stdout, Interval: o.Interval, Iterations: o.Iterations, Sort: o.Sort}
		return top.Run(ctx, live.report, config)
	}
	return cmd
}

// liveTraces keeps traces open, so that each refresh reads only what is new.
type liveTraces struct {
	discover func() []string
	open     map[string]*follow.Trace
	order    []*follow.Trace
	resolver *symbols.Resolver
	steps    conclude.Steps
}

func (l *liveTraces) report() (*report.Report, error) {
	for _, folder := range l.discover() {
		if l.open[folder] != nil {
			continue
		}
		t, err := follow.Open(folder)
		if err != nil && len(l.order) == 0 {
			return nil, err
		}
		if err == nil {
			l.open[folder], l.order = t, append(l.order, t)
		}
	}
	var processes []*snapshot.Process
	for _, t := range l.order {
		// The trace of a process that has ended is soon removed. The screen keeps its last figures.
		if process := t.Read(); process.Running || process.Incomplete == "" {
			processes = append(processes, process)
		}
	}
	return l.steps.Run(analyze.Snapshots(processes, l.resolver)), nil
}
