package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"cltrace/cmd/cltrace/internal/locate"
	"cltrace/cmd/cltrace/internal/runner"
	"cltrace/internal/base/plain"
	"cltrace/internal/base/secret"
	"cltrace/internal/conclude"
	"cltrace/internal/follow/queries"
	"cltrace/internal/options"
	"cltrace/internal/trace/store"
)

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a program and report what it and its descendants leak",
		Long: `Run a program and all its descendants, print one report, and exit as a gate.

The status is the program's own if it fails. Otherwise it is 0 if the gate passed,
23 if it failed, and 24 if there is no verdict. 125 means that cltrace failed or
was misused, 126 that the command cannot be run, and 127 that it was not found.`,
		Example: "  cltrace run -- ./app\n  cltrace run --baseline leaks.json --sarif leaks.sarif -- ctest",
	}
	cmd.Flags().SetInterspersed(false)
	o := bind(cmd, options.Run)
	cmd.RunE = func(_ *cobra.Command, command []string) error {
		if len(command) == 0 {
			return errors.New("no command to run; try `cltrace run -- ./app`")
		}
		return run(o, command)
	}
	return cmd
}

func run(o *options.Options, command []string) error {
	plan, err := prepare(o, false)
	if err != nil {
		return err
	}
	library, err := locate.Library(o.Library)
	if err == nil {
		library, err = locate.Preloadable(library)
	}
	if err != nil {
		return err
	}
	folder, err := store.NewRun(o.TraceDir)
	if err != nil {
		return err
	}
	if slices.Contains(o.FailOn, "lost") {
		o.Switches["CLTRACE_SCAN"] = "1"
	}
	log := newLogger(o)
	result, err := runner.Run(runner.Config{
		Command: command, Library: library, Switches: o.Switches, Run: folder, Keep: o.TraceDir != "",
		Handlers: queries.Handlers(o, plan.Listing.Folder), Log: log,
	})
	if failure, is := errors.AsType[*runner.StartError](err); is {
		folder.Remove()
		if failure.NotFound() {
			return exit{conclude.StatusNotFound, err}
		}
		return exit{conclude.StatusCannotRun, err}
	}

	doubts := lastingDoubts(result)
	if !result.SawOpenCL && !o.AllowNoOpenCL {
		text := fmt.Sprintf("no OpenCL call was seen: %s. If that is expected, give --allow-no-opencl",
			runner.WhyUnseen(result.Path, library))
		result.Doubts = append(result.Doubts, text)
		later := fmt.Sprintf("in the run of %s (pid %d), %s", plain.Command(secret.Hide(command)), result.PID, text)
		doubts = append(doubts, store.Doubt{Text: later, NoOpenCL: true})
	}
	if err := folder.Finish(doubts); err != nil {
		log.Warn("cannot store why the run has no verdict", zap.Error(err))
	}
	stop := showProgress("reading symbols")
	plan.CommandStatus = result.Status
	processes := result.Processes
	result.Processes = nil // a large report needs their memory
	judged := plan.Judge(processes, result.Doubts)
	stop()
	status := plan.Status(judged)
	if err = write(plan, judged, result.PID); err != nil {
		status = conclude.StatusMisuse
		err = fmt.Errorf("%w; the traces are kept for `cltrace report %s`", err, folder.Folder)
	} else {
		tidy(folder, result, o.TraceDir != "")
	}
	if result.Status != 0 {
		status = result.Status
	}
	return exit{status, err}
}

// lastingDoubts are those that a later report could not tell from the traces.
func lastingDoubts(result *runner.Result) []store.Doubt {
	var doubts []store.Doubt
	for _, text := range result.Doubts {
		doubts = append(doubts, store.Doubt{Text: text})
	}
	for _, p := range result.Untraced {
		text := fmt.Sprintf("%s (pid %d) outlived its run and has left no trace", plain.Command(p.Command), p.PID)
		doubts = append(doubts, store.Doubt{Text: text, Straggler: p.PID})
	}
	return doubts
}

// tidy leaves the folder to descendants that are still running, so that they can be reported later.
func tidy(folder *store.Run, result *runner.Result, keep bool) {
	switch {
	case !result.Outlived && (!keep || !result.SawOpenCL && len(result.Doubts) == 0):
		folder.Remove()
	case !keep:
		for _, trace := range result.Finished {
			store.Discard(trace)
		}
	}
}
