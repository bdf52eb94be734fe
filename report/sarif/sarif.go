// Package sarif writes a report for code scanning.
package sarif

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

// The limits of GitHub code scanning.
const (
	maxResults   = 5000 // it shows no more
	maxFlowSteps = 1000 // per result; it shows no more
	maxGzipBytes = 10_000_000
)

// resultsWithStacks is how many results have "stacks". GitHub ignores those, and they double a result's size.
const resultsWithStacks = 200

// object is a JSON object. SARIF nests too many small ones to give each a type.
type object = map[string]any

// Write writes SARIF 2.1.0 for GitHub code scanning. Paths are relative to
// root, the repository's folder; with an empty root no frame is inside it.
func Write(w io.Writer, r *report.Report, root string) error {
	s := &writer{Report: r, tree: newSourceTree(root), steps: map[*report.Frame]frameStep{}}
	total := s.addResults()
	keep := len(s.results)
	for keep > 1 && !s.fits(keep, total) {
		keep /= 2
	}
	return s.write(w, keep, total)
}

// write writes the document with the first results, each on a line of its own.
func (s *writer) write(w io.Writer, keep, total int) error {
	const marker = `"results":[`
	head, tail, _ := bytes.Cut(compactJSON(s.document(total-keep)), []byte(marker))
	out, separator := bufio.NewWriter(w), ""
	fmt.Fprintf(out, "%s%s", head, marker)
	for _, result := range s.results[:keep] {
		fmt.Fprintf(out, "%s\n%s", separator, result)
		separator = ","
	}
	fmt.Fprintf(out, "\n%s\n", tail)
	return out.Flush()
}

// fits reports whether GitHub would take that document.
func (s *writer) fits(keep, total int) bool {
	var packed bytes.Buffer // writing to it cannot fail
	packer := gzip.NewWriter(&packed)
	_ = s.write(packer, keep, total)
	_ = packer.Close()
	return packed.Len() <= maxGzipBytes
}

// compactJSON takes only strings, whole numbers, and maps and slices of them, for which encoding cannot fail.
func compactJSON(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.Clone(bytes.TrimSpace(text.Bytes()))
}

type writer struct {
	*report.Report
	tree    *sourceTree
	results [][]byte
	steps   map[*report.Frame]frameStep
}

func (s *writer) document(omitted int) object {
	var rules []object
	for _, rule := range report.Rules() {
		rules = append(rules, object{
			"id": rule.Name, "name": pascalCase(rule.Name),
			"shortDescription": textOf(rule.Title), "fullDescription": textOf(rule.Meaning),
			"help":       textOf(rule.Meaning + " " + rule.Help),
			"properties": object{"tags": []string{"opencl", "reliability"}},
		})
	}
	driver := object{"name": "cltrace", "rules": rules}
	if s.Version != "" {
		driver["version"] = s.Version
	}

	notices := []object{}
	notify := func(level, text string) {
		if text != "" {
			notices = append(notices, object{"level": level, "message": textOf(text)})
		}
	}
	doubts := s.DoubtText()
	notify("error", doubts)
	if omitted > 0 {
		notify("warning", fmt.Sprintf("Left out %s to stay within GitHub's limits. The JSON report has them all.",
			plain.Count(omitted, "result")))
	}
	if len(s.results) > resultsWithStacks {
		notify("note",
			fmt.Sprintf("Only the first %d results have stacks; the others have code flows.", resultsWithStacks))
	}
	for _, n := range s.Notes {
		notify("note", s.NoteWithLead(n))
	}
	notify("note", s.Reason)

	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": driver},
			"invocations": []object{{"executionSuccessful": doubts == "", "toolExecutionNotifications": notices}},
			"results":     []any{},
			"properties":  object{"verdict": s.Verdict},
		}},
	}
}

// pascalCase is how SARIF wants a rule's name: "OverRelease".
func pascalCase(name string) (joined string) {
	for word := range strings.SplitSeq(name, "-") {
		joined += strings.ToUpper(word[:1]) + word[1:]
	}
	return joined
}

// addResults puts first what a cut must keep: the verdict, then the entries that fail.
// It returns how many results there would be with no limit.
func (s *writer) addResults() (total int) {
	nowhere := &report.Frame{}
	if doubts := s.DoubtText(); doubts != "" {
		s.add(s.result(report.Unknown, "warning", "This run cannot be called clean: "+doubts, report.Unknown, nil, nowhere))
	}
	if s.FailsOnBudget() {
		s.add(s.result(report.RuleBudget, "error", s.Reason, report.RuleBudget, s.peakStacks(), nowhere))
	}
	for _, e := range s.Endings[:min(len(s.Endings), maxResults/2)] {
		s.add(s.result(e.Rule(), "warning", e.Text(), e.ID, e.Stacks(), nowhere))
	}
	causes := s.Results()
	total = len(s.results) + len(causes)
	for _, fails := range []bool{true, false} {
		for _, c := range causes {
			if c.Fails == fails && len(s.results) < maxResults {
				s.add(s.causeResult(c))
			}
		}
	}
	return total
}

func (s *writer) add(result object) { s.results = append(s.results, compactJSON(result)) }

func (s *writer) peakStacks() (stacks []report.TitledStack) {
	for _, site := range s.HighestPeak().Peak.Sites {
		stacks = append(stacks, report.TitledStack{Title: fmt.Sprintf("%s (%s at the peak)",
			site.Call, plain.Bytes(site.Bytes)), Frames: site.Stack})
	}
	return stacks
}
