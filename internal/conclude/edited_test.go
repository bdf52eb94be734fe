package conclude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"

	"cltrace/internal/gate"
	"cltrace/report"
	"cltrace/report/reporttest"
)

// edit changes each value of a JSON document in turn, and calls try while it is changed.
func edit(path string, value any, set func(any), try func(path string)) {
	var others []any
	switch value := value.(type) {
	case map[string]any:
		others = []any{map[string]any{}}
		for key, item := range value {
			edit(path+"."+key, item, func(v any) { value[key] = v }, try)
		}
	case []any:
		others = []any{[]any{}, append([]any{map[string]any{}}, value...), append([]any{nil}, value...)}
		if len(value) > 0 {
			edit(path+"[0]", value[0], func(v any) { value[0] = v }, try)
		}
	case string:
		others = []any{""}
	case float64:
		others = []any{-1, uint64(1<<64 - 1), 99}
	}
	for _, other := range others {
		set(other)
		try(fmt.Sprintf("%s = %.40v", path, other))
	}
	set(value)
}

// A report that was edited by hand is either refused, or can be compared and written.
func TestEditedReports(t *testing.T) {
	sample := func() *report.Report {
		r := reporttest.Sample("f")
		r.Leaks[1].Unbalanced = []report.Reference{r.Errors[0].Created}
		r.Unconfirmed, r.Fixed = []*report.Finding{reporttest.Leak("u", 1, 1, "f")}, []*report.Finding{r.Errors[0].AsFixed()}
		r.Suppressed = []report.Suppression{{Rule: "leak:f"}}
		r.Processes[0].Timeline = report.Timeline{Seconds: []float64{0}, Kinds: []report.Series{{Count: []uint64{1}}}}
		r.Processes[0].Peak.Sites = []report.PeakSite{{Stack: r.Leaks[0].Stack}}
		return reporttest.Finished(r)
	}
	var original bytes.Buffer
	var document any
	if err := errors.Join(report.WriteJSON(&original, sample()),
		json.Unmarshal(original.Bytes(), &document)); err != nil {
		t.Fatal(err)
	}
	accepted, budget := 0, new(uint64(1))
	edit("", document, func(v any) { document = v }, func(path string) {
		defer func() {
			if failure := recover(); failure != nil {
				t.Errorf("%s: %v", path, failure)
			}
		}()
		text, _ := json.Marshal(document) // it was JSON
		edited, err := report.ReadJSON(bytes.NewReader(text))
		if err != nil {
			return
		}
		accepted++
		budgets := gate.Policy{MaxLeakedBytes: budget, MaxPeakBytes: budget}
		given{Policy: budgets, baseline: edited}.judge(t, sample())
		given{Policy: budgets, baseline: sample()}.judge(t, edited)
		given{baseline: &report.Report{}}.judge(t, edited)
		for name, write := range writers {
			if err := write(io.Discard, edited); err != nil {
				t.Errorf("%s as %s: %v", path, name, err)
			}
		}
	})
	if accepted < 100 {
		t.Errorf("only %d edits were accepted", accepted)
	}
}
