package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"cltrace/cmd/cltrace/internal/top"
	"cltrace/internal/options"
	"cltrace/report"
)

// endedShown is how many processes top still shows after they have ended. Each costs a descriptor, memory and time.
const endedShown = 32

func newTop() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "top [flags] [PID]...",
		Short: "Watch the live objects of running processes",
		Long: `Show the live objects of each cause, while the processes run. With no PID
it shows all of this user's traced processes. With no terminal it prints plain lines.`,
	}
	o := bind(cmd, options.Top)
	cmd.RunE = func(cmd *cobra.Command, arguments []string) error {
		live, err := newLiveTraces(o, arguments)
		if err != nil {
			return err
		}
		if err := live.openNew(); len(live.open) == 0 {
			where := ""
			if o.TraceDir != "" {
				where = " with a trace in " + o.TraceDir
			}
			return cmp.Or(err, fmt.Errorf("no traced process is running%s; start one with `cltrace run` or LD_PRELOAD. "+
				"It shows once it has called OpenCL", where))
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		config := top.Config{Out: os.Stdout, Interval: o.Interval, Iterations: o.Iterations, Sort: o.Sort}
		return top.Run(ctx, func() *report.Report {
			_ = live.openNew() // a process may end, and its trace go, at any moment
			// Afterwards, so that all of a fleet that ends at once is in the last report.
			defer live.forgetEnded(endedShown)
			return live.report()
		}, config)
	}
	return cmd
}
