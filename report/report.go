// Package report turns the tables of traced processes into findings, and writes
// them in each output format. A Report is the JSON document of docs/formats.md;
// every format is a function from one to an io.Writer. The package knows nothing
// of running processes or of flags.
package report

import "slices"

// Schema is the version of the JSON document.
const Schema = 1

// The verdicts.
const (
	Clean    = "clean"
	Findings = "findings"
	Unknown  = "unknown"
)

// The types of error.
const (
	OverRelease        = "over-release"
	RetainAfterRelease = "retain-after-release"
	StrandedUserEvent  = "stranded-user-event"
)

// How a finding compares with a baseline.
const (
	New    = "new"
	Grown  = "grown"
	Same   = "same"
	Shrunk = "shrunk"
)

// How a process ended.
const (
	Exited  = "exited"  // through exit or a return from main
	Killed  = "killed"  // by a signal
	Abrupt  = "abrupt"  // with no exit handlers: _exit, exec, or a signal that nobody saw
	Running = "running" // it has not ended
)

// Report is everything found in one run. Its strings are the user's own text,
// unescaped: each format makes them safe for itself.
type Report struct {
	Schema  int    `json:"schema"`
	Version string `json:"version"` // of cltrace
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"` // why the gate passed or failed, in a line
	// Doubts are the reasons why this run cannot be called clean.
	Doubts    []string  `json:"doubts"`
	Processes []Process `json:"processes"`
	Leaks     []Leak    `json:"leaks"` // worst first
	Held      []Held    `json:"held"`
	Errors    []Error   `json:"errors"`
	Growth    []Growth  `json:"growth"`
	// Unconfirmed objects were live when sight of their process was lost. They
	// may have been released since, so they never fail the gate.
	Unconfirmed []Leak        `json:"unconfirmed"`
	Suppressed  []Suppression `json:"suppressed"`   // the rules that hid something
	UnusedRules []Suppression `json:"unused_rules"` // the rules that hid nothing
	Fixed       []Fixed       `json:"fixed"`        // in the baseline and no longer found
	Notes       []Note        `json:"notes"`
	// Sites has every site of every process, leaking or not, for profiles and live views.
	Sites []Site `json:"-"`
}

// Frame is one function of a stack. Stacks run from the innermost frame outwards.
type Frame struct {
	Function string `json:"function"` // empty when unknown
	File     string `json:"file"`     // empty when unknown
	Line     int    `json:"line"`     // 0 when unknown
	Module   string `json:"module"`   // the binary's path; empty for Python and Java
	Offset   uint64 `json:"offset,omitempty"`
	Language string `json:"language,omitempty"` // "python" or "java"; empty for native code
	Source   string `json:"source,omitempty"`   // the line's text, trimmed
	Inlined  bool   `json:"inlined,omitempty"`
	// Interpreter marks the native frames of CPython and the JVM, which readers fold away.
	Interpreter bool `json:"interpreter,omitempty"`
}

// Finding is what leaks, errors and growth have in common.
type Finding struct {
	Kind string `json:"kind"`
	Call string `json:"call"`
	// Fingerprint is unique in a report and stable across builds. Findings that
	// differ only in their lines share the part before "-".
	Fingerprint string  `json:"fingerprint"`
	Summary     string  `json:"summary"` // a headline such as `499 events of kernel "blur"`
	Fix         string  `json:"fix"`
	Stack       []Frame `json:"stack"`
	StackCut    string  `json:"stack_cut,omitempty"` // why the stack ends early
	Shares      []Share `json:"processes"`
	Baseline    string  `json:"baseline,omitempty"` // New, Grown, Same or Shrunk; empty with no baseline
	Was         *Amount `json:"was,omitempty"`      // the baseline's figures
	Fails       bool    `json:"fails"`              // whether it fails the gate
}

// Amount is a number of objects and the requested bytes that they own.
type Amount struct {
	Count uint64 `json:"count"`
	Bytes uint64 `json:"bytes"`
}

// Share is one process's part of a finding.
type Share struct {
	Process int `json:"process"` // an index into Report.Processes
	PID     int `json:"pid"`
	Amount
}

// Leak is the objects of one site that the program still owns.
type Leak struct {
	Finding
	Amount
	HostBytes     uint64 `json:"host_bytes"`     // the part of Bytes that is the program's own memory
	ImportedBytes uint64 `json:"imported_bytes"` // the part of Bytes that another API owns
	// Frees is what fixing this leak alone would free: its bytes that are neither
	// host-backed nor imported, and those of the objects that only it holds.
	Frees      uint64      `json:"frees"`
	References uint64      `json:"references"` // owed, over all the objects
	Made       uint64      `json:"made"`
	Released   uint64      `json:"released"`
	Unbalanced []Reference `json:"unbalanced"` // retains that have no release
	// Candidates are the other references that may be the unbalanced one, where the pairing is a guess.
	Candidates []Reference `json:"candidates"`
	History    []Reference `json:"history"` // every retain and release of these objects, by site
	Holds      []Hold      `json:"holds"`
	Objects    []Object    `json:"objects"` // the oldest few
}

// Reference is a number of calls from one place that took or gave up a reference.
type Reference struct {
	Call  string  `json:"call"`
	Count uint64  `json:"count"`
	Stack []Frame `json:"stack"`
}

