package cases

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"cltrace/test/harness"
)

// document is the part of a JSON report that a case can speak of. It is read as a user's script would read it, and
// not through cltrace's own types, so that a renamed field fails the cases.
type document struct {
	Verdict                                    string
	Leaks, Held, Errors, Growth, Causes, Notes []item
	Processes                                  []struct {
		Complete bool
		InCall   []item `json:"in_call"`
	}
}

// item is an element of any of the document's lists.
type item struct {
	Kind, Type, Call   string
	Count, Bytes, Lost uint64
	Live               bool
	Stack              []frame
	Place              frame
	Unbalanced         []item
	LastUse            *item `json:"last_use"`
}

type frame struct {
	Function, File, Module string
	Line                   int
}

func readDocument(t *testing.T, path string) (d document) {
	t.Helper()
	if err := json.Unmarshal([]byte(harness.Read(t, path)), &d); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return d
}

// lineOf returns the line of the case that a stack points at, or else describes its frame 0.
func (a *answer) lineOf(stack []frame) string {
	if len(stack) == 0 {
		return "an empty stack"
	}
	isOurs := func(f frame) bool { return filepath.Base(f.File) == a.file }
	isVia := func(f frame) bool { return isOurs(f) && slices.Contains(a.via, f.Line) }
	f := stack[max(0, slices.IndexFunc(stack, isVia))]
	if !isOurs(f) {
		return fmt.Sprintf("%+v", f)
	}
	return lineName(f.Line)
}

// observe sums the figures of reports, as far as the case has a word on them.
func (a *answer) observe(documents []document) map[figure]uint64 {
	seen := map[figure]uint64{}
	add := func(class string, stack []frame, what string, count, bytes uint64) {
		if !a.compared[class] {
			return
		}
		seen[figure{class, a.lineOf(stack), what}] += count
		size := figure{class, a.lineOf(stack), what + " bytes"}
		if _, isStated := a.figures[size]; isStated {
			seen[size] += bytes
		}
	}
	addOne := func(class string, stack []frame, what string) { add(class, stack, what, 1, 0) }
	for _, d := range documents {
		for _, leak := range d.Leaks {
			class := "leak"
			if leak.Live {
				class = "live"
			}
			add(class, leak.Stack, leak.Kind, leak.Count, leak.Bytes)
			for _, retain := range leak.Unbalanced {
				add("unbalanced", retain.Stack, leak.Kind, retain.Count, 0)
			}
			if leak.Lost > 0 {
				addOne("lost", leak.Stack, leak.Kind)
			}
			if leak.LastUse != nil {
				addOne("last-use", leak.LastUse.Stack, leak.Kind)
			}
		}
		for _, held := range d.Held {
			add("held", held.Stack, held.Kind, held.Count, held.Bytes)
		}
		for _, cause := range d.Causes {
			add("cause", []frame{cause.Place}, cause.Kind, cause.Count, cause.Bytes)
		}
		for _, e := range d.Errors {
			addOne("error", e.Stack, e.Type+" "+e.Kind)
		}
		for _, growth := range d.Growth {
			addOne("growth", growth.Stack, growth.Kind)
		}
		for _, note := range d.Notes {
			addOne(noteClass(note.Type), note.Stack, "")
		}
		for _, process := range d.Processes {
			for _, call := range process.InCall {
				addOne("in-call", call.Stack, call.Call)
			}
		}
	}
	return seen
}
