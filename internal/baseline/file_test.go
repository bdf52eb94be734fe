package baseline

import (
	"strings"
	"testing"
)

const sample = fileHeader + `cltrace_baseline: 1
tests_run: 2
symbols:
  app: lines
known:
  - finding: leak
    kind: buffer
    file: app.c
    frames:
      - make
      - lose | make();
    total: 2 (128 bytes)
    tests:
      a: 1 (64 bytes)
      b: 1 (64 bytes)
  - finding: leak
    kind: buffer
    file: app.c
    frames:
      - make
      - table | make();
    total: 1 (64 bytes)
    each_process: 1 (64 bytes)
    tests:
      a: 1 (64 bytes)
`

func TestTheFileIsSmallAndHasNoLineNumbers(t *testing.T) {
	var text strings.Builder
	r := suite{"a": {singleton, careless}, "b": {singleton, careless}}.run([]string{"a", "b"})
	if err := Write(&text, r); err != nil || text.String() != sample {
		t.Errorf("got %v and\n%s", err, &text)
	}
}

func TestWrongFilesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"baseline: 1", "baseline: 2\nnews: 1", "version 2"},
		{"known:", "<<<<<<< HEAD\nknown:", "line 6: a merge conflict"},
		{"each_process", "each_proces", "line 24: field each_proces not found"},
		{"2 (128 bytes)", "two", `line 13: "two" is not an amount`},
		{"2 (128 bytes)", "1", "entry 1 of known: its tests add up to 2 (128 bytes)"},
		{"    total: 2 (128 bytes)\n", "", "entry 1 of known: it has no total"},
		{"table |", "lose |", "entry 2 of known: it repeats"},
		{"kind: buffer", "kind: bufer", `kind is "bufer"`},
		{"finding: leak", "finding: leaks", `finding is "leaks"`},
		{"app: lines", "app: all", `symbols has "all"`},
		{"    kind", "\tkind", "not a valid baseline: line"},
	} {
		_, err := Read([]byte(strings.Replace(sample, c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "baseline.") {
			t.Errorf("with %q: got %v, want %q", c[1], err, c[2])
		}
	}
}
