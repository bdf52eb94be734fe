package conclude

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/baseline"
	"cltrace/internal/formats"
	"cltrace/internal/output"
	"cltrace/report"
)

func (p *Plan) formats() []string { return slices.Sorted(maps.Keys(p.options.Outputs)) }

func (p *Plan) target(name string, pid int) output.Target {
	return p.setting.Target(strings.ReplaceAll(name, "%p", strconv.Itoa(pid)), p.setting.Folder)
}

// checkClashes refuses an output that would replace another, or one of the gate's own files.
func (p *Plan) checkClashes() error {
	users := map[string]string{p.target(p.options.Baseline, 0).Path: "given to --baseline"}
	for _, name := range p.options.Suppressions {
		users[p.target(name, 0).Path] = "given to --suppressions"
	}
	for _, name := range p.setting.Inputs {
		users[p.target(name, 0).Path] = "an input"
	}
	if name := p.options.Outputs[formats.Patch]; report.IsCOrCpp(name) {
		return fmt.Errorf("--patch would overwrite the source %s; it takes a name for the diff, such as fix.diff", name)
	}
	onOut := ""
	for _, format := range p.formats() {
		if target := p.target(p.options.Outputs[format], 0); target.Stream == p.setting.Out {
			if onOut != "" {
				return fmt.Errorf("--%s and --%s cannot both go to standard output", onOut, format)
			}
			onOut = format
		} else if target.IsFile() {
			if other, taken := users[target.Path]; taken {
				return fmt.Errorf("--%s would overwrite %s, which is also %s", format, p.options.Outputs[format], other)
			}
			users[target.Path] = "given to --" + format
		}
	}
	return nil
}

// CheckOutputs finds outputs that cannot be written.
func (p *Plan) CheckOutputs() error {
	for _, format := range p.formats() {
		if err := p.target(p.options.Outputs[format], 0).Check(); err != nil {
			return p.cannotWrite(format, err)
		}
	}
	return nil
}

func (p *Plan) cannotWrite(format string, err error) error {
	return fmt.Errorf("cannot write --%s %s: %w", format, p.options.Outputs[format], err)
}

// Write writes every output that it can, and reports whether any of them is a file.
// Text that could not be written where it was asked for goes to its default stream.
func (p *Plan) Write(r *report.Report, pid int) (wroteFile bool, err error) {
	if p.Propose != nil {
		p.Propose(r, p.setting.Folder, strings.ReplaceAll(p.options.Outputs[formats.Patch], "%p", strconv.Itoa(pid)))
	}
	var failures []error
	text := output.Target{Stream: p.setting.Err}
	if p.setting.TextToOut {
		text.Stream = p.setting.Out
	}
	for _, format := range p.formats() {
		target := p.target(p.options.Outputs[format], pid)
		if target.Stream == p.setting.Out && format != formats.Text && text.Stream == p.setting.Out {
			text.Stream = p.setting.Err
		}
		if err := p.writeTo(target, format, r, pid); errors.Is(err, baseline.ErrNoVerdict) {
			fmt.Fprintln(p.setting.Err, plain.Text("cltrace: "+p.options.Outputs[format]+" is left as it was: "+err.Error()))
			continue
		} else if err != nil {
			failures = append(failures, p.cannotWrite(format, err))
			continue
		}
		wroteFile = wroteFile || target.Stream == nil
		if format == formats.Text {
			text = output.Target{}
		}
	}
	if text.Stream != nil {
		failures = append(failures, text.Write(p.renderer(formats.Text, r, text)))
	}
	return wroteFile, errors.Join(failures...)
}

func (p *Plan) writeTo(target output.Target, format string, r *report.Report, pid int) error {
	name, render := p.options.Outputs[format], p.renderer(format, r, target)
	if !p.setting.PIDMayRepeat || !strings.Contains(name, "%p") || !target.IsFile() {
		return target.Write(render)
	}
	written, err := target.WriteNew(render, func(n int) string {
		file := filepath.Base(name)
		if !strings.Contains(file, "%p") {
			return fmt.Sprint(strings.TrimSuffix(target.Path, filepath.Ext(file)), "-", n, filepath.Ext(file))
		}
		return filepath.Join(filepath.Dir(target.Path), strings.ReplaceAll(file, "%p", fmt.Sprint(pid, "-", n)))
	})
	if err == nil && written != target.Path {
		fmt.Fprintln(p.setting.Err,
			plain.Text("cltrace: "+target.Path+" exists already, so this report is in "+written))
	}
	return err
}

func (p *Plan) renderer(format string, r *report.Report, target output.Target) func(io.Writer) error {
	setting := formats.Setting{Folder: p.setting.Folder, Color: p.colors(target)}
	if target.IsFile() && !strings.Contains(p.options.Outputs[format], "%p") {
		setting.Replaced = target.Path
	}
	return func(w io.Writer) error { return formats.Named(format).Write(w, r, setting) }
}

func (p *Plan) colors(target output.Target) bool {
	if p.options.Color != "auto" {
		return p.options.Color == "always"
	}
	onTerminal := target.Stream == p.setting.Out && p.setting.OutIsTerminal ||
		target.Stream == p.setting.Err && p.setting.ErrIsTerminal
	return onTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
