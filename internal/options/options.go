// Package options is the one table of cltrace's options. Flags, CLTRACE_* variables
// and the manual all follow from it.
package options

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap/zapcore"

	"cltrace/internal/base/builtin"
	"cltrace/internal/formats"
	"cltrace/report"
)

// Options is the value of every option.
type Options struct {
	Outputs      map[string]string // file names, by the option that gave them
	TraceDir     string
	ExitCode     *int
	FailOn       []string
	Suppressions []string
	Baseline     string
	DebugDirs    []string
	Library      string
	Color        string
	LogLevel     zapcore.Level
	Interval     time.Duration
	Iterations   int
	Listen       string

	MaxLeakedObjects, MaxLeakedBytes, MaxPeakBytes *uint64

	MinLaunches   uint64
	AllowNoOpenCL bool

	Listing report.Listing
	Sort    string // of top; empty for the default
}

// Scope is a set of the commands that take an option.
type Scope uint8

// The commands. Bare LD_PRELOAD takes the variables of Run.
const (
	Run Scope = 1 << iota
	Report
	Diff
	Top
	Serve
	Doctor
)

// Option is a row of the table.
type Option struct {
	Name  string
	Value string // what its argument is; empty for a switch
	Scope Scope
	Help  string
	// List is set if the flag may be repeated. The variable then takes a list with colons.
	List bool
	// Traced is set if the library needs the option while the program runs.
	Traced bool
	set    func(*Options, string) error
}

const (
	gating   = Run | Report
	writing  = gating | Diff
	watching = Top | Serve
)

// Table has every option.
var Table = slices.Concat(outputs(), listingOptions, []Option{
	{Name: "trace-dir", Value: "DIR", Scope: gating | watching | Doctor,
		Help: "Keep traces here, in a folder per run, and look for them here. " +
			"Otherwise they go in a private folder until they are reported",
		set: func(o *Options, v string) error { o.TraceDir = v; return nil }},
	{Name: "exit-code", Value: "N", Scope: writing,
		Help: "The status for a failed gate (default 23). Under bare LD_PRELOAD the status changes only if this is set",
		set:  setExitCode},
	{Name: "fail-on", Value: "LIST", Scope: writing,
		Help: "What fails the gate, of leak, lost, error, growth and live; or none (default leak,error). " +
			"lost implies --scan", set: setFailOn},
	{Name: "suppressions", Value: "FILE", Scope: writing, List: true,
		Help: "Hide what these rules match. " + builtin.OpenCV + " names the rules for OpenCV's singletons",
		set:  func(o *Options, v string) error { o.Suppressions = append(o.Suppressions, v); return nil }},
	{Name: "baseline", Value: "FILE", Scope: gating,
		Help: "Fail only on findings that are new or have grown since this file of --gen-baseline or --json",
		set:  func(o *Options, v string) error { o.Baseline = v; return nil }},
	budget("max-leaked-objects", "N", "Allow this many leaked objects", parseCount, func(o *Options) **uint64 {
		return &o.MaxLeakedObjects
	}),
	budget("max-leaked-bytes", "SIZE", "Allow leaks to keep this much alive, such as 64MiB, 1.5G or 1000", parseSize,
		func(o *Options) **uint64 { return &o.MaxLeakedBytes }),
	budget("max-peak-bytes", "SIZE", "Fail if a process's live objects ever pass this size", parseSize,
		func(o *Options) **uint64 { return &o.MaxPeakBytes }),
	{Name: "min-launches", Value: "N", Scope: gating,
		Help: "Give no verdict (status 24) if fewer kernels ran, as when a program falls back to the CPU",
		set:  func(o *Options, v string) (err error) { o.MinLaunches, err = parseCount(v); return err }},
	{Name: "allow-no-opencl", Scope: gating, Help: "Pass when no OpenCL object was made",
		set: func(o *Options, v string) (err error) { o.AllowNoOpenCL, err = parseSwitch(v); return err }},
	traced("scan", "At a normal exit, search the program's memory to tell lost objects from those that it still keeps"),
	traced("ask-driver",
		"Add the driver's reference counts and event statuses at a normal exit, and binary sizes at each build"),
	traced("release-leaks", "At a normal exit, release what leaked, so that the driver and profilers get their "+
		"teardown. It is still reported"),
	traced("stop-on-error",
		"Raise SIGTRAP in a call that misuses a handle, before the driver sees it, so that a debugger stops there"),
	traced("keep-source", "Record the whole source of each OpenCL program"),
	traced("no-script-frames", "Leave Python and Java frames out of stacks"),
	{Name: "debug-dir", Value: "DIR", Scope: gating | watching, List: true,
		Help: "Look anywhere below here for binaries and their debug files, by build id",
		set:  func(o *Options, v string) error { o.DebugDirs = append(o.DebugDirs, v); return nil }},
	{Name: "library", Value: "FILE", Scope: Run | Doctor,
		Help: "The libcltrace.so to use, instead of the one installed with the CLI",
		set:  func(o *Options, v string) error { o.Library = v; return nil }},
	{Name: "color", Value: "WHEN", Scope: writing,
		Help: "Colour the text: auto, always or never. Auto means on a terminal, unless NO_COLOR is set",
		set: func(o *Options, v string) (err error) {
			o.Color, err = oneOf(v, "auto", "always", "never")
			return err
		}},
	{Name: "listen", Value: "ADDRESS", Scope: Serve, Help: "The host and port to listen on (default " + loopback + ")",
		set: func(o *Options, v string) error { o.Listen = v; return nil }},
	{Name: "interval", Value: "SECONDS", Scope: Top, Help: "The time between refreshes (default 1)", set: setInterval},
	{Name: "iterations", Value: "N", Scope: Top, Help: "Stop after this many refreshes", set: setIterations},
	{
		Name: "log-level", Value: "LEVEL", Scope: gating,
		Help: "Show cltrace's own diagnostics: debug, info, warn or error (the default)", set: setLogLevel,
	},
})

