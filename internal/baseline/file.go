package baseline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"cltrace/report"
)

// This file reads and writes the small baseline file. It has no line numbers, addresses or times,
// so that writing it again changes only what has changed.

const fileVersion = 1

const fileHeader = `# The known OpenCL leaks. Give this file to cltrace's --baseline, and write it again with --gen-baseline.
`

type file struct {
	Version    int               `yaml:"cltrace_baseline"`
	Incomplete bool              `yaml:"incomplete,omitempty"`
	Tests      int               `yaml:"tests_run,omitempty"`
	Commands   string            `yaml:"commands,omitempty"`
	Symbols    map[string]Naming `yaml:"symbols,omitempty"`
	Known      []fileEntry       `yaml:"known"`
}

type fileEntry struct {
	Finding     string               `yaml:"finding"`
	Kind        string               `yaml:"kind"`
	File        string               `yaml:"file,omitempty"`
	Frames      []string             `yaml:"frames"`
	Via         []string             `yaml:"via,omitempty"`
	Total       allowance            `yaml:"total"`
	EachProcess *allowance           `yaml:"each_process,omitempty"`
	Tests       map[string]allowance `yaml:"tests,omitempty"`
}

// beforeSource parts a frame's function from the text of its line.
const beforeSource = " | "

// Write writes the small baseline file of a report.
func Write(w io.Writer, r *report.Report) error {
	b := learn(r)
	f := file{Version: fileVersion, Incomplete: b.Incomplete, Tests: b.tests, Symbols: b.Symbols}
	if b.tests == 0 {
		f.Commands = b.commands
	}
	for _, c := range b.causes {
		for _, e := range c.entries {
			f.Known = append(f.Known, newFileEntry(c, e))
		}
	}
	if _, err := io.WriteString(w, fileHeader); err != nil {
		return err
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(f), encoder.Close())
}

func newFileEntry(c *cause, e *entry) fileEntry {
	out := fileEntry{Finding: c.rule, Kind: c.kind, File: c.file, Via: e.via, Total: allowance{amount: e.total}}
	for _, s := range c.frames {
		out.Frames = append(out.Frames, strings.TrimSuffix(s.name+beforeSource+s.source, beforeSource))
	}
	if !e.eachProcess.isZero() {
		out.EachProcess = &allowance{e.eachProcess, e.isCache}
	}
	out.Tests = map[string]allowance{}
	for test, part := range e.tests {
		out.Tests[test] = allowance{amount: part}
	}
	return out
}

var (
	versionLine  = regexp.MustCompile(`(?m)(^|\r)\s*cltrace_baseline\s*:`)
	conflictLine = regexp.MustCompile(`(?m)^<<<<<<< `)
	// goType is how the YAML library ends some of its messages.
	goType = regexp.MustCompile(` (in type|into) [^ \n]*(baseline\.|string|int|bool)[^ \n]*`)
)

// isFile tells the small file from a JSON report.
func isFile(text []byte) bool { return versionLine.Match(text) }

// Read reads what Write wrote, and a person may have edited.
func Read(text []byte) (*Baseline, error) {
	if at := conflictLine.FindIndex(text); at != nil {
		line := 1 + bytes.Count(text[:at[0]], []byte("\n"))
		return nil, fmt.Errorf("line %d: a merge conflict is left; resolve it, or write the file again", line)
	}
	var f file
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(&f)
	switch {
	case f.Version > fileVersion:
		return nil, fmt.Errorf("the baseline has version %d and this cltrace reads version %d: "+
			"upgrade cltrace, or write the file again", f.Version, fileVersion)
	case err != nil:
		return nil, explain(err)
	case f.Version != fileVersion:
		return nil, fmt.Errorf("cltrace_baseline must be %d", fileVersion)
	}

	b := &Baseline{Incomplete: f.Incomplete, Symbols: f.Symbols, tests: f.Tests, commands: f.Commands}
	causes := map[string]*cause{}
	for i, in := range f.Known {
		c := in.cause()
		if causes[c.key()] == nil {
			causes[c.key()], b.causes = c, append(b.causes, c)
		}
		if err := in.addTo(causes[c.key()]); err != nil {
			return nil, fmt.Errorf("entry %d of known: %w", i+1, err)
		}
	}
	return b, nil
}

func explain(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = goType.ReplaceAllString(wrong.Errors[0], "")
	}
	return errors.New("not a valid baseline: " + message)
}

func (in fileEntry) cause() *cause {
	c := &cause{class: class{in.Finding, in.Kind}, file: in.File}
	for _, frame := range in.Frames {
		name, source, _ := strings.Cut(frame, beforeSource)
		c.frames = append(c.frames, step{name, source})
	}
	return c
}

var rules = append([]string{report.ClassLeak, report.ClassGrowth}, report.ErrorTypeNames()...)

func (in fileEntry) addTo(c *cause) error {
	kinds := report.Kinds()
	e := c.entryVia(in.Via)
	switch {
	case !slices.Contains(rules, in.Finding):
		return fmt.Errorf("finding is %.40q: use one of %s", in.Finding, strings.Join(rules, ", "))
	case !slices.Contains(kinds, in.Kind):
		return fmt.Errorf("kind is %.40q: use one of %s", in.Kind, strings.Join(kinds, ", "))
	case in.Frames == nil:
		return errors.New("it has no frames")
	case in.Total.Count == 0:
		return errors.New("it has no total; to allow nothing, delete the entry")
	case !e.total.isZero():
		return errors.New("it repeats an earlier one, as after a merge; keep one of the two")
	}
	e.total = in.Total.amount
	if in.EachProcess != nil {
		e.eachProcess, e.isCache = in.EachProcess.amount, in.EachProcess.upTo
	}
	var inTests amount
	for test, part := range in.Tests {
		e.tests[test], inTests = part.amount, inTests.plus(part.amount)
	}
	if !inTests.beyond(e.total).isZero() {
		return fmt.Errorf("its tests add up to %s, which is more than its total", allowance{amount: inTests})
	}
	return nil
}
