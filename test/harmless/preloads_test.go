package harmless_test

import (
	"slices"
	"testing"

	"cltrace/report"
)

// These preloads lie about the time, files and the user. faketime's stat also crashes after its destructor has run.
func TestBesidePreloadsThatLie(t *testing.T) {
	t.Parallel()
	program := withDriver(t, "simple.c")
	for name, liar := range map[string][]string{
		"faketime":            {"faketime", "2001-06-01"},
		"faketime at x100000": {"faketime", "-f", "+0 x100000"},
		"fakeroot":            {"FAKEROOTEUID=4321", "fakeroot"},
	} {
		t.Run(name, func(t *testing.T) {
			inEachMode(t, 23, slices.Concat(liar, []string{program, "leak"}), func(t *testing.T, r *report.Report) {
				leaksFrom("new_buffer", "main")(t, r)
				const farTooLong = 200 // for any real run of the program, and short for the faked clock
				if p := r.Processes[0]; p.Seconds > farTooLong {
					t.Errorf("it is said to have run for %v s", p.Seconds)
				}
			})
		})
	}
}
