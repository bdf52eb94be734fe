// Package text writes the report that people read in a terminal.
package text

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"cltrace/internal/base/builtin"
	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/report"
)

// Style is how a text report is to look.
type Style struct {
	Color bool
}

const findingsShown = 100 // of each list; the other formats have all

// The terminal's colours.
const (
	bold   = "1"
	dim    = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	cyan   = "36"
)

type writer struct {
	*bufio.Writer
	Style
	report      *report.Report
	entries     []*report.Cause
	live        []*report.Cause // and set aside. They are not among the entries
	place       *report.Frame   // of the entry being written
	isLesser    bool            // that entry stands below worse ones in a long report, and so is kept short
	titles      map[string]int  // how many entries have each kind and place
	stacksShown []report.Stack
	heldShown   map[*report.Held]bool
}

// paint is the only way by which text reaches the output, so that all of it is made harmless.
func (t *writer) paint(color, text string) string {
	text = plain.Text(text)
	if !t.Color || color == "" || text == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func (t *writer) line(indent int, color, format string, values ...any) {
	fmt.Fprintf(t, "%*s%s\n", indent, "", t.paint(color, fmt.Sprintf(format, values...)))
}

// Write writes the report for people, worst first. A clean run takes one line, unless its peak is large.
func Write(w io.Writer, r *report.Report, style Style) error {
	t := &writer{
		Writer: bufio.NewWriter(w), Style: style, report: r, titles: map[string]int{},
		heldShown: map[*report.Held]bool{},
	}
	// Built-in rules are not the reader's to prune.
	unusedRules := slices.DeleteFunc(slices.Clone(r.UnusedRules), func(s report.Suppression) bool {
		return builtin.Is(s.File)
	})
	findings := len(r.Listed) + len(r.ListedUnconfirmed)
	others := len(r.Fixed) + len(r.OtherNotes()) + len(r.Suppressed) + len(unusedRules)
	if r.Sequel == "" {
		t.endings()
	}
	if findings+others == 0 && len(r.Doubts) <= 1 && r.Verdict != report.Findings {
		t.oneLine()
		t.peak()
		return t.Flush()
	}
	t.live, t.entries = r.SplitLive()
	if len(t.entries) > 0 || len(r.Endings) == 0 {
		t.line(0, bold, "cltrace: %s", t.headline())
	}
	t.holders()
	t.findings()
	if r.Sequel != "" {
		t.WriteString("\n")
		t.endings()
	}
	t.foldLive()
	t.peak()
	t.sections(unusedRules)
	t.WriteString("\n")
	t.patches()
	t.verdict()
	return t.Flush()
}

func (t *writer) oneLine() {
	if t.report.Verdict != report.Clean || len(t.report.Processes) == 0 || t.report.MadeNothing() {
		t.verdict()
		return
	}
	t.line(0, green, "cltrace: clean: no leaks in %s, which made %s; the gate passed",
		t.subject(), plain.Count(t.report.Made(), "OpenCL object"))
}

func (t *writer) verdict() {
	color := map[string]string{report.Clean: green, report.Findings: red, report.Unknown: yellow}[t.report.Verdict]
	if color == green && t.report.MadeNothing() {
		color = yellow
	}
	t.line(0, color, "cltrace: %s", t.report.Reason)
}

func (t *writer) subject() string {
	if all := t.report.Processes; len(all) != 1 {
		return plain.Count(len(all), "process")
	}
	return t.report.Processes[0].Title()
}

func (t *writer) allRunning() bool {
	return len(t.report.Processes) > 0 && !slices.ContainsFunc(t.report.Processes, func(p report.Process) bool {
		return p.End != report.Running
	})
}

// sections writes what is not a finding of this run.
func (t *writer) sections(unusedRules []report.Suppression) {
	r := t.report
	section(t, "fixed since the baseline", r.ListedFixed, func(c *report.Cause) { t.line(2, green, "%s", brief(c)) })
	section(t, "live when sight of the process was lost, so perhaps no leak", r.ListedUnconfirmed,
		func(c *report.Cause) { t.line(2, "", "%s", brief(c)) })
	section(t, "suppressed", r.Suppressed, func(s report.Suppression) {
		t.line(2, "", "%s hid %s: %s", t.rule(s), plain.Count(s.Findings, "finding"), s.Words("object"))
	})
	section(t, "rules that hid nothing", unusedRules, func(s report.Suppression) { t.line(2, "", "%s", t.rule(s)) })
	section(t, "notes", distinctNotes(r.OtherNotes()), t.note)
	section(t, "hints", r.Hints, func(hint string) { t.line(2, dim, "%s", hint) })
	if r.Verdict != report.Unknown || len(r.Doubts) > 1 {
		section(t, "not known", distinctDoubts(r.Doubts), func(doubt string) { t.line(2, yellow, "%s", doubt) })
	}
}

func (t *writer) note(n report.Note) {
	lines := strings.Split(t.report.NoteText(n), "\n")
	t.line(2, yellow, "%s", lines[0])
	for _, line := range lines[1:] {
		t.line(4, "", "%s", line)
	}
	if n.Lead != nil {
		t.stack(n.Stack, "")
	}
}

func (t *writer) rule(s report.Suppression) string {
	if s.File == "" {
		return s.Rule
	}
	return fmt.Sprintf("%s (%s:%d)", s.Rule, frames.Relative(s.File, t.report.Listing.Folder), s.Line)
}

func section[T any](t *writer, title string, items []T, write func(T)) {
	if len(items) > 0 {
		t.WriteString("\n")
		t.line(0, bold, "%s:", title)
		some(t, 2, items, findingsShown, write)
	}
}

// some writes the first items, and says how many it left out.
func some[T any](t *writer, indent int, items []T, limit int, write func(T)) {
	for _, item := range items[:min(len(items), limit)] {
		write(item)
	}
	if len(items) > limit {
		t.line(indent, dim, "… and %s more; --json and --html have all", plain.Number(len(items)-limit))
	}
}
