// Package stale keeps an earlier run's report from standing for a run that fails to start, or is killed.
package stale

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"cltrace/internal/conclude"
	"cltrace/internal/options"
	"cltrace/internal/output"
)

// Replace writes a report with no verdict over each output that is a report from before a given time. It works for
// options that could not all be read, so it is given the arguments too, and spares a file that is named twice.
func Replace(o *options.Options, arguments []string, before time.Time) {
	interim := options.New()
	for format, name := range o.Outputs {
		info, err := os.Stat(name)
		_, isDescriptor := output.Descriptor(name)
		if err == nil && !isDescriptor && info.Mode().IsRegular() && info.ModTime().Before(before) && IsReport(format) &&
			mentions(info, arguments) <= 1 && isOurs(name, format) {
			interim.Outputs[format] = name
		}
	}
	if len(interim.Outputs) == 0 {
		return
	}
	folder, _ := os.Getwd() // the names have been found from it
	setting := conclude.Setting{Streams: output.Streams{Out: io.Discard, Err: io.Discard}, Folder: folder}
	if plan, err := conclude.Prepare(interim, setting); err == nil {
		judged := plan.Judge(nil, []string{"the run that was to write this report has not finished"})
		_, _ = plan.Write(judged, 0) // the real report will meet the same fault, and tell of it
	}
}

// IsReport is false for the formats that later runs read, which users keep and edit.
func IsReport(format string) bool { return !strings.HasPrefix(format, "gen-") }

// mentions counts the arguments and the variables of ours that name a file.
func mentions(file os.FileInfo, arguments []string) (count int) {
	names := slices.Clone(arguments)
	for i, argument := range arguments {
		if _, value, found := strings.Cut(argument, "="); found && strings.HasPrefix(argument, "--") {
			names[i] = value
		}
	}
	for _, entry := range os.Environ() {
		if _, value, _ := strings.Cut(entry, "="); strings.HasPrefix(entry, options.Prefix) {
			names = append(names, strings.Split(value, ":")...)
		}
	}
	for _, name := range names {
		if other, err := os.Stat(name); err == nil && os.SameFile(file, other) {
			count++
		}
	}
	return count
}

// isOurs guards against a slip such as `cltrace run --json ./app`.
func isOurs(name, format string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1024)) // what was read is enough to tell
	if _, err := gzip.NewReader(bytes.NewReader(start)); err == nil {
		return format == "pprof"
	}
	if format == "json" {
		return bytes.Contains(start, []byte(`"schema"`)) && bytes.Contains(start, []byte(`"verdict"`))
	}
	return bytes.Contains(start, []byte("cltrace")) && !bytes.HasPrefix(start, []byte("#")) // a script may name it too
}
