// Package options is the one table of cltrace's options. Flags, CLTRACE_* variables
// and the manual all follow from it.
package options

import (
	"errors"
	"strings"
	"time"

	"go.uber.org/zap/zapcore"

	"cltrace/internal/base/builtin"
	"cltrace/internal/formats"
	"cltrace/internal/gate"
	"cltrace/report"
)

// Options is the value of every option.
type Options struct {
	Outputs map[string]string // file names, by the option that gave them
	Listing report.Listing
	Color   string

	gate.Policy
	Suppressions  []string
	Baseline      string
	AllowNoOpenCL bool
	ExitCode      *int

	TraceDir  string
	DebugDirs []string
	Library   string
	// Switches are those that only the library reads, by the names of their variables.
	Switches map[string]string
	LogLevel zapcore.Level

	Sort       string
	Interval   time.Duration
	Iterations uint64
	Listen     string
}

const loopback = "127.0.0.1:9464"

// New returns the defaults.
func New() *Options {
	return &Options{
		Outputs: map[string]string{}, Switches: map[string]string{}, Color: "auto", LogLevel: zapcore.ErrorLevel,
		Sort: "worst", Interval: time.Second, Listen: loopback,
	}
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

	gating   = Run | Report
	writing  = gating | Diff
	watching = Top | Serve
)

// Option is a row of the table.
type Option struct {
	Name  string
	Value string // what its argument is; empty for a switch
	Scope Scope
	Help  string
	// List is set if the flag may be repeated. The variable then takes a list with colons.
	List bool
	set  setter
}

// Variable returns the option's name in the environment.
func (option Option) Variable() string {
	return Prefix + strings.ToUpper(strings.ReplaceAll(option.Name, "-", "_"))
}

// Set gives the option a value, in the Options whose table it is from.
func (option Option) Set(value string) error {
	if value == "" {
		return errors.New("it must not be empty")
	}
	return option.set(value)
}

