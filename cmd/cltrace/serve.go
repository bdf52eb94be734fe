package main

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"cltrace/cmd/cltrace/internal/serve"
	"cltrace/internal/options"
	"cltrace/report"
)

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [flags] [PID]...",
		Short: "Show running processes to Prometheus, to pprof and in a browser",
		Long: `Answer HTTP requests about running processes: /metrics, /debug/pprof/heap, and the
web page at /. With no PID it shows all of this user's traced processes, also those
that start later. It only reads their traces.`,
	}
	o := bind(cmd, options.Serve)
	cmd.RunE = func(cmd *cobra.Command, arguments []string) error {
		live, err := newLiveTraces(o, arguments)
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", o.Listen)
		if err != nil {
			return fmt.Errorf("cannot use --listen %s: %w", o.Listen, err)
		}
		fmt.Fprintf(os.Stderr, "cltrace: serving http://%s/\n", listener.Addr())
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
		defer stop()
		return serve.Run(ctx, listener, func() *report.Report {
			_ = live.openNew() // a process may end, and its trace go, at any moment
			live.forgetEnded(0)
			return live.report()
		})
	}
	return cmd
}
