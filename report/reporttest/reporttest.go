// Package reporttest makes reports by hand, for tests.
package reporttest

import (
	"bytes"
	"io"
	"reflect"
	"slices"
	"testing"

	"cltrace/internal/advice"
	"cltrace/internal/cause"
	"cltrace/report"
)

// Hostile is text that no format may take for anything but text.
const Hostile = "\"<b>]]>&\x1b[2J\x00\n\xff{0}[x](http:y)"

// Stack makes a stack in app.c from function names, the innermost first.
func Stack(functions ...string) (stack report.Stack) {
	for i, name := range functions {
		stack = append(stack, &report.Frame{Function: name, File: "/src/app.c", Line: 10 * (i + 1), Module: "/src/app"})
	}
	return stack
}

// Leak makes a leak of buffers.
func Leak(fingerprint string, count, bytes uint64, functions ...string) *report.Finding {
	return &report.Finding{
		Class: report.ClassLeak, Kind: "buffer", Call: "clCreateBuffer", Fingerprint: fingerprint,
		Stack: Stack(functions...), Amount: report.Amount{Count: count, Bytes: bytes},
		Leak: &report.Leak{References: count},
	}
}

// Holding makes a leak hold an object of the report's Held.
func Holding(leak *report.Finding, held int, bytes uint64) *report.Finding {
	leak.Holds = append(leak.Holds, report.Hold{Held: held, Amount: report.Amount{Count: 1, Bytes: bytes}})
	return leak
}

// Held makes one released object.
func Held(bytes uint64) *report.Held {
	return &report.Held{Amount: report.Amount{Count: 1, Bytes: bytes}}
}

// Leaking makes a report of some leaks.
func Leaking(leaks ...*report.Finding) *report.Report { return &report.Report{Leaks: leaks} }

// Mixed has one finding of each class, all in the function work: the leak a, the error b and the growth c.
func Mixed() *report.Report {
	r := Leaking(Leak("a", 2, 100, "work", "main"))
	r.Errors = []*report.Finding{Leak("b", 1, 0, "work", "main")}
	r.Growth = []*report.Finding{Leak("c", 50, 0, "work", "main")}
	r.Errors[0].Call, r.Errors[0].Error = "clReleaseMemObject", &report.Error{Type: report.OverRelease}
	return Placed(r)
}

// Placed completes a report as far as the rules and the baseline need.
func Placed(r *report.Report) *report.Report {
	r.Frames = nil
	if err := r.Link(); err != nil {
		panic(err)
	}
	cause.Place(slices.Concat(r.All(), r.Fixed))
	return r
}

// Finished completes a report for the writers. It keeps the verdict, and the words that its findings came with.
func Finished(r *report.Report) *report.Report {
	cause.Group(Placed(r))
	given := map[*report.Finding][2]string{}
	for _, f := range r.All() {
		given[f] = [2]string{f.Summary, f.Fix}
	}
	advice.Word(r)
	for _, c := range slices.Concat(r.Listed, r.ListedUnconfirmed) {
		if words := given[c.Members[0]]; words[0] != "" && len(c.Members) == 1 {
			c.Summary, c.Fix, c.Members[0].Summary, c.Members[0].Fix = words[0], words[1], words[0], words[1]
		}
	}
	return r
}

// Written is what a format writes of a report, once that is Finished.
func Written(t testing.TB, write func(io.Writer, *report.Report) error, r *report.Report) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, Finished(r)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// Fingerprints joins those of the findings that are not hidden: leaks, then errors, then growth.
func Fingerprints(r *report.Report) (joined string) {
	for _, f := range report.Shown(r.Leaks, r.Errors, r.Growth) {
		joined += f.Fingerprint
	}
	return joined
}

// Expect fails a test unless two values are deeply equal.
func Expect[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
