package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"cltrace/internal/base/textfile"
)

// MaxFileBytes is the largest report or baseline that is read.
const MaxFileBytes = 256 << 20

// Load reads a file that --json wrote.
func Load(path string) (r *Report, err error) {
	text, err := textfile.Read(path, MaxFileBytes)
	if err == nil {
		r, err = ReadJSON(bytes.NewReader(text))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// ReadJSON reads what WriteJSON wrote. It refuses any other JSON, which would
// otherwise read as a report with nothing in it. Unknown fields are ignored.
func ReadJSON(in io.Reader) (*Report, error) {
	data, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("not a cltrace report: it is empty")
	}

	// The version comes first, since another one may give fields other types.
	var head struct{ Schema any }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, explainJSON(data, err)
	}
	switch version, _ := head.Schema.(float64); {
	case version > Schema:
		return nil, fmt.Errorf("the report has schema %v and this cltrace reads schema %d: upgrade cltrace, "+
			"or write the report again", version, Schema)
	case version != Schema:
		return nil, fmt.Errorf(`not a cltrace report: it has no "schema": %d; write one with --json`, Schema)
	}

	var stored document
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, explainJSON(data, err)
	}
	r := stored.report()
	if r.Leaks == nil || r.Errors == nil || r.Growth == nil {
		return nil, errors.New(`not a valid cltrace report: it lacks one of the arrays "leaks", "errors" and "growth"`)
	}
	err = r.Link()
	if err == nil {
		err = r.check()
	}
	if err != nil {
		return nil, fmt.Errorf("not a valid cltrace report: %w", err)
	}
	return r, nil
}

// goType is the name of an embedded struct, in the path to a field.
var goType = regexp.MustCompile(`[A-Z]\w*\.`)

// explainJSON gives a decoding error its line, in the reader's words and not Go's.
func explainJSON(data []byte, err error) error {
	line := func(offset int64) int {
		return 1 + bytes.Count(data[:min(max(offset-1, 0), int64(len(data)))], []byte("\n"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if errors.Is(json.NewDecoder(bytes.NewReader(data)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF) {
			return fmt.Errorf("line %d: the JSON ends early: the report is truncated", line(syntax.Offset))
		}
		return fmt.Errorf("line %d: not valid JSON: %w", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("line %d: not a cltrace report: it is a JSON %s", line(mismatch.Offset), mismatch.Value)
		}
		return fmt.Errorf("line %d: %q cannot be a JSON %s", line(mismatch.Offset),
			goType.ReplaceAllString(mismatch.Field, ""), mismatch.Value)
	}
	return err
}

// check finds what no report of cltrace's has, and what would make a comparison go wrong.
func (r *Report) check() error {
	if !slices.Contains([]string{Clean, Findings, Unknown}, r.Verdict) {
		return fmt.Errorf(`"verdict" is %.40q, not clean, findings or unknown`, r.Verdict)
	}
	seen := map[string]bool{}
	for _, f := range r.Judged() {
		switch {
		case f.Fingerprint == "":
			return fmt.Errorf(`a finding (%s) has no "fingerprint"`, f.Rule())
		case seen[f.Fingerprint]:
			return fmt.Errorf("two findings have the fingerprint %.40q", f.Fingerprint)
		}
		seen[f.Fingerprint] = true
	}
	return nil
}
