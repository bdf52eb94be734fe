package pprof

import (
	"bytes"
	"testing"

	"github.com/google/pprof/profile"

	"cltrace/internal/base/plain"
	"cltrace/report"
	"cltrace/report/reporttest"
)

func TestPprofSamples(t *testing.T) {
	p, err := profile.ParseData(reporttest.Written(t, Write, reporttest.Sample(reporttest.Hostile)))
	if err != nil {
		t.Fatal(err)
	}
	var types, functions []string
	for _, typ := range p.SampleType {
		types = append(types, typ.Type)
	}
	reporttest.Expect(t, "types", types, []string{"alloc_objects", "alloc_space", "inuse_objects", "inuse_space"})

	leaked, suppressed, held, name := p.Sample[0], p.Sample[1], p.Sample[2], plain.Text(reporttest.Hostile)
	for _, location := range leaked.Location {
		functions = append(functions, location.Line[0].Function.Name)
	}
	reporttest.Expect(t, "stack", functions, []string{"libwrap.so+0x10", name, "main"})
	reporttest.Expect(t, "leaked", leaked.Value, []int64{4, 128, 2, 64})
	reporttest.Expect(t, "labels", leaked.Label,
		map[string][]string{"kind": {"buffer"}, "call": {"clCreateBuffer"}, "name": {name}, "state": {"leaked"}})
	reporttest.Expect(t, "pid", leaked.NumLabel["pid"], []int64{7})
	reporttest.Expect(t, "suppressed", suppressed.Value, []int64{1, 8, 0, 0})
	reporttest.Expect(t, "no stack", suppressed.Location[0].Line[0].Function.Name, "clCreateImage")
	reporttest.Expect(t, "held", []any{held.Value, held.Label["state"], held.NumLabel["pid"]},
		[]any{[]int64{0, 0, 0, 1000}, []string{"held"}, []int64{7}})
}

func TestPprofOfAReportReadFromJSON(t *testing.T) {
	r := reporttest.Sample("f")
	r.Leaks[0].Shares[0].Amount = r.Leaks[0].Amount
	r, err := report.ReadJSON(bytes.NewReader(reporttest.Written(t, report.WriteJSON, r)))
	if err != nil {
		t.Fatal(err)
	}
	p, err := profile.ParseData(reporttest.Written(t, Write, r))
	if err != nil {
		t.Fatal(err)
	}
	reporttest.Expect(t, "leaked", p.Sample[0].Value, []int64{2, 64, 2, 64})
	reporttest.Expect(t, "state", p.Sample[0].Label["state"], []string{"leaked"})
}
