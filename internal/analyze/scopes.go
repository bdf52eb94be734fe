package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cltrace/internal/analyze/ctest"
	"cltrace/internal/base/tally"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// nameTests lists the tests that each process ran.
func (a *Analysis) nameTests() {
	var finder ctest.Finder
	for _, p := range a.processes {
		var tests []string
		for _, scope := range p.Scopes.Ran {
			if scope.Own == "" {
				tests = append(tests, scope.Test)
			}
		}
		// CTest may have started pytest or GoogleTest, whose names say more.
		if words := p.Scopes.CTest; len(tests) == 0 && len(words) > 2 {
			p.ctest = finder.Name(words[2:], words[:2]...)
			if p.ctest != "" {
				tests = []string{p.ctest}
			}
		}
		p.out.Tests = tests
	}
}

// scopeTally divides a finding among scopes and tests.
type scopeTally struct {
	scopes tally.Of[string]
	tests  map[testKey]report.TestShare
}

type testKey struct {
	process int
	test    string
}

// add counts some more of a process's objects or calls.
func (t *scopeTally) add(p *traced, counts snapshot.ScopeCounts, total report.Amount) {
	outside := snapshot.InScope{Count: total.Count, Bytes: total.Bytes}
	for scope, part := range counts {
		t.addPart(p, scope, part)
		outside.Count -= part.Count
		outside.Bytes -= part.Bytes
	}
	if p.ctest != "" && outside.Count > 0 {
		t.addPart(p, snapshot.Scope{}, outside)
	}
}

func (t *scopeTally) addPart(p *traced, scope snapshot.Scope, part snapshot.InScope) {
	test := cmp.Or(scope.Test, p.ctest)
	name := cmp.Or(test, scope.Own)
	if test == "" {
		test, _, _ = strings.Cut(scope.Own, snapshot.ScopeSeparator)
	} else if scope.Own != "" {
		name += snapshot.ScopeSeparator + scope.Own
	}
	t.scopes.Add(name, part.Count)

	if t.tests == nil {
		t.tests = map[testKey]report.TestShare{}
	}
	key := testKey{p.index, test}
	share := t.tests[key]
	share.Process, share.Test = p.index, test
	share.Add(part.Count, part.Bytes)
	share.Reused += part.Reused
	t.tests[key] = share
}

func (t *scopeTally) lists() (scopes []report.NameCount, tests []report.TestShare) {
	scopes = nameCounts(t.scopes)
	slices.SortFunc(scopes, report.CommonerFirst)
	return scopes, slices.SortedFunc(maps.Values(t.tests), func(a, b report.TestShare) int {
		return cmp.Or(cmp.Compare(a.Process, b.Process), cmp.Compare(a.Test, b.Test))
	})
}
