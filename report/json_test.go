package report_test

import (
	"bytes"
	"io"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/junit"
	"cltrace/report/reporttest"
	"cltrace/report/sarif"
	"cltrace/test/schemas"
)

const jsonSchemaPath = "../docs/report.schema.json"

func TestJSONFollowsItsSchema(t *testing.T) {
	validate := func(r *report.Report) error { return schemas.CheckReport(reporttest.Written(t, report.WriteJSON, r)) }
	hostile := reporttest.Sample(reporttest.Hostile)
	hostile.Growth[0].PerSecond = math.Inf(1)
	for _, r := range []*report.Report{{Verdict: report.Clean}, hostile} {
		if err := validate(r); err != nil {
			t.Error(err)
		}
	}
	reporttest.Expect(t, "the caller's nil is left alone", hostile.Leaks[0].History == nil, true)
	reporttest.Expect(t, "a wrong verdict is refused", validate(&report.Report{Verdict: "fine"}) != nil, true)
}

func TestJSONSchemaNamesEveryField(t *testing.T) {
	schema, err := os.ReadFile(jsonSchemaPath)
	if err != nil {
		t.Fatal(err)
	}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Slice, reflect.Pointer:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name == "-" || field.Type == reflect.TypeFor[[]*report.Cause]() {
					continue
				}
				if name != "" && !bytes.Contains(schema, []byte(`"`+name+`":`)) {
					t.Errorf("the schema lacks %s's %q", typ.Name(), name)
				}
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[report.Document]())
}

func TestJSONReadsBack(t *testing.T) {
	text := reporttest.Written(t, report.WriteJSON, reporttest.Sample(strings.ToValidUTF8(reporttest.Hostile, "")))
	r, err := report.ReadJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	var again bytes.Buffer
	if err := report.WriteJSON(&again, r); err != nil || !bytes.Equal(again.Bytes(), text) {
		t.Errorf("written again, it is %v and\n%s", err, &again)
	}
}

func TestJSONThatIsNoReport(t *testing.T) {
	good := string(reporttest.Written(t, report.WriteJSON, reporttest.Sample("f")))
	edit := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	for _, c := range [][2]string{
		{" \n", "it is empty"}, {"null", `no "schema"`}, {`{"runs": []}`, `no "schema"`}, {"[]", "it is a JSON array"},
		{"{\n\"schema\": 1,\n\"lea", "line 3: the JSON ends early"}, {"{\n<<<<<<< HEAD\n", "line 2: not valid JSON"},
		{good + good, "not valid JSON"}, {`{"schema": 2, "leaks": {}}`, "upgrade cltrace"},
		{`{"schema": 1, "verdict": "clean"}`, "lacks one of the arrays"},
		{edit(`"findings"`, `"ok"`), `"verdict" is "ok"`},
		{edit(`"pid": 7`, `"pid": "7"`), `line 9: "processes.pid" cannot be a JSON string`},
		{edit(`: "aa-2"`, `: ""`), `no "fingerprint"`}, {edit(`: "aa-2"`, `: "aa"`), "two findings"},
		{edit(`"held": 0`, `"held": 1`), `not in "held"`},
		{edit(`"process": 0`, `"process": -1`), `not in "processes"`},
	} {
		if _, err := report.ReadJSON(strings.NewReader(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got the error %v, want %q", c[0], err, c[1])
		}
	}
}

func FuzzReadJSON(f *testing.F) {
	f.Add([]byte(`{"schema":1,"verdict":"clean","leaks":[{"fingerprint":"a","holds":[{"held":0}]}],"held":[{}],"errors":[],"growth":[]}`))
	f.Add([]byte(
		`{"schema":1,"verdict":"unknown","leaks":[],"errors":[{"fingerprint":"a","stack":[{"line":3}]}],"growth":[]}`,
	))
	f.Fuzz(func(t *testing.T, text []byte) {
		r, err := report.ReadJSON(bytes.NewReader(text))
		if err != nil {
			return
		}
		if _, err := report.ReadJSON(bytes.NewReader(reporttest.Written(t, report.WriteJSON, r))); err != nil {
			t.Error(err)
		}
		reporttest.Written(t, junit.Write, r)
		reporttest.Written(t, func(w io.Writer, r *report.Report) error { return sarif.Write(w, r, "") }, r)
	})
}
