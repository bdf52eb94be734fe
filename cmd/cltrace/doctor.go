package main

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"cltrace/cmd/cltrace/internal/doctor"
	"cltrace/cmd/cltrace/internal/probe"
	"cltrace/internal/options"
)

func newDoctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [flags]",
		Short: "Check that tracing works here, and say what to do if it does not",
		Long: `Show the library, the trace folder, the OpenCL loader, its platforms and their
devices. Then leak a buffer on each platform, and confirm that it is caught.

Each failure comes with its remedy, and makes the status 1. A driver that gives
no answer for 30 seconds counts as hung.`,
		Args: cobra.NoArgs,
	}
	o := bind(cmd, options.Doctor)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		self, err := os.Executable()
		if err != nil {
			return fmt.Errorf("cannot find where cltrace is installed: %w", err)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		config := doctor.Config{
			CLI: self, Library: o.Library, TraceDir: o.TraceDir, Environment: os.Environ(), Patience: 30 * time.Second,
		}
		if !doctor.Examine(ctx, config, os.Stdout) {
			return exit{status: 1}
		}
		return nil
	}
	return cmd
}

// newProbe is the OpenCL program that the doctor runs.
func newProbe() *cobra.Command {
	return &cobra.Command{
		Use:    "probe [PLATFORM]",
		Short:  "List the OpenCL platforms, or leak a buffer on one",
		Hidden: true,
		Args:   cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			if len(arguments) == 0 {
				return probe.Survey()
			}
			platform, err := strconv.Atoi(arguments[0])
			if err != nil {
				return fmt.Errorf("%q is not a platform's number", arguments[0])
			}
			return probe.Plant(platform)
		},
	}
}
