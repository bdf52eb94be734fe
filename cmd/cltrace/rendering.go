package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"cltrace/internal/options"
	"cltrace/internal/trace/store"
	"cltrace/report"
)

// isReportFile tells a JSON report, which may come through a pipe, from the names of traces and processes.
func isReportFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir() && !store.IsInTrace(name)
}

// render writes a JSON report in other formats. It keeps the report's verdict unless it is given a gate of its own.
func render(o *options.Options, arguments []string) error {
	file := arguments[slices.IndexFunc(arguments, isReportFile)]
	stored, err := report.Load(file)
	if err != nil {
		return fmt.Errorf("%w. It is also not a cltrace trace, which is a folder", err)
	}
	if len(arguments) > 1 {
		return errors.New("a JSON report cannot be merged with traces or other reports: give " + file + " alone")
	}
	plan, err := prepare(o, true, file)
	if err != nil {
		return err
	}
	if plan.HasGate() {
		plan.JudgeAgain(stored)
	} else {
		plan.Relist(stored)
	}
	return finish(plan, stored, firstPID(stored))
}
