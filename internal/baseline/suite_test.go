package baseline

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

// This file simulates test suites, for the other tests.

// leak is one object that a simulated test makes.
type leak struct {
	functions string // below the test's own, the innermost first. Those of a library start with "lib."
	line      string // the text of the user's innermost line, if it is not just a call
	kind      string // "buffer" if empty
	tidy      int    // how many frames a tidy site shares
	key       string // if set, the process makes the object once and every later test uses it
	unused    bool   // later tests don't even use it
	released  bool
}

type suite map[string][]leak

func stackOf(l leak, test string) (stack report.Stack) {
	callee := "clCreateBuffer"
	for _, name := range append(strings.Fields(l.functions), testFunction(test)) {
		f := &report.Frame{Function: name, Module: "/usr/lib/lib.so", Owner: report.Library}
		if !strings.HasPrefix(name, "lib.") {
			f = &report.Frame{Function: name, File: "/src/app.c", Line: 1, Module: "/src/app", Owner: report.Own}
			if f.Source = callee + "();"; l.line != "" {
				f.Source, l.line = l.line, ""
			}
		}
		stack, callee = append(stack, f), name
	}
	return append(stack, &report.Frame{Function: "run", Owner: report.Runner})
}

// run gives the report of some workers, each with its tests in order.
func (s suite) run(workers ...[]string) *report.Report {
	r, sites := &report.Report{}, []report.Site(nil)
	for process, tests := range workers {
		r.Processes = append(r.Processes, report.Process{Tests: tests, Command: []string{"./app"}})
		made := map[string]bool{}
		for i, test := range tests {
			for _, l := range s[test] {
				if l.key != "" && made[l.key] {
					continue
				}
				if made[l.key] = true; l.kind == "" {
					l.kind = "buffer"
				}
				sites = append(sites, report.Site{Kind: l.kind, Stack: stackOf(l, test)})
				share := report.TestShare{Process: process, Test: test, Amount: report.Amount{Count: 1, Bytes: 64}}
				needsIt := func(later string) bool {
					return slices.ContainsFunc(s[later], func(other leak) bool { return other.key == l.key })
				}
				if l.key != "" && !l.unused && slices.ContainsFunc(tests[i+1:], needsIt) {
					share.Reused = 1
				}
				if !l.released {
					addLeak(r, l, share)
				}
			}
		}
	}
	r.Sites = func() []report.Site { return sites }
	return reporttest.Placed(r)
}

func (s suite) runAll() *report.Report { return s.run(s.names()) }

func addLeak(r *report.Report, l leak, share report.TestShare) {
	fingerprint := fmt.Sprint(l.functions, l.line, l.kind, " ", testFunction(share.Test))
	at := slices.IndexFunc(r.Leaks, func(l *report.Finding) bool { return l.Fingerprint == fingerprint })
	if at < 0 {
		f := &report.Finding{Kind: l.kind, Fingerprint: fingerprint, Stack: stackOf(l, share.Test), TidyFrames: l.tidy}
		at, r.Leaks = len(r.Leaks), append(r.Leaks, f)
	}
	f := r.Leaks[at]
	f.Add(share.Count, share.Bytes)
	f.Tests, f.Scopes = append(f.Tests, share), append(f.Scopes, report.NameCount{Name: share.Test, Count: 1})
	if n := len(f.Shares); n == 0 || f.Shares[n-1].Process != share.Process {
		f.Shares = append(f.Shares, report.Share{Process: share.Process})
	}
	f.Shares[len(f.Shares)-1].Add(share.Count, share.Bytes)
}

func (s suite) names() []string { return slices.Sorted(maps.Keys(s)) }

func (s suite) with(test string, more leak) suite {
	changed := maps.Clone(s)
	changed[test] = slices.Concat(s[test], []leak{more})
	return changed
}

// fileAfter is the YAML file once a run has updated it. The first is "".
func fileAfter(t *testing.T, before string, r *report.Report) string {
	t.Helper()
	old := &Baseline{}
	if before != "" {
		old = opened(t, before)
	}
	var content bytes.Buffer
	if err := old.updated(r).write(&content); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func opened(t *testing.T, content string) *Baseline {
	t.Helper()
	b, err := read([]byte(content))
	if err != nil {
		t.Fatalf("%v in\n%s", err, content)
	}
	return b
}

// stored gives a report's baseline after a trip through the YAML file.
func stored(t *testing.T, r *report.Report) *Baseline {
	t.Helper()
	return opened(t, fileAfter(t, "", r))
}

// blamed lists the tests that go beyond a baseline.
func blamed(b *Baseline, r *report.Report) string {
	b.Compare(r)
	var tests []string
	for _, f := range r.Judged() {
		if !f.IsTolerated() && len(f.NewIn) == 0 {
			tests = append(tests, "?")
		}
		for _, scope := range f.NewIn {
			tests = append(tests, scope.Name)
		}
	}
	slices.Sort(tests)
	return strings.Join(slices.Compact(tests), " ")
}

func expectBlamed(t *testing.T, what string, b *Baseline, r *report.Report, want string) {
	t.Helper()
	reporttest.Expect(t, what+": blamed", blamed(b, r), want)
}

func words(text string) []string { return strings.Fields(text) }

var (
	singleton = leak{functions: "make table", tidy: 1, key: "table"}
	careless  = leak{functions: "make lose", tidy: 1}
)

func cached(functions string, key int) leak {
	return leak{functions: functions, key: fmt.Sprint(functions[:5], key)}
}