// Hold is a leak's claim on released objects.
type Hold struct {
	Held int    `json:"held"` // an index into Report.Held
	Kind string `json:"kind"`
	Amount
	Shared bool `json:"shared"` // another leak holds some of them too
}

// Held is the released objects of one site that leaks keep alive.
type Held struct {
	Kind string `json:"kind"`
	Call string `json:"call"`
	Amount
	Stack []Frame `json:"stack"`
}

// Object describes one leaked object.
type Object struct {
	Handle     string  `json:"handle"`
	PID        int     `json:"pid"`
	Thread     int     `json:"thread"`
	AgeSeconds float64 `json:"age_seconds"`
	References uint64  `json:"references"`
	Bytes      uint64  `json:"bytes"`
	Name       string  `json:"name,omitempty"` // given through cltrace.h
	// Details says what the object is: "kernel", "flags", "device" and so on.
	Details map[string]string `json:"details"`
}

// Error is a misuse of references. Its Stack is that of the offending call.
type Error struct {
	Type string `json:"type"`
	Finding
	Count    uint64     `json:"count"`
	Created  Reference  `json:"created"`
	Released *Reference `json:"released,omitempty"` // the last release before the error
	Earlier  *Life      `json:"earlier,omitempty"`
}

// Life is an earlier object at the same address, whose stale handle may be the true cause of an error.
type Life struct {
	Kind     string    `json:"kind"`
	Created  Reference `json:"created"`
	Released Reference `json:"released"`
}

// Growth is a site whose live count keeps rising. Its Amount is the highest level reached.
type Growth struct {
	Finding
	Amount
	PerSecond float64 `json:"per_second"`
	PerLaunch float64 `json:"per_launch"` // 0 when no kernel was launched
}

// Suppression is a rule and what it hid.
type Suppression struct {
	Rule     string `json:"rule"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Findings int    `json:"findings"`
	Amount
}

// Fixed is a finding of the baseline that is gone.
type Fixed struct {
	Class string `json:"class"` // "leak", "error" or "growth"
	Finding
	Amount
}

// Note is an observation that does not affect the gate.
type Note struct {
	Type    string  `json:"type"`
	Message string  `json:"message"`
	PID     int     `json:"pid,omitempty"`
	Stack   []Frame `json:"stack"`
}

// Process is one program image that used OpenCL, or that outlived the command.
type Process struct {
	PID      int      `json:"pid"`
	Command  []string `json:"command"`
	Complete bool     `json:"complete"`
	Host     string   `json:"host"`
	Rank     *int     `json:"rank,omitempty"` // under MPI or Slurm
	End      string   `json:"end"`            // Exited, Killed, Abrupt or Running
	Signal   string   `json:"signal,omitempty"`
	Seconds  float64  `json:"seconds"`
	Launches uint64   `json:"launches"`
	// Created counts the objects made, by kind.
	Created  map[string]uint64 `json:"created"`
	Peak     Peak              `json:"peak"`
	Timeline Timeline          `json:"timeline"`
}

// Peak is the moment with the most live bytes.
type Peak struct {
	Amount
	Seconds float64    `json:"seconds"`
	Sites   []PeakSite `json:"sites"` // the largest few; Amount has the total
}

// PeakSite is one site's part of the peak.
type PeakSite struct {
	Kind string `json:"kind"`
	Call string `json:"call"`
	Amount
	Stack []Frame `json:"stack"`
}

// Timeline is a process's history. Its arrays all have one entry per point.
type Timeline struct {
	Seconds  []float64 `json:"seconds"`
	Created  []uint64  `json:"created"`  // objects made so far
	Resident []uint64  `json:"resident"` // bytes; 0 where not sampled
	Kinds    []Series  `json:"kinds"`
	Sites    []Series  `json:"sites"` // the growing sites and the largest others
}

// Series is the live objects of a kind or of a site over time.
type Series struct {
	Kind        string   `json:"kind"`
	Label       string   `json:"label,omitempty"` // where a site is
	Fingerprint string   `json:"fingerprint,omitempty"`
	Growing     bool     `json:"growing,omitempty"`
	Count       []uint64 `json:"count"`
	Bytes       []uint64 `json:"bytes"`
}

// Site is the totals of one site in one process, for objects of one name.
type Site struct {
	Kind, Call string
	Name       string // the kernel's name or the one given through cltrace.h; may be empty
	Process    int    // an index into Report.Processes
	Stack      []Frame
	Live, Made Amount
	Growing    bool
	// Leak is the fingerprint of the leak that has the live objects. A site whose
	// leak is not in Report.Leaks, because it was suppressed, has none to show.
	Leak string
}

// IsLive reports whether all the processes that share a leak are still running, and so may yet release it.
func (r *Report) IsLive(leak *Finding) bool {
	return r.endedBy(leak, Running) && !r.endedBy(leak, Exited, Killed, Abrupt)
}

// classOf is what a leak is called.
func (r *Report) classOf(leak *Finding) string {
	if r.IsLive(leak) {
		return "live"
	}
	return "leak"
}

// endedBy reports whether any process that has a share in a finding ended in a given way.
func (r *Report) endedBy(f *Finding, ends ...string) bool {
	return slices.ContainsFunc(f.Shares, func(s Share) bool {
		return s.Process >= 0 && s.Process < len(r.Processes) && slices.Contains(ends, r.Processes[s.Process].End)
	})
}
