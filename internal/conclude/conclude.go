// Package conclude takes traced processes to an end: a judged report, its outputs and
// an exit status. The CLI and the library share it, so that they cannot disagree.
package conclude

import (
	"os"
	"path/filepath"
	"runtime/debug"

	"cltrace/internal/analyze"
	"cltrace/internal/base/builtin"
	"cltrace/internal/baseline"
	"cltrace/internal/options"
	"cltrace/internal/output"
	"cltrace/internal/suppress"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
	"cltrace/report"
)

// The exit statuses that are cltrace's own.
const (
	statusFindings  = 23
	statusUnknown   = record.StatusUnknown
	StatusMisuse    = record.StatusMisuse
	StatusCannotRun = 126
	StatusNotFound  = 127
)

// Setting is where a report is being made.
type Setting struct {
	output.Streams
	Folder string // against which relative names are resolved
	// Inputs are files that the caller reads, and that no output may replace.
	Inputs []string
	// PIDMayRepeat keeps a name with %p from replacing a file, which may be from the same pid in another namespace.
	PIDMayRepeat bool
	// TextToOut sends the text to standard output unless it is asked for elsewhere.
	TextToOut                    bool
	OutIsTerminal, ErrIsTerminal bool
	Download                     symbols.Download // nil in the library
}

// Plan is options whose files have been read.
type Plan struct {
	Steps
	CommandStatus int // of the command of `cltrace run`, once that has ended
	// Propose adds patches to a report that is about to be written. It is nil in the library, which has no parser.
	Propose func(r *report.Report, folder, output string)

	options *options.Options
	setting Setting
}

// Prepare reads the gate's files.
func Prepare(o *options.Options, setting Setting) (*Plan, error) {
	p := &Plan{options: o, setting: setting, Steps: Steps{Listing: o.Listing, Policy: o.Policy}}
	p.Listing.Folder = setting.Folder
	for _, name := range o.Suppressions {
		if !builtin.Is(name) {
			name = p.resolve(name)
		}
		rules, err := suppress.Load(name)
		if err != nil {
			return nil, err
		}
		p.Rules = append(p.Rules, rules...)
	}
	if o.Baseline != "" {
		var err error
		if p.Baseline, err = baseline.Load(p.resolve(o.Baseline)); err != nil {
			return nil, err
		}
	}
	return p, p.checkClashes()
}

// resolve leaves a name as it was typed, for messages, unless the process has changed its folder.
func (p *Plan) resolve(name string) string {
	if here, _ := os.Getwd(); filepath.IsAbs(name) || here == p.setting.Folder {
		return name
	}
	return filepath.Join(p.setting.Folder, name)
}

// Judge makes the report of some processes. Doubts are further reasons not to call it clean.
func (p *Plan) Judge(processes []*snapshot.Process, doubts []string) *report.Report {
	// Nearly all that this allocates stays in use, so Go's default, a heap of twice that, would only waste memory.
	const percentOfGarbage = 10
	defer debug.SetGCPercent(debug.SetGCPercent(percentOfGarbage))

	resolver := symbols.New(p.options.DebugDirs).WithDownloads(p.setting.Download)
	defer resolver.Close()
	found := analyze.Snapshots(processes, resolver)
	found.Report.Status = p.CommandStatus
	found.Report.Doubts = append(found.Report.Doubts, doubts...)
	if r := found.Report; r.MadeNothing() && len(r.Doubts) == 0 && !p.options.AllowNoOpenCL {
		r.AddDoubt("no OpenCL object was made, so nothing was checked: the machine may have no driver, or the " +
			"program may have fallen back to the CPU. If that is expected, give --allow-no-opencl")
	}
	return p.Run(found)
}

// Status returns the exit status for a judged report.
func (p *Plan) Status(r *report.Report) int {
	switch {
	case r.Verdict == report.Findings && p.options.ExitCode != nil:
		return *p.options.ExitCode
	case r.Verdict == report.Findings:
		return statusFindings
	case r.Verdict == report.Unknown:
		return statusUnknown
	}
	return 0
}
