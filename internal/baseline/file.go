package baseline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"cltrace/report"
)

// This file reads and writes the YAML file. That has no line numbers, addresses or times, so that writing it again
// changes only what has changed.

const fileVersion = 2

const fileHeader = `# The known OpenCL leaks, for cltrace's --baseline. An entry with "allow: any" has no limit.
# --gen-baseline updates this file, and keeps what did not run. Delete the file first to start afresh.
`

type file struct {
	Version int         `yaml:"cltrace_baseline"`
	Work    work        `yaml:",inline"`
	Known   []fileEntry `yaml:"known"`
}

type fileEntry struct {
	Finding     located        `yaml:"finding"`
	Kind        string         `yaml:"kind"`
	File        text           `yaml:"file,omitempty"`
	Holder      text           `yaml:"holder,omitempty"`
	Frames      *[]text        `yaml:"frames,omitempty"`
	CalledFrom  text           `yaml:"called_from,omitempty"`
	Allow       *figure        `yaml:"allow,omitempty"`
	EachProcess *figure        `yaml:"each_process,omitempty"`
	Programs    []text         `yaml:"programs,omitempty,flow"`
	Tests       byName[figure] `yaml:"tests,omitempty"`

	// Only version 1 has these.
	Via   []text  `yaml:"via,omitempty"`
	Total *figure `yaml:"total,omitempty"`
}

func (b *Baseline) write(w io.Writer) error {
	f := file{Version: fileVersion, Work: b.work}
	for _, e := range b.entries {
		f.Known = append(f.Known, e.inFile())
	}
	if _, err := io.WriteString(w, fileHeader); err != nil {
		return err
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(f), encoder.Close())
}

func (e *entry) inFile() fileEntry {
	out := fileEntry{
		Finding: located{value: e.rule}, Kind: e.kind, File: text(e.file), Holder: text(e.holder),
		CalledFrom: text(e.calledFrom.String()),
	}
	if e.holder == "" {
		out.Frames = &[]text{}
	}
	for _, s := range e.frames {
		*out.Frames = append(*out.Frames, text(s.String()))
	}
	if e.limit != counted {
		out.Allow = &figure{limit: e.limit}
		return out
	}
	if !e.anyTest.isZero() && e.anyTest != e.implied() {
		out.Allow = &figure{amount: e.anyTest}
	}
	if !e.eachProcess.isZero() {
		out.EachProcess = &figure{amount: e.eachProcess, upTo: e.isCache}
	}
	out.Programs, out.Tests = e.programs, byName[figure]{}
	for test, part := range e.tests {
		out.Tests[test] = figure{amount: part}
	}
	return out
}

// implied is the anyTest of an entry with no allow: what one process may leak, several may leak between them.
func (a *allowance) implied() amount {
	if a.isCache || len(a.tests) > 0 {
		return amount{}
	}
	return a.eachProcess
}

var (
	versionLine  = regexp.MustCompile(`(?m)(^|\r)\s*cltrace_baseline\s*:`)
	conflictLine = regexp.MustCompile(`(?m)^<<<<<<< `)
	// goType is how the YAML library ends some of its messages.
	goType = regexp.MustCompile(` (in type|into) [^ \n]*(baseline\.|string|int|bool)[^ \n]*`)
)

// isFile tells the YAML file from a JSON report.
func isFile(content []byte) bool { return versionLine.Match(content) }

