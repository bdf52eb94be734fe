package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"cltrace/internal/options"
	"cltrace/report"
)

func newDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [flags] OLD NEW.json",
		Short: "Show what is new, grown, shrunk and fixed between two reports",
		Long: `Judge a report that --json wrote, with OLD as its baseline. OLD is another such
report, or a file that --gen-baseline wrote.

The status is 23 if something is new or has grown, 24 if the new report has no
verdict, and otherwise 0. The live objects of a running process are compared too,
but fail only if --fail-on names live.`,
	}
	o := bind(cmd, options.Diff)
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		if len(files) != 2 {
			return errors.New("diff takes two reports: `cltrace diff OLD NEW.json`")
		}
		o.Baseline = files[0]
		plan, err := prepare(o, true, files...)
		if err != nil {
			return err
		}
		current, err := report.Load(files[1])
		if err != nil {
			return err
		}
		plan.Baseline.SameWork = true
		plan.Propose = nil // diff has no --patch to mention
		// What piles up between two reports of a running process is live, and is what the user asks about.
		plan.Policy.ComparesLive = slices.ContainsFunc(current.Processes, func(p report.Process) bool {
			return p.End == report.Running
		})
		plan.JudgeAgain(current)
		return finish(plan, current, os.Getpid())
	}
	return cmd
}
