// Package memory tests what the built product says of crashes, of memory and of runs that did no work.
package memory

import (
	"fmt"
	"slices"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// eachMode compiles a program of testdata, and runs a test of it in each way of tracing.
func eachMode(t *testing.T, source string, test func(t *testing.T, mode harness.Mode, program string)) {
	program := harness.Compile(t, "testdata/"+source, "-lOpenCL")
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) { test(t, mode, program) })
}

// placeOf returns the file:line of the comment with some text in a program of testdata.
func placeOf(t *testing.T, source, comment string) string {
	t.Helper()
	return fmt.Sprintf("%s:%d", source, harness.LineOf(t, "testdata/"+source, "/* "+comment+" */"))
}

// notesAt checks that the notes of a type have exactly these places as their innermost frames, and returns them.
func notesAt(t *testing.T, r *report.Report, noteType string, places ...string) []report.Note {
	t.Helper()
	notes := slices.DeleteFunc(slices.Clone(r.Notes), func(n report.Note) bool { return n.Type != noteType })
	var got []string
	for _, note := range notes {
		place := ""
		if len(note.Stack) > 0 {
			place = note.Stack[0].Brief()
		}
		got = append(got, place)
	}
	if !slices.Equal(got, places) {
		t.Fatalf("notes of type %s are at %q, want %q; all notes: %+v", noteType, got, places, r.Notes)
	}
	return notes
}
