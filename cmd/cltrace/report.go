package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"cltrace/internal/diag"
	"cltrace/internal/options"
	"cltrace/internal/snapshot"
	"cltrace/internal/store"
	"cltrace/internal/trace"
)

func newReport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [flags] [TRACE | DIR | PID]...",
		Short: "Report on the traces of finished, killed or running processes",
		Long: `Give the report and the gate of "run" from traces. A running process is neither
stopped nor signalled.

With no argument, it reads everything below --trace-dir, or else this user's latest
run. Traces in the private folder are removed once they have been reported.`,
		Example: "  cltrace report\n  cltrace report --html live.html 4312\n  cltrace report traces/",
	}
	o := bind(cmd, options.Report)
	cmd.RunE = func(_ *cobra.Command, arguments []string) error { return reportOn(o, arguments) }
	return cmd
}

// find takes an argument as a pid only if no file has that name.
func find(arguments []string, traceDir string) (all store.Found, err error) {
	if len(arguments) == 0 && traceDir != "" {
		arguments = []string{traceDir}
	}
	search := func(where func(root string) (store.Found, error)) (store.Found, error) {
		root, err := store.Root(traceDir)
		if err != nil {
			return store.Found{}, err
		}
		return where(root)
	}
	if len(arguments) == 0 {
		return search(store.Latest)
	}
	for _, argument := range arguments {
		var found store.Found
		_, missing := os.Stat(argument)
		if pid, notNumber := strconv.Atoi(argument); missing != nil && notNumber == nil && pid > 0 {
			found, err = search(func(root string) (store.Found, error) { return store.OfProcess(pid, root) })
		} else if missing != nil {
			err = fmt.Errorf("cannot read traces from %s: %w", argument, errors.Unwrap(missing))
		} else {
			found, err = store.Below(argument)
		}
		if err != nil {
			return all, err
		}
		all.Traces, all.Doubts = append(all.Traces, found.Traces...), append(all.Doubts, found.Doubts...)
	}
	slices.Sort(all.Traces)
	all.Traces = slices.Compact(all.Traces)
	return all, nil
}

func reportOn(o *options.Options, arguments []string) error {
	plan, err := prepare(o, true)
	if err != nil {
		return err
	}
	found, err := find(arguments, o.TraceDir)
	if err != nil {
		return err
	}
	stop := showProgress("reading traces and symbols")
	processes, finished, failures := readTraces(found.Traces, diag.New(os.Stderr, o.LogLevel))
	if len(processes) == 0 && len(failures) > 0 {
		stop()
		return failures[0]
	}
	for _, failure := range failures {
		found.Doubts = append(found.Doubts, failure.Error())
	}
	if len(processes) == 0 && !o.AllowNoOpenCL {
		found.Doubts = append(found.Doubts, "no trace was found: no traced program called OpenCL, or its trace was removed when it was reported (--trace-dir keeps them)")
	}
	judged := plan.Judge(processes, found.Doubts)
	stop()

	pid := os.Getpid()
	if len(processes) > 0 {
		pid = processes[0].PID
	}
	if _, err := plan.Write(judged, pid); err != nil {
		return err
	}
	discardPrivate(finished)
	return exit{status: plan.Status(judged)}
}

func readTraces(folders []string, log *zap.Logger) (processes []*snapshot.Process, finished []string, failures []error) {
	for _, folder := range folders {
		log.Debug("reading", zap.String("trace", folder))
		t, err := trace.Open(folder)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		process := t.Read()
		t.Close()
		if processes = append(processes, process); !process.Running {
			finished = append(finished, folder)
		}
	}
	slices.SortStableFunc(processes, func(a, b *snapshot.Process) int {
		if a.Rank != nil && b.Rank != nil && *a.Rank != *b.Rank {
			return cmp.Compare(*a.Rank, *b.Rank)
		}
		return cmp.Compare(a.Started, b.Started)
	})
	return processes, finished, failures
}

func discardPrivate(traces []string) {
	private, err := store.PrivateRoot()
	if err == nil {
		private, err = filepath.EvalSymlinks(private)
	}
	for _, folder := range traces {
		if run := filepath.Dir(folder); err == nil && filepath.Dir(run) == private && !store.InUse(run) {
			store.Discard(folder)
		}
	}
}