const loopback = "127.0.0.1:9464"

// New returns the defaults.
func New() *Options {
	return &Options{
		Outputs: map[string]string{}, Color: "auto", Interval: time.Second, LogLevel: zapcore.ErrorLevel, Listen: loopback,
	}
}

// Variable returns the option's name in the environment.
func (option Option) Variable() string {
	return Prefix + strings.ToUpper(strings.ReplaceAll(option.Name, "-", "_"))
}

// Set gives the option a value.
func (option Option) Set(o *Options, value string) error {
	if value == "" {
		return errors.New("it must not be empty")
	}
	return option.set(o, value)
}

// outputs has an option for each format.
func outputs() []Option {
	var rows []Option
	for _, format := range formats.Table {
		row := Option{Name: format.Name, Value: "FILE", Scope: writing, Help: format.Help}
		row.set = func(o *Options, v string) error { o.Outputs[format.Name] = v; return nil }
		if format.NeedsRun {
			row.Scope = gating
		}
		rows = append(rows, row)
	}
	return rows
}

func budget(name, value, help string, parse func(string) (uint64, error), field func(*Options) **uint64) Option {
	return Option{Name: name, Value: value, Scope: writing, Help: help, set: func(o *Options, v string) error {
		limit, err := parse(v)
		*field(o) = &limit
		return err
	}}
}

// traced is a switch that the library reads from its variable. Here it is only checked.
func traced(name, help string) Option {
	return Option{Name: name, Scope: Run, Help: help, Traced: true, set: func(_ *Options, v string) error {
		_, err := parseSwitch(v)
		return err
	}}
}

// OnSpellings are the values that turn a switch on, in any case.
var OnSpellings = []string{"1", "true", "yes", "on"}

func parseSwitch(value string) (bool, error) {
	switch word := strings.ToLower(value); {
	case slices.Contains(OnSpellings, word):
		return true, nil
	case slices.Contains([]string{"0", "false", "no", "off"}, word):
		return false, nil
	}
	return false, errors.New("use 1 or 0")
}

func oneOf(value string, choices ...string) (string, error) {
	if word := strings.ToLower(strings.TrimSpace(value)); slices.Contains(choices, word) {
		return word, nil
	}
	return "", fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
}

func parseCount(value string) (uint64, error) {
	count, err := strconv.ParseUint(strings.TrimSpace(value), 10, 64)
	if err != nil {
		return 0, errors.New("use a whole number, 0 or more")
	}
	return count, nil
}

func setExitCode(o *Options, value string) error {
	code, err := strconv.ParseUint(strings.TrimSpace(value), 10, 8)
	if err != nil {
		return errors.New("use a number from 0 to 255")
	}
	o.ExitCode = new(int(code))
	return nil
}

func setFailOn(o *Options, value string) error {
	o.FailOn = []string{}
	if strings.EqualFold(value, "none") {
		return nil
	}
	for item := range strings.SplitSeq(value, ",") {
		class, err := oneOf(item, "leak", "error", "growth", "lost", "live")
		if err != nil {
			return err
		}
		o.FailOn = append(o.FailOn, class)
	}
	return nil
}

func setLogLevel(o *Options, value string) error {
	level, err := oneOf(value, "debug", "info", "warn", "error")
	if err != nil {
		return err
	}
	return o.LogLevel.Set(level)
}

func setInterval(o *Options, value string) error {
	interval, err := time.ParseDuration(value)
	if err != nil {
		interval, err = time.ParseDuration(value + "s")
	}
	o.Interval = interval
	if err != nil || interval < 10*time.Millisecond {
		return errors.New("use a number of seconds, 0.01 or more")
	}
	return nil
}

func setIterations(o *Options, value string) error {
	count, err := parseCount(value)
	o.Iterations = int(min(count, 1<<31))
	return err
}
