package report

import (
	"bytes"
	"io"
	"reflect"
	"testing"
)

const exportHostile = "\"<b>]]>&\x1b[2J\x00\n\xff{0}[x](http:y)"

func exportStackOf(function, file string, line int) []Frame {
	return []Frame{
		{Module: "/usr/lib/libwrap.so", Offset: 0x10},
		{Function: function, File: file, Line: line, Module: "/repo/app"},
		{Function: "main", File: "/repo/src/main.c", Line: 9, Module: "/repo/app"},
	}
}

// exportSample is a judged report with every class of finding, of which an error and a leak fail.
func exportSample(name string) *Report {
	finding := func(fingerprint, baseline string, line int) Finding {
		return Finding{
			Kind: "buffer", Call: "clCreateBuffer", Fingerprint: fingerprint, Summary: "2 buffers of " + name, Fix: "release each",
			Stack: exportStackOf(name, "/repo/src/"+name+".c", line), Shares: []Share{{PID: 7}}, Baseline: baseline, Fails: baseline == New,
		}
	}
	known, added, misuse := finding("aa", Same, 10), finding("aa-2", New, 20), finding("bb", New, 30)
	known.Was = &Amount{2, 64}
	created := Reference{"clCreateBuffer", 1, known.Stack}
	return &Report{
		Version: "1.0.0", Verdict: Findings, Reason: "The gate failed: 1 new leak; 1 new error.",
		Processes: []Process{{PID: 7, Command: []string{"./" + name}, Complete: true, End: Exited, Seconds: 1.5}},
		Leaks: []Leak{
			{Finding: known, Amount: Amount{2, 64}, Holds: []Hold{{Kind: "buffer", Amount: Amount{1, 1000}}}},
			{Finding: added, Amount: Amount{2, 32}, Objects: []Object{{Name: name}}},
		},
		Held:   []Held{{Kind: "buffer", Call: "clCreateBuffer", Amount: Amount{1, 1000}, Stack: exportStackOf("parent", "/repo/src/parent.c", 5)}},
		Errors: []Error{{Type: OverRelease, Finding: misuse, Count: 1, Created: created, Released: &Reference{}, Earlier: &Life{Kind: "event"}}},
		Growth: []Growth{{Finding: finding("cc", "", 40), Amount: Amount{50, 0}}},
		Notes:  []Note{{Type: "hint", Message: name}},
		Sites: []Site{
			{Kind: "buffer", Call: "clCreateBuffer", Name: name, Stack: known.Stack, Live: Amount{2, 64}, Made: Amount{4, 128}, Leak: "aa"},
			{Kind: "image", Call: "clCreateImage", Live: Amount{1, 8}, Made: Amount{1, 8}, Leak: "suppressed"},
		},
	}
}

func exportWritten(t testing.TB, write func(io.Writer, *Report) error, r *Report) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func exportExpect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestHeadlinesHaveTheirLabelOnce(t *testing.T) {
	r := exportSample("f")
	r.Errors[0].Summary, r.Growth[0].Summary = r.Errors[0].summary(), "growth to 50 buffers"
	all := exportsOf(r)
	exportExpect(t, "error", all[0].headline(), "new over-release: a buffer is released after its last release")
	exportExpect(t, "leak", all[2].headline(), "new leak: 2 buffers of f")
	exportExpect(t, "growth", all[3].headline(), "growth to 50 buffers")
}
