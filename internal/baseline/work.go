package baseline

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/report"
)

// This file tells what work a run did: its tests, its programs, and whether that is all of the baseline's.

// work describes the run that a baseline is of. It opens the YAML file.
type work struct {
	Incomplete bool           `yaml:"incomplete,omitempty"` // not fully traced, so the baseline may lack findings
	Tests      int            `yaml:"tests_run,omitempty"`  // how many ran
	InParts    bool           `yaml:"in_parts,omitempty"`   // no one run had them all, so Tests is a guess
	Commands   string         `yaml:"commands,omitempty"`   // if none did; see hashCommands
	Symbols    byName[naming] `yaml:"symbols,omitempty"`
}

func workOf(r *report.Report) work {
	w := work{Incomplete: r.IsUnsure(), Tests: len(testsRun(r)), Symbols: namings(r)}
	// A report of running processes always has doubts, and yet may lack nothing that they had so far.
	if slices.ContainsFunc(r.Processes, func(p report.Process) bool { return p.End == report.Running }) {
		w.Incomplete = slices.ContainsFunc(r.Processes, func(p report.Process) bool { return !p.Complete })
	}
	if w.Tests == 0 {
		w.Commands = hashCommands(r)
	}
	return w
}

// coverage is how much of a baseline's work a run has done.
type coverage struct {
	ran map[string]bool // the run's tests
	// unfinished has those that may have stopped short of their leaks. A program with no tests counts as "".
	unfinished map[string]bool
	// isShard says that some tests ran, and fewer than for the baseline, or not all that one made in parts names. In any
	// other run, a test that is missing is taken to have been renamed or deleted.
	isShard bool
	// isWhole says that as many tests ran as for the baseline or, if that had none, the same commands.
	isWhole bool
	// namesTests says that the baseline's run had tests. If not, its entries name scopes of cltrace.h, and a report
	// does not say which of those ran.
	namesTests bool
}

func (b *Baseline) coverageBy(r *report.Report) coverage {
	c := coverage{ran: testsRun(r), unfinished: unfinishedIn(r), namesTests: b.Tests > 0}
	lacksTests := len(c.ran) < b.Tests || b.InParts && c.countAbsent(b.namedTests()) > 0
	c.isShard = len(c.ran) > 0 && lacksTests
	if c.namesTests {
		c.isWhole = !lacksTests
	} else {
		c.isWhole = b.SameWork || b.Commands == hashCommands(r)
	}
	return c
}

// countAbsent counts those of a baseline's named tests that did not run.
func (c coverage) countAbsent(named map[string]amount) (absent int) {
	for test := range named {
		if c.namesTests && !c.ran[test] {
			absent++
		}
	}
	return absent
}

func (b *Baseline) namedTests() map[string]amount {
	named := map[string]amount{}
	for _, e := range b.entries {
		maps.Copy(named, e.tests)
	}
	return named
}

func (c coverage) didRun(test string) bool { return c.ran[test] || !c.namesTests && c.isWhole }

func (c coverage) didFinish(test string) bool { return c.didRun(test) && !c.unfinished[test] }

// ranAllOf reports whether everything ran to its end that leaked at an entry.
func (c coverage) ranAllOf(e *entry) bool {
	for test := range e.tests {
		if !c.didFinish(test) {
			return false
		}
	}
	return c.isWhole && len(c.unfinished) == 0 || len(e.tests) > 0 && e.anyTest.isZero() && !e.isCache
}

// ranSomeOf reports whether anything ran that leaked at an entry, be it under another name.
func (c coverage) ranSomeOf(e *entry) bool {
	for test := range e.tests {
		if c.didRun(test) {
			return true
		}
	}
	return c.isWhole
}

func testsRun(r *report.Report) map[string]bool {
	ran := map[string]bool{}
	for _, p := range r.Processes {
		for _, test := range p.Tests {
			ran[asInJSON(test)] = true
		}
	}
	return ran
}

// unfinishedIn has the tests whose processes all crashed or were cut short. A death test's parent is neither.
func unfinishedIn(r *report.Report) map[string]bool {
	tests, finished := map[string]bool{}, map[string]bool{}
	for _, p := range r.Processes {
		if p.Crashed && len(p.Tests) == 0 {
			tests[""] = true
		}
		for _, test := range p.Tests {
			test = asInJSON(test)
			tests[test], finished[test] = true, finished[test] || !p.Crashed && !p.CutShort
		}
	}
	maps.DeleteFunc(tests, func(test string, _ bool) bool { return finished[test] })
	return tests
}

// hashCommands is equal for runs of the same programs with the same arguments.
func hashCommands(r *report.Report) string {
	var commands []string
	for _, p := range r.Processes {
		if len(p.Command) > 0 {
			program := p.Command[0][strings.LastIndex(p.Command[0], "/")+1:]
			commands = append(commands, asInJSON(program+" "+strings.Join(p.Command[1:], "\x00")))
		}
	}
	slices.Sort(commands)
	return frames.Hash(slices.Compact(commands), nil)
}

// scriptEndings has the interpreters, and how the names of their scripts end.
var scriptEndings = map[string]string{"python": ".py", "node": ".js", "java": ".jar", "dotnet": ".dll"}

// programOf is the file name of a process's binary, or of its script. pytest and its workers are all "python".
func programOf(r *report.Report, process int) text {
	if process < 0 || process >= len(r.Processes) || len(r.Processes[process].Command) == 0 {
		return ""
	}
	command := r.Processes[process].Command
	name := filepath.Base(command[0])
	interpreter := strings.TrimRight(name, "0123456789.")
	if ending, is := scriptEndings[interpreter]; is {
		name = interpreter
		first := 1 + slices.IndexFunc(command[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
		if strings.HasSuffix(command[first], ending) {
			name = filepath.Base(command[first])
		}
	}
	return text(asInJSON(name))
}

// testFunction is a test's name without its file and its parameters. Those vary with the folder in which pytest
// is started, and with the name of the device.
func testFunction(test string) string {
	name, _, _ := strings.Cut(test, "[")
	if _, inFile, found := strings.Cut(name, "::"); found {
		return inFile
	}
	return name
}
