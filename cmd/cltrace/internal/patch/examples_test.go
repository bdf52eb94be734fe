//go:build cgo

package patch

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cltrace/report"
)

// Each file in testdata has the sources of a program, each after a line "-- NAME --". One with a leak is an example.
// What the patch must put in stands «between these marks». Comments state the rest:
//
//	// leaks KIND [in FUNCTION]   the line is frame 0 of the leak
//	// from [FUNCTION]            it is the next frame
//	// refused: PATTERN           the refusal, followed by the advice
//	// left: PATTERN              what the patch says that it leaves
var (
	inserted = regexp.MustCompile(`(?s)«(.*?)»`)
	fileName = regexp.MustCompile(`(?m)^-- (.*) --\n`)
	frameAt  = regexp.MustCompile(`// (?:leaks (\w+)|from)(?: in (\w+))?`)
	expected = regexp.MustCompile(`// (refused|left): (.*)`)
)

// leakIn makes the report of a source's marked leak. Others are more files of the program.
func leakIn(path, text string, others ...string) *report.Report {
	leak := &report.Finding{Class: report.ClassLeak, Leak: &report.Leak{}}
	for i, line := range strings.Split(text, "\n") {
		match := frameAt.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		frame := report.Stack{
			{Function: match[2], File: path, Line: i + 1, Source: strings.TrimSpace(line), Owner: report.Own},
		}
		if leak.Kind = cmp.Or(match[1], leak.Kind); match[1] != "" {
			leak.Stack = append(frame, leak.Stack...)
		} else {
			leak.Stack = append(leak.Stack, frame...)
		}
	}
	causes := []*report.Cause{{Finding: leak, Members: []*report.Finding{leak}}}
	r := &report.Report{Causes: causes, Listed: causes, Frames: leak.Stack}
	for _, other := range others {
		r.Frames = append(r.Frames, &report.Frame{File: other, Owner: report.Own})
	}
	return r
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

// edited applies a cause's edits to the text of their file.
func edited(t *testing.T, text string, edits []report.Edit) string {
	lines := strings.SplitAfter(text, "\n")
	for _, e := range edits {
		rest := strings.Join(lines[e.Line-1:], "")
		if !strings.HasPrefix(rest, e.Old) {
			t.Errorf("line %d does not start %q", e.Line, e.Old)
		}
		if e.Old == "" {
			lines[e.Line-1] = e.New + lines[e.Line-1]
			continue
		}
		clear(lines[e.Line-1 : e.Line+strings.Count(strings.TrimSuffix(e.Old, "\n"), "\n")])
		lines[e.Line-1] = e.New
	}
	return strings.Join(lines, "")
}

func TestExamples(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txt")
	if len(archives) == 0 {
		t.Fatal("no examples")
	}
	for _, name := range archives {
		archive, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		folder, examples, others := t.TempDir(), map[string]string{}, []string{}
		texts := fileName.Split(string(archive), -1)[1:]
		for i, match := range fileName.FindAllStringSubmatch(string(archive), -1) {
			path := write(t, filepath.Join(folder, match[1]), inserted.ReplaceAllString(texts[i], ""))
			if frameAt.MatchString(texts[i]) {
				examples[match[1]] = texts[i]
			} else if isUnit(path) {
				others = append(others, path)
			}
		}
		for source, text := range examples {
			t.Run(filepath.Base(name)+"/"+source, func(t *testing.T) { tryExample(t, folder, source, text, others) })
		}
	}
}

func tryExample(t *testing.T, folder, source, text string, others []string) {
	before, after := inserted.ReplaceAllString(text, ""), inserted.ReplaceAllString(text, "$1")
	r := leakIn(filepath.Join(folder, source), before, others...)
	Propose(r, folder, "fix.diff")
	patch := r.Causes[0].Patch
	if got := edited(t, before, patch.Edits); got != after {
		t.Errorf("got\n%s", got)
	}
	said := map[string]string{"refused": strings.TrimSuffix(patch.Refusal+". "+patch.Advice, ". "), "left": patch.Left}
	patterns := map[string]string{"refused": "^$", "left": "^$"}
	if match := expected.FindStringSubmatch(before); match != nil {
		patterns[match[1]] = match[2]
	}
	for word, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(said[word]) {
			t.Errorf("%s: got %q, want %s", word, said[word], pattern)
		}
	}
}

func TestAnUnaskedReportReadsLittle(t *testing.T) {
	folder, text := t.TempDir(), ""
	for _, name := range []string{"a.h", "b.h", "c.h"} {
		write(t, filepath.Join(folder, name), "/*"+strings.Repeat(" ", unaskedSource/3)+"*/")
		text += `#include "` + name + "\"\n"
	}
	text += "void f(cl_context c) {\n    cl_event e = clCreateUserEvent(c, NULL); // leaks event\n}\n"
	for output, want := range map[string]int{"": 0, "fix.diff": 1} {
		r := leakIn(write(t, filepath.Join(folder, "main.c"), text), text)
		if Propose(r, folder, output); r.Patches.Patched != want {
			t.Errorf("with %q, %d causes are patched: %+v", output, r.Patches.Patched, r.Causes[0].Patch)
		}
	}
}

func TestTheEditsOfTwoCausesNest(t *testing.T) {
	folder, text := t.TempDir(), `void f(cl_context c, cl_command_queue q) {
    cl_event e;
    if (clEnqueueMarker(q, &e)) exit(1);
    cl_mem b = clCreateBuffer(c, 0, 8, NULL, NULL); // leaks buffer
    while (more()) {
«        cl_event previous_e = e;
»        if (clEnqueueMarkerWithWaitList(q, 1, &e, &e))« {» // leaks event
«            clReleaseMemObject(b);
»            return;
«        }
        if (previous_e != e) clReleaseEvent(previous_e);
»    }
    clReleaseEvent(e);
    clReleaseMemObject(b);
}
`
	before := inserted.ReplaceAllString(text, "")
	path := write(t, filepath.Join(folder, "main.c"), before)
	r := leakIn(path, before)
	event, buffer := r.Causes[0].Finding, &report.Finding{Leak: &report.Leak{}}
	buffer.Kind, buffer.Stack = "buffer", event.Stack[1:]
	r.Causes[0].Members = append(r.Causes[0].Members, buffer)
	Propose(r, folder, "fix.diff")
	if got := edited(t, before, r.Causes[0].Patch.Edits); got != inserted.ReplaceAllString(text, "$1") {
		t.Errorf("got\n%s", got)
	}
}