// Table has every option.
func (o *Options) Table() []Option {
	return append(o.outputs(), []Option{
		{Name: "group-by", Value: "WHAT", Scope: writing | watching, set: into(&o.Listing.ByStack, parseIsByStack),
			Help: "What is listed, and what a baseline compares: cause (the default) or stack"},
		{Name: "own-code", Value: "PATTERN", Scope: writing | watching, List: true, set: adding(&o.Listing.OwnCode),
			Help: "Take the functions, source files and binaries that match for your own code, " +
				"in which findings are placed"},
		{Name: "library-code", Value: "PATTERN", Scope: writing | watching, List: true,
			set:  adding(&o.Listing.LibraryCode),
			Help: "Take those that match for a library, so that findings are placed in its callers"},
		{Name: "frames", Value: "N", Scope: writing, set: into(&o.Listing.Frames, parseFrames),
			Help: "Show this many frames of each stack in the text, your own first; or all, which folds nothing"},
		{Name: "sort", Value: "COLUMN", Scope: Top, set: choice(&o.Sort, "worst", "bytes", "count", "rate"),
			Help: "Order the rows by worst (the default: growing first, then by real cost), bytes, count or rate"},
		{Name: "trace-dir", Value: "DIR", Scope: gating | watching | Doctor, set: text(&o.TraceDir),
			Help: "Keep traces here, in a folder per run, and look for them here. " +
				"Otherwise they go in a private folder until they are reported"},
		{Name: "exit-code", Value: "N", Scope: writing, set: optional(&o.ExitCode, parseExitCode),
			Help: "The status for a failed gate (default 23). " +
				"Under bare LD_PRELOAD the status changes only if this is set"},
		{Name: "fail-on", Value: "LIST", Scope: writing, set: into(&o.FailOn, parseFailOn),
			Help: "What fails the gate, of leak, lost, error, growth and live; or none (default leak,error). " +
				"lost implies --scan"},
		{Name: "suppressions", Value: "FILE", Scope: writing, List: true, set: adding(&o.Suppressions),
			Help: "Hide what these rules match. " + builtin.OpenCV + " names the rules for OpenCV's singletons"},
		{Name: "baseline", Value: "FILE", Scope: gating, set: text(&o.Baseline),
			Help: "Fail only on findings that are new or have grown since this file of --gen-baseline or --json"},
		{Name: "max-leaked-objects", Value: "N", Scope: writing, set: optional(&o.MaxLeakedObjects, parseCount),
			Help: "Allow this many leaked objects"},
		{Name: "max-leaked-bytes", Value: "SIZE", Scope: writing, set: optional(&o.MaxLeakedBytes, parseSize),
			Help: "Allow leaks to keep this much alive, such as 64MiB, 1.5G or 1000"},
		{Name: "max-peak-bytes", Value: "SIZE", Scope: writing, set: optional(&o.MaxPeakBytes, parseSize),
			Help: "Fail if a process's live objects ever pass this size"},
		{Name: "min-launches", Value: "N", Scope: gating, set: into(&o.MinLaunches, parseCount),
			Help: "Give no verdict (status 24) if fewer kernels ran, as when a program falls back to the CPU"},
		{Name: "allow-no-opencl", Scope: gating, set: into(&o.AllowNoOpenCL, parseSwitch),
			Help: "Pass when no OpenCL object was made"},
		o.librarySwitch("scan",
			"At a normal exit, search the program's memory to tell lost objects from those that it still keeps"),
		o.librarySwitch("ask-driver",
			"Add the driver's reference counts and event statuses at a normal exit, and binary sizes at each build"),
		o.librarySwitch("release-leaks", "At a normal exit, release what leaked, so that the driver and profilers "+
			"get their teardown. It is still reported"),
		o.librarySwitch("stop-on-error",
			"Raise SIGTRAP in a call that misuses a handle, before the driver sees it, so that a debugger stops there"),
		o.librarySwitch("keep-source", "Record the whole source of each OpenCL program"),
		o.librarySwitch("no-script-frames", "Leave Python and Java frames out of stacks"),
		{Name: "debug-dir", Value: "DIR", Scope: gating | watching, List: true, set: adding(&o.DebugDirs),
			Help: "Look anywhere below here for binaries and their debug files, by build id"},
		{Name: "library", Value: "FILE", Scope: Run | Doctor, set: text(&o.Library),
			Help: "The libcltrace.so to use, instead of the one installed with the CLI"},
		{Name: "color", Value: "WHEN", Scope: writing, set: choice(&o.Color, "auto", "always", "never"),
			Help: "Colour the text: auto, always or never. Auto means on a terminal, unless NO_COLOR is set"},
		{Name: "listen", Value: "ADDRESS", Scope: Serve, set: text(&o.Listen),
			Help: "The host and port to listen on (default " + loopback + ")"},
		{Name: "interval", Value: "SECONDS", Scope: Top, set: into(&o.Interval, parseInterval),
			Help: "The time between refreshes (default 1)"},
		{Name: "iterations", Value: "N", Scope: Top, set: into(&o.Iterations, parseCount),
			Help: "Stop after this many refreshes"},
		{Name: "log-level", Value: "LEVEL", Scope: gating, set: into(&o.LogLevel, parseLogLevel),
			Help: "Show cltrace's own diagnostics: debug, info, warn or error (the default)"},
	}...)
}

// outputs has an option for each format.
func (o *Options) outputs() (rows []Option) {
	for _, format := range formats.Table {
		row := Option{Name: format.Name, Value: "FILE", Scope: writing, Help: format.Help}
		row.set = func(file string) error { o.Outputs[format.Name] = file; return nil }
		if format.NeedsRun {
			row.Scope = gating
		}
		rows = append(rows, row)
	}
	return rows
}

func (o *Options) librarySwitch(name, help string) Option {
	row := Option{Name: name, Scope: Run, Help: help}
	row.set = func(value string) error {
		o.Switches[row.Variable()] = value
		_, err := parseSwitch(value)
		return err
	}
	return row
}
