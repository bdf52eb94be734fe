package sarif

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/report"
)

func (s *writer) causeResult(c *report.Cause) object {
	level := "warning"
	switch {
	case c.Fails:
		level = "error"
	case c.IsTolerated():
		level = "note"
	}
	message := c.Headline() + "."
	for _, remark := range c.Remarks {
		if len(remark.Stack) > 0 {
			remark.Text += " at " + frames.Lead(remark.Stack).Brief()
		}
		message += " Also: " + remark.Text + "."
	}
	if c.Fix != "" {
		message += " Fix: " + strings.TrimSuffix(c.Fix, ".") + "."
	}
	result := s.result(c.Rule(), level, message, c.ID, c.Stacks(), c.Place())
	result["properties"] = object{"kind": c.Kind, "call": c.Call, "count": c.Count, "bytes": c.Bytes}
	if fix := s.fix(c); fix != nil {
		result["fixes"] = []object{fix}
	}
	if c.Baseline != "" {
		result["baselineState"] = map[string]string{
			report.New: "new", report.Grown: "updated", report.Shrunk: "updated", report.Same: "unchanged",
		}[c.Baseline]
	}
	return result
}

func (s *writer) result(
	rule, level, message, fingerprint string, stacks []report.TitledStack, place *report.Frame,
) object {
	location, inside := s.location(place)
	if !inside || frames.IsLibrary(place) {
		location, inside = s.primaryLocation(stacks)
	}
	if !inside && len(stacks) > 0 {
		message += " No frame is in the repository; the nearest is " + frames.Lead(stacks[0].Frames).Label() + "."
	}
	result := object{
		"ruleId": rule, "level": level, "locations": []object{location},
		// GitHub's upload adds primaryLocationLineHash, and warns of one that it did not compute.
		"partialFingerprints": object{"cltrace/v1": fingerprint},
	}

	// GitHub shows code flows and ignores stacks; other viewers prefer stacks.
	var whole, flows []json.RawMessage
	room := maxFlowSteps
	for _, stack := range stacks {
		var frames, steps []json.RawMessage
		for _, f := range stack.Frames {
			step := s.step(f)
			frames = append(frames, step.text)
			if step.inside {
				steps = append(steps, step.text)
			}
		}
		fitting := min(len(steps), max(room, 0))
		room, steps = room-len(steps), steps[:fitting]
		title := textOf(stack.Title)
		if len(frames) > 0 && len(s.results) < resultsWithStacks {
			// The schema wants the stacks to differ, and two retains on one line do not.
			text := compactJSON(object{"message": title, "frames": frames})
			if !slices.ContainsFunc(whole, func(other json.RawMessage) bool { return bytes.Equal(other, text) }) {
				whole = append(whole, text)
			}
		}
		if len(steps) > 0 {
			slices.Reverse(steps)
			flows = append(flows,
				compactJSON(object{"message": title, "threadFlows": []object{{"locations": steps}}}))
		}
	}
	if room < 0 {
		message += fmt.Sprintf(" The paths leave out %s to stay within GitHub's limits.", plain.Count(-room, "frame"))
	}
	result["message"] = textOf(message)
	if len(whole) > 0 {
		result["stacks"] = whole
	}
	if len(flows) > 0 {
		result["codeFlows"] = flows
	}
	return result
}

// frameStep is a frame of a stack or of a code flow, and whether it is in the repository.
type frameStep struct {
	text   json.RawMessage
	inside bool
}

func (s *writer) step(f *report.Frame) frameStep {
	step, known := s.steps[f]
	if !known {
		location, inside := s.location(f)
		step = frameStep{compactJSON(object{"location": location}), inside}
		s.steps[f] = step
	}
	return step
}

// primaryLocation is the line to edit. GitHub refuses a result with no file, so
// when no frame is in the repository the program's name stands in for one.
func (s *writer) primaryLocation(stacks []report.TitledStack) (location object, inside bool) {
	// A virtual environment may be in the repository's folder: it is the last resort.
	for _, libraries := range []bool{false, true} {
		for _, stack := range stacks {
			own := slices.DeleteFunc(slices.Clone(stack.Frames), func(f *report.Frame) bool {
				return s.tree.path(f) == "" || frames.IsLibrary(f) && !libraries
			})
			if len(own) == 0 {
				continue
			}
			lead := frames.Lead(own)
			if stack.IsRetain {
				lead, _ = frames.Retainer(own)
			}
			return s.location(lead)
		}
	}
	program := s.Program()
	if !filepath.IsLocal(program) || program == "." {
		program = "program"
	}
	return object{"physicalLocation": fileLocation(program, 1)}, false
}

func (s *writer) location(f *report.Frame) (location object, inside bool) {
	path := s.tree.path(f)
	if path == "" {
		return object{"message": textOf(f.Label())}, false
	}
	return object{
		"message": textOf(cmp.Or(f.Function, f.Brief())), "physicalLocation": fileLocation(path, f.Line),
	}, true
}

func fileLocation(path string, line int) object {
	// A colon in the first segment would read as a scheme.
	uri := strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A")
	return object{
		"artifactLocation": object{"uri": uri, "uriBaseId": "%SRCROOT%"},
		"region":           object{"startLine": max(line, 1)},
	}
}

var (
	braces   = strings.NewReplacer("{", "{{", "}", "}}")
	brackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// textOf escapes what SARIF would read as a placeholder or as a link.
func textOf(text string) object {
	text = braces.Replace(plain.Text(text))
	if strings.ContainsAny(text, "[]") {
		text = brackets.Replace(text)
	}
	return object{"text": text}
}