// read reads what write wrote, and a person may have edited.
func read(content []byte) (*Baseline, error) {
	if at := conflictLine.FindIndex(content); at != nil {
		line := 1 + bytes.Count(content[:at[0]], []byte("\n"))
		return nil, fmt.Errorf("line %d: a merge conflict is left; resolve it, or delete the file and start again", line)
	}
	var f file
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	err := decoder.Decode(&f)
	switch {
	case f.Version > fileVersion:
		return nil, fmt.Errorf("the baseline has version %d and this cltrace reads up to version %d: "+
			"upgrade cltrace, or delete the file and write it again", f.Version, fileVersion)
	case err != nil:
		return nil, explain(err)
	case f.Version < 1:
		return nil, fmt.Errorf("cltrace_baseline must be %d", fileVersion)
	}

	b, lines := &Baseline{work: f.Work, version: f.Version}, map[string]int{}
	for i, in := range f.Known {
		e, err := in.entry(f.Version)
		if err == nil && lines[e.key()] > 0 {
			err = fmt.Errorf("it repeats that of line %d, as after a merge; keep one of the two", lines[e.key()])
		}
		if err != nil && in.Finding.line == 0 {
			return nil, fmt.Errorf("entry %d of known: %w", i+1, err)
		} else if err != nil {
			return nil, fmt.Errorf("the entry at line %d: %w", in.Finding.line, err)
		}
		b.entries, lines[e.key()] = append(b.entries, e), e.line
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

var rules = append([]string{report.ClassLeak, report.ClassGrowth}, report.ErrorTypeNames()...)

func (in fileEntry) entry(version int) (*entry, error) {
	switch kinds := report.Kinds(); {
	case !slices.Contains(rules, in.Finding.value):
		return nil, fmt.Errorf("finding is %.40q: use one of %s", in.Finding.value, strings.Join(rules, ", "))
	case !slices.Contains(kinds, in.Kind):
		return nil, fmt.Errorf("kind is %.40q: use one of %s", in.Kind, strings.Join(kinds, ", "))
	case in.Frames == nil && in.Holder == "":
		return nil, errors.New("it has no frames")
	case in.Holder != "" && (in.Frames != nil || in.Finding.value != report.ClassGrowth):
		return nil, errors.New("only growth may have a holder, and then it has no frames")
	case version > 1 && (in.Via != nil || in.Total != nil):
		return nil, errors.New("via and total are of version 1: use frames and allow")
	}
	e := &entry{
		class: class{in.Finding.value, in.Kind}, holder: string(in.Holder), file: string(in.File),
		calledFrom: parseStep(in.CalledFrom), line: in.Finding.line,
	}
	for _, frame := range *cmp.Or(in.Frames, &[]text{}) {
		e.frames = append(e.frames, parseStep(frame))
	}
	e.place = outermost(e.frames)
	for _, frame := range in.Via {
		e.frames = append(e.frames, parseStep(frame))
	}
	return e, e.allowance.read(in)
}

func (a *allowance) read(in fileEntry) error {
	allow, each := cmp.Or(in.Allow, &figure{}), cmp.Or(in.EachProcess, &figure{})
	*a = allowance{
		limit: max(allow.limit, each.limit), tests: map[string]amount{}, anyTest: allow.amount,
		eachProcess: each.amount, isCache: each.upTo, programs: in.Programs,
	}
	for test, part := range in.Tests {
		if part.limit != counted {
			return fmt.Errorf("the test %.80q must have a number; only allow may be any", test)
		}
		a.tests[test] = part.amount
	}
	if in.Allow == nil {
		a.anyTest = a.implied()
	}
	if in.Total != nil {
		if err := a.migrateTotal(*in.Total); err != nil {
			return err
		}
	}
	if a.limit == counted && a.total().Count == 0 {
		return errors.New("it has no allow, tests or each_process; to allow nothing, delete the entry")
	}
	return nil
}

// migrateTotal reads the total of version 1, of which the tests were parts.
func (a *allowance) migrateTotal(total figure) error {
	a.anyTest, a.limit = total.beyond(a.inTests()), max(a.limit, total.limit)
	switch {
	case a.limit == counted && !a.inTests().fitsIn(total.amount):
		return fmt.Errorf("its tests add up to %s, which is more than its total", figure{amount: a.inTests()})
	case !a.isCache || len(a.tests) == 0:
	// Its tests' objects were in the cache, where now they would come on top of it. So only one of the two may stay.
	case total.fitsIn(a.eachProcess):
		a.tests, a.anyTest = map[string]amount{}, amount{}
	default:
		a.isCache = false
	}
	return nil
}
