package web

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/report"
)

// pageData is what the page's script shows. Its text has been through plain.Text.
// Stacks refer to Frames by index, because large reports repeat most frames.
type pageData struct {
	Frames    []frameData   `json:"frames"`
	Endings   []endingData  `json:"endings"`
	IsSequel  bool          `json:"endingIsSequel"`
	Findings  []entryData   `json:"findings"`
	Processes []processData `json:"processes"`
	Warnings  []stackData   `json:"warnings"` // the serious notes, which stand at the top
	Notes     []stackData   `json:"notes"`
	Rules     [][]string    `json:"rules"`

	report     *report.Report
	frameIndex map[*report.Frame]int
}

type frameData struct {
	Function    string `json:"name,omitempty"`
	Title       string `json:"title"`
	Path        string `json:"path"`
	Source      string `json:"source,omitempty"`
	Inlined     bool   `json:"inlined,omitempty"`
	Interpreter bool   `json:"interpreter,omitempty"`
}

// stackData is a stack under a caption.
type stackData struct {
	Caption string `json:"caption"`
	Frames  []int  `json:"frames"`
	Lead    int    `json:"lead"`    // an index into Frames
	StartUp int    `json:"startUp"` // from which on the frames only started the program or the thread
	Cut     string `json:"cut,omitempty"`
}

type endingData struct {
	Title   string      `json:"title"`
	Details []stackData `json:"details"`
	Fix     string      `json:"fix,omitempty"`
}

type processData struct {
	Label     string          `json:"label"`
	Cells     []string        `json:"cells"`
	Timeline  report.Timeline `json:"timeline"`
	Peak      report.Peak     `json:"peak"` // without its sites
	PeakSites []stackData     `json:"peakSites"`
}

func newPageData(r *report.Report, entries []*report.Cause) *pageData {
	d := &pageData{IsSequel: r.Sequel != "", report: r, frameIndex: map[*report.Frame]int{}}
	for _, e := range r.Endings {
		d.Endings = append(d.Endings, d.ending(e))
	}
	for _, c := range entries {
		d.Findings = append(d.Findings, d.entry("", c))
	}
	for _, c := range r.ListedUnconfirmed {
		d.Findings = append(d.Findings, d.entry("unconfirmed-", c))
	}
	for _, c := range r.ListedFixed {
		d.Findings = append(d.Findings, d.fixed(c))
	}
	for _, p := range r.Processes {
		d.Processes = append(d.Processes, d.process(p))
	}
	for _, n := range r.OtherNotes() {
		if note := d.stack(r.NoteInALine(n), n.Stack); n.IsSerious() {
			d.Warnings = append(d.Warnings, note)
		} else {
			d.Notes = append(d.Notes, note)
		}
	}
	for _, hint := range r.Hints {
		d.Notes = append(d.Notes, d.stack("Hint: "+hint, nil))
	}
	for _, s := range r.Suppressed {
		d.rule(s, plain.Count(s.Findings, "finding")+": "+s.Words("object"))
	}
	for _, s := range r.UnusedRules {
		d.rule(s, "nothing (unused)")
	}
	return d
}

func (d *pageData) stack(caption string, stack report.Stack) stackData {
	return d.blamed(caption, stack, report.Blame{})
}

// blamed is a stack that leads with a finding's place, if it is the one that has that.
func (d *pageData) blamed(caption string, stack report.Stack, blame report.Blame) stackData {
	lead := blame.At
	if !slices.Equal(stack, blame.Stack) {
		lead = frames.LeadIndex(stack)
	}
	s := stackData{
		Caption: plain.Text(caption), Frames: make([]int, len(stack)),
		Lead: lead, StartUp: frames.StartUpIndex(stack, lead),
	}
	for i, f := range stack {
		index, known := d.frameIndex[f]
		if !known {
			index = len(d.Frames)
			d.frameIndex[f] = index
			d.Frames = append(d.Frames, newFrameData(f))
		}
		s.Frames[i] = index
	}
	return s
}

func newFrameData(f *report.Frame) frameData {
	return frameData{
		Function: plain.Text(f.Function), Title: plain.Text(f.Title()), Path: plain.Text(f.Path()),
		Source: plain.Text(strings.ReplaceAll(f.Source, "\t", " ")), Inlined: f.Inlined, Interpreter: f.Interpreter,
	}
}

func (d *pageData) ending(e *report.Ending) endingData {
	out := endingData{Title: plain.Text(e.Title), Fix: plain.Text(e.Fix)}
	for _, detail := range e.Details {
		for line := range strings.SplitSeq(detail.Text, "\n") {
			out.Details, detail.Stack = append(out.Details, d.stack(line, detail.Stack)), nil
		}
	}
	return out
}

func (d *pageData) process(p report.Process) processData {
	id, end, command := strconv.Itoa(p.PID), p.End, strings.Join(p.Command, " ")
	if p.Rank != nil {
		id += fmt.Sprintf(" (rank %d)", *p.Rank)
	}
	if p.Signal != "" {
		end += " by " + p.Signal
	}
	if !p.Complete {
		end += ", trace incomplete"
	}
	var created []string
	for _, kind := range slices.Sorted(maps.Keys(p.Created)) {
		created = append(created, plain.Count(p.Created[kind], report.Noun(kind, "")))
	}
	out := processData{
		Label: plain.Text("pid " + id + ": " + command),
		Cells: cellsOf(id, command, p.Host, end, secondsText(p.Seconds), plain.Number(p.Launches),
			plain.Bytes(p.Peak.Bytes), strings.Join(created, ", ")),
		Timeline: p.Timeline,
		Peak:     report.Peak{Amount: p.Peak.Amount, Seconds: p.Peak.Seconds},
	}
	out.Timeline.Kinds, out.Timeline.Sites = plainSeries(p.Timeline.Kinds), plainSeries(p.Timeline.Sites)
	rest := p.Peak.Amount
	for _, s := range p.Peak.Sites {
		out.PeakSites = append(out.PeakSites, d.stack(s.Words(report.Noun(s.Kind, s.Call))+" from "+s.Call+s.From(), s.Stack))
		rest.Count -= min(rest.Count, s.Count)
		rest.Bytes -= min(rest.Bytes, s.Bytes)
	}
	if rest.Count > 0 {
		out.PeakSites = append(out.PeakSites, d.stack(rest.Words("object")+" from other sites", nil))
	}
	return out
}

func (d *pageData) rule(s report.Suppression, hid string) {
	from := s.File
	if s.Line > 0 {
		from += ":" + strconv.Itoa(s.Line)
	}
	d.Rules = append(d.Rules, cellsOf(s.Rule, from, hid))
}

func plainSeries(series []report.Series) []report.Series {
	series = slices.Clone(series)
	for i := range series {
		s := &series[i]
		s.Kind, s.Label, s.Fingerprint = plain.Text(s.Kind), plain.Text(s.Label), plain.Text(s.Fingerprint)
	}
	return series
}

func cellsOf(cells ...string) []string {
	for i, cell := range cells {
		cells[i] = plain.Text(cell)
	}
	return cells
}

func secondsText(seconds float64) string { return fmt.Sprintf("%.2f s", seconds) }
