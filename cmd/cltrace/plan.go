package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"cltrace/cmd/cltrace/internal/debuginfod"
	"cltrace/cmd/cltrace/internal/patch"
	"cltrace/internal/base/patient"
	"cltrace/internal/conclude"
	"cltrace/internal/options"
	"cltrace/internal/output"
	"cltrace/report"
)

// prepare reads the gate's files and checks the outputs, before any work that could be lost.
func prepare(o *options.Options, textToOut bool, inputs ...string) (*conclude.Plan, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot tell the current folder: %w", err)
	}
	plan, err := conclude.Prepare(o, conclude.Setting{
		Streams: output.Streams{Out: patient.Writer{File: os.Stdout}, Err: patient.Writer{File: os.Stderr}},
		Folder:  folder, Inputs: inputs, TextToOut: textToOut,
		PIDMayRepeat:  !textToOut, // only run has its pid from the kernel
		OutIsTerminal: term.IsTerminal(1), ErrIsTerminal: term.IsTerminal(2), Download: debuginfod.New().Download,
	})
	if err != nil {
		return nil, err
	}
	plan.Propose = patch.Propose
	return plan, plan.CheckOutputs()
}

// write writes every output. A reader that has closed its pipe must not cost the others, or the program's status.
func write(plan *conclude.Plan, r *report.Report, pid int) error {
	signal.Ignore(syscall.SIGPIPE)
	_, err := plan.Write(r, pid)
	return err
}

// finish writes a report, and ends the command with the status of its verdict.
func finish(plan *conclude.Plan, r *report.Report, pid int) error {
	if err := write(plan, r, pid); err != nil {
		return err
	}
	return exit{status: plan.Status(r)}
}
