package baseline

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"cltrace/report/reporttest"
)

const sample = fileHeader + `cltrace_baseline: 2
tests_run: 2
symbols:
  app: lines
  lib.so: names
known:
  - finding: leak
    kind: buffer
    frames:
      - lib.alloc
    called_from: a | lib.blur();
    allow: any inside the library
  - finding: leak
    kind: buffer
    file: app.c
    frames:
      - make | clCreateBuffer();
      - lose | make();
    tests:
      a: 1 (64 bytes)
      b: 1 (64 bytes)
  - finding: leak
    kind: buffer
    file: app.c
    frames:
      - make | clCreateBuffer();
      - table | make();
    each_process: 1 (64 bytes)
    tests:
      a: 1 (64 bytes)
`

func TestTheFileIsSmallAndHasNoLineNumbers(t *testing.T) {
	all := []leak{singleton, careless, libraryLeak}
	if got := fileAfter(t, "", suite{"a": all, "b": all}.runAll()); got != sample {
		t.Errorf("got\n%s", got)
	}
}

func TestWrongFilesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"baseline: 2", "baseline: 3\nnews: 1", "version 3"},
		{"known:", "<<<<<<< HEAD\nknown:", "line 8: a merge conflict"},
		{"each_process", "each_proces", "line 30: field each_proces not found"},
		{"b: 1 (64 bytes)", "b: two", `line 23: "two" is not an amount`},
		{"b: 1 (64 bytes)", "b: any", `the test "b" must have a number`},
		{"b: 1 (64 bytes)", "b:", `line 23: "b" has no value`},
		{"b: 1", "a: 1", `line 23: "a" is there twice`},
		{"    allow: any inside the library\n", "", "the entry at line 9: it has no allow"},
		{"    allow:", "    total:", "via and total are of version 1"},
		{"table |", "lose |", "the entry at line 24: it repeats that of line 15"},
		{"kind: buffer", "kind: bufer", `kind is "bufer"`},
		{"finding: leak", "finding: leaks", `finding is "leaks"`},
		{"finding: leak\n    ", "", `entry 1 of known: finding is ""`},
		{"app: lines", "app: all", `line 6: symbols has "all"`},
		{"    kind", "\tkind", "not a valid baseline: line"},
	} {
		_, err := read([]byte(strings.Replace(sample, c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "baseline.") {
			t.Errorf("with %q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestAnyNameSurvivesTheFile(t *testing.T) {
	s := suite{}
	for _, name := range []string{
		"<<", "~", "null", "true", "1e3", "0x10", "2001-01-01", "=", "-", "? a", "a: b", "a #b", "*a", "&a", "!a", "a | b",
		" a", "a ", "\ta\n", "\n\n a", "a\r\nb", "a\n<<<<<<< b", "---", "'", `"`, `\`, "\x00\x1b\u0085\u2028\ufeff", "名前😀",
		strings.Repeat("long name ", 102),
	} {
		s[name] = []leak{careless, {functions: "make", tidy: 1}}
	}
	b := stored(t, s.runAll())
	lose := slices.IndexFunc(b.entries, func(e *entry) bool { return e.place.name == "lose" })
	reporttest.Expect(t, "tests", slices.Sorted(maps.Keys(b.entries[lose].tests)), s.names())
	_, unknown := match(b.entries, sightingsOf(s.runAll(), s.runAll().Leaks))
	reporttest.Expect(t, "functions that no longer match", len(unknown), 0)
}

const version1 = `cltrace_baseline: 1
tests_run: 3
known:
  - finding: leak
    kind: buffer
    frames: [factory | clCreateBuffer();]
    total: 2 (128 bytes)
    tests: {a: 1 (64 bytes), b: 1 (64 bytes)}
  - finding: leak
    kind: buffer
    frames: [factory | clCreateBuffer();]
    via: [pool]
    total: 1 (64 bytes)
    each_process: 1 (64 bytes)
    tests: {a: 1 (64 bytes)}
  - finding: leak
    kind: buffer
    frames: [lib.build]
    total: 2 (128 bytes)
    each_process: up to 2 (128 bytes)
    tests: {a: 2 (128 bytes)}
`

func TestVersion1AllowsWhatItDid(t *testing.T) {
	factory, pool := leak{functions: "factory"}, leak{functions: "factory pool", key: "pool"}
	s := suite{
		"a": {factory, pool, cached("lib.build", 1), cached("lib.build", 2)},
		"b": {factory, cached("lib.build", 2)}, "c": {pool},
	}
	for name, b := range map[string]*Baseline{
		"version 1": opened(t, version1), "updated by a shard": opened(t, fileAfter(t, version1, s.run(words("b")))),
	} {
		expectBlamed(t, name+", the same", b, s.runAll(), "")
		expectBlamed(t, name+", on workers", b, s.run(words("a"), words("b"), words("c")), "")
		expectBlamed(t, name+", a further leak in a shard", b, s.with("c", factory).run(words("c")), "c")
		expectBlamed(t, name+", a larger cache", b, s.with("a", cached("lib.build", 3)).runAll(), "a")
	}
	// Version 1 took one sighting for a singleton. A whole run that shows no such thing takes that back.
	once := suite{"a": {{functions: "factory pool", tidy: 1}}, "b": nil, "c": nil}
	old := strings.Replace(version1, "via: [pool]", "via: [pool | factory();]", 1)
	reporttest.Expect(t, "each_process", strings.Contains(fileAfter(t, old, once.runAll()), "each_process"), false)

	_, err := read([]byte(strings.Replace(version1, "total: 2 (128 bytes)", "total: 1", 1)))
	if err == nil || !strings.Contains(err.Error(), "its tests add up to 2 (128 bytes)") {
		t.Errorf("with too small a total: %v", err)
	}
}
