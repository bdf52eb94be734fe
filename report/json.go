package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
)

// WriteJSON writes the document that docs/report.schema.json describes. It encodes
// the items of each list one by one, because a large report is hundreds of megabytes.
func WriteJSON(w io.Writer, r *Report) error {
	shown := *r
	shown.Schema = Schema
	for _, list := range []*[]*Finding{&shown.Leaks, &shown.Errors, &shown.Growth, &shown.Unconfirmed} {
		*list = Shown(*list)
	}
	out, opening := &jsonWriter{Writer: bufio.NewWriter(w)}, "{"
	for field, value := range reflect.ValueOf(shown).Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" || options == "omitempty" && value.IsZero() {
			continue
		}
		fmt.Fprintf(out, "%s\n  %q: ", opening, name)
		opening = ","
		if value.Kind() == reflect.Slice && value.Len() > 0 {
			out.list(value, name == "fixed")
		} else {
			out.value(value, "  ")
		}
	}
	out.WriteString("\n}\n")
	return cmp.Or(out.err, out.Flush())
}

type jsonWriter struct {
	*bufio.Writer
	buffer bytes.Buffer
	err    error
}

func (out *jsonWriter) list(items reflect.Value, isFixed bool) {
	separator := "["
	for i := range items.Len() {
		out.WriteString(separator + "\n    ")
		item := items.Index(i).Interface()
		switch listed := item.(type) {
		case *Cause:
			item = listed.inJSON()
		case *Finding:
			item = listed.inJSON(isFixed)
		}
		out.value(reflect.ValueOf(item), "    ")
		separator = ","
	}
	out.WriteString("\n  ]")
}

func (out *jsonWriter) value(v reflect.Value, indent string) {
	out.buffer.Reset()
	encoder := json.NewEncoder(&out.buffer)
	encoder.SetIndent(indent, "  ")
	encoder.SetEscapeHTML(false)
	out.err = cmp.Or(out.err, encoder.Encode(withoutNulls(v).Interface()))
	out.Write(bytes.TrimSuffix(out.buffer.Bytes(), []byte("\n")))
}

// withoutNulls returns a copy of v in which nil slices and maps are empty, and
// numbers that JSON cannot spell are 0.
func withoutNulls(v reflect.Value) reflect.Value {
	switch v.Kind() {
	case reflect.Struct:
		out := reflect.New(v.Type()).Elem()
		for i := range v.NumField() {
			if field := out.Field(i); isStored(v.Type().Field(i)) {
				field.Set(withoutNulls(v.Field(i)))
			}
		}
		return out
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[Stack]() && !v.IsNil() {
			return v // a frame has nothing to mend, and is not worth a copy
		}
		out := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			out.Index(i).Set(withoutNulls(v.Index(i)))
		}
		return out
	case reflect.Map:
		if v.IsNil() {
			return reflect.MakeMap(v.Type())
		}
	case reflect.Pointer:
		if !v.IsNil() {
			out := reflect.New(v.Type().Elem())
			out.Elem().Set(withoutNulls(v.Elem()))
			return out
		}
	case reflect.Float64:
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return reflect.Zero(v.Type())
		}
	}
	return v
}

func isStored(field reflect.StructField) bool {
	return field.IsExported() && field.Tag.Get("json") != "-"
}
