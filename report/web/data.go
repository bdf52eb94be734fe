package web

import (
	"cmp"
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
	Findings  []findingData `json:"findings"`
	Processes []processData `json:"processes"`
	Warnings  []stackData   `json:"warnings"` // the serious notes, which stand at the top
	Notes     []stackData   `json:"notes"`
	Rules     [][]string    `json:"rules"`

	report     *report.Report
	frameIndex map[*report.Frame]int
}

type frameData struct {
	Function    string `json:"name,omitempty"`
	Place       string `json:"place"`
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

type sectionData struct {
	Title  string      `json:"title"`
	Open   bool        `json:"open,omitempty"`
	Stacks []stackData `json:"stacks"`
}

// findingData is the one shape in which every class of finding is listed.
type findingData struct {
	ID       string `json:"id"` // in the entry's address
	Class    string `json:"class"`
	Kind     string `json:"kind"`
	Summary  string `json:"summary"`
	Fix      string `json:"fix"`
	Baseline string `json:"baseline,omitempty"`
	Fails    bool   `json:"fails,omitempty"`
	Growing  bool   `json:"growing,omitempty"` // a leak whose sites grow too
	report.Amount
	Members     []string      `json:"members"` // the fingerprints of all its findings
	Fingerprint string        `json:"fingerprint"`
	Sections    []sectionData `json:"sections"` // the first stack has the line to look at
	Facts       [][2]string   `json:"facts"`
	Objects     [][]string    `json:"objects,omitempty"`
	Patch       []string      `json:"patch,omitempty"` // the lines of its edits, each edit after its position
}

type processData struct {
	Label     string          `json:"label"`
	Cells     []string        `json:"cells"`
	Timeline  report.Timeline `json:"timeline"`
	Peak      report.Peak     `json:"peak"` // without its sites
	PeakSites []stackData     `json:"peakSites"`
}

func newPageData(r *report.Report, entries []*report.Cause) *pageData {
	d := &pageData{report: r, frameIndex: map[*report.Frame]int{}}
	d.IsSequel = r.Sequel != ""
	for _, e := range r.Endings {
		d.Endings = append(d.Endings, d.ending(e))
	}
	for _, e := range entries {
		d.Findings = append(d.Findings, d.entry(e))
	}
	for _, e := range r.ListedUnconfirmed {
		f := d.entry(e)
		f.ID = report.RuleUnconfirmed + "-" + f.ID
		d.Findings = append(d.Findings, f)
	}
	for _, gone := range r.ListedFixed {
		f := d.common("fixed", "In the baseline", gone.Finding, gone.Amount)
		f.ID, f.Baseline, f.Fix = "fixed-"+plain.Text(gone.ID), "fixed", ""
		f.Sections[0].Stacks[0].leadWith(gone.Stack, max(0, slices.Index(gone.Stack, gone.Place())))
		f.fact("Class", gone.Class)
		d.Findings = append(d.Findings, f)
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
	s := stackData{Caption: plain.Text(caption), Frames: make([]int, len(stack))}
	s.leadWith(stack, frames.LeadIndex(stack))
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

func (s *stackData) leadWith(stack report.Stack, lead int) {
	s.Lead, s.StartUp = lead, frames.StartUpIndex(stack, lead)
}

func newFrameData(f *report.Frame) frameData {
	return frameData{
		Function: plain.Text(f.Function), Place: plain.Text(f.Title()), Path: plain.Text(f.Path()),
		Source: plain.Text(strings.ReplaceAll(f.Source, "\t", " ")), Inlined: f.Inlined, Interpreter: f.Interpreter,
	}
}

func (d *pageData) references(references ...report.Reference) []stackData {
	var stacks []stackData
	for _, r := range references {
		if r.Call == "" && len(r.Stack) == 0 {
			continue
		}
		if r.Count > 1 {
			r.Call += " × " + plain.Number(r.Count)
		}
		stacks = append(stacks, d.stack(r.Call, r.Stack))
	}
	return stacks
}

func (f *findingData) section(title string, open bool, stacks []stackData) {
	if len(stacks) > 0 {
		f.Sections = append(f.Sections, sectionData{plain.Text(title), open, stacks})
	}
}

func (f *findingData) fact(name, value string) {
	f.Facts = append(f.Facts, [2]string{name, plain.Text(value)})
}

func (d *pageData) entry(v *report.Cause) findingData {
	var f findingData
	switch v.Class {
	case report.ClassError:
		f = d.misuse(v.Finding)
	case report.ClassLeak:
		f = d.leak(v.Rule(), v.Finding)
	default:
		f = d.growth(v.Finding)
	}
	if len(f.Sections[0].Stacks[0].Frames) == len(v.Blame.Stack) {
		f.Sections[0].Stacks[0].leadWith(v.Blame.Stack, v.Blame.At)
	}
	f.ID = plain.Text(v.ID)
	f.Summary += plain.Text(v.ScanTag())
	members := v.Members
	if v.Grows != nil {
		f.Growing, members = true, slices.Concat(members, v.Grows.Members)
		f.growthFacts(v.Grows.Finding)
	}
	for _, member := range members {
		f.Members = append(f.Members, plain.Text(member.Fingerprint))
	}
	if v.Rule() == report.RuleUnconfirmed {
		f.fact("Unconfirmed", "live when sight of the process was lost; may have been released since")
	}
	for _, edit := range v.Edits() {
		for _, line := range append([]string{fmt.Sprintf("%s:%d", edit.File, edit.Line)}, edit.Lines()...) {
			f.Patch = append(f.Patch, plain.Text(strings.ReplaceAll(line, "\t", "    ")))
		}
	}
	var remarks []stackData
	for _, remark := range v.Remarks {
		remarks = append(remarks, d.stack(remark.Text, remark.Stack))
	}
	f.section("Also", true, remarks)
	var others []stackData
	for _, member := range v.Members[1:] {
		others = append(others, d.stack(member.Summary, member.Blame.Stack))
	}
	f.section("The "+plain.Count(len(others), "other stack")+" of this cause", false, others)
	return f
}

func (d *pageData) common(class, stackTitle string, from *report.Finding, amount report.Amount) findingData {
	f := findingData{
		Class: class, Kind: plain.Text(from.Kind), Summary: plain.Text(cmp.Or(from.Summary, from.Kind)),
		Fix:      plain.Text(from.Fix),
		Baseline: plain.Text(from.Baseline), Fails: from.Fails, Amount: amount,
		Fingerprint: plain.Text(from.Fingerprint),
	}
	stack := d.stack(from.Call, from.Stack)
	stack.Cut = plain.Text(from.StackCut)
	f.section(stackTitle, true, []stackData{stack})
	if from.Was != nil {
		f.fact("Baseline had", from.Was.Words("object"))
	}
	if len(d.report.Processes) > 1 && len(from.Shares) > 0 {
		shares := make([]string, len(from.Shares))
		for i, s := range from.Shares {
			shares[i] = fmt.Sprintf("pid %d: %s", s.PID, s.Words("object"))
		}
		f.fact("Processes", strings.Join(shares, "; "))
	}
	return f
}

func (d *pageData) leak(class string, l *report.Finding) findingData {
	// A sub-buffer owns no bytes, so it is listed by those that it keeps alive.
	f := d.common(class, "Created", l, report.Amount{Count: l.Count, Bytes: max(l.Bytes, l.Frees)})
	// The retain comes first, because the line to edit is there and not at the creation.
	created := f.Sections
	f.Sections = nil
	var retains []stackData
	for _, retain := range l.Unbalanced {
		retains = append(retains, d.references(retain)...)
		if lead, isWrapped := frames.Retainer(retain.Stack); isWrapped {
			retains[len(retains)-1].leadWith(retain.Stack, slices.Index(retain.Stack, lead))
		}
	}
	f.section("Retained and never released", true, retains)
	f.Sections = append(f.Sections, created...)
	f.section("Or it may be one of these", true, d.references(l.Candidates...))
	f.section("Keeps alive, though released", true, d.holds(l.Holds))
	f.section("Every retain and release", false, d.references(l.History...))

	f.fact("At this site", fmt.Sprintf("%s made, %s released, %s owed",
		plain.Number(l.Made), plain.Number(l.Released), plain.Count(l.References, "reference")))
	for _, part := range []struct {
		name  string
		bytes uint64
	}{{"Owns", l.Bytes}, {"A fix frees", l.Frees}, {"Host memory", l.HostBytes}, {"Imported", l.ImportedBytes}} {
		if part.bytes > 0 {
			f.fact(part.name, plain.Bytes(part.bytes))
		}
	}
	for _, o := range l.Objects {
		var details []string
		if o.Name != "" {
			details = append(details, `"`+o.Name+`"`)
		}
		for _, key := range slices.Sorted(maps.Keys(o.Details)) {
			details = append(details, key+": "+o.Details[key])
		}
		f.Objects = append(f.Objects,
			cellsOf(o.Handle, fmt.Sprintf("%d / %d", o.PID, o.Thread), secondsText(o.AgeSeconds),
				plain.Number(o.References), plain.Bytes(o.Bytes), strings.Join(details, ", ")))
	}
	return f
}

func (d *pageData) holds(holds []report.Hold) []stackData {
	var stacks []stackData
	for _, h := range holds {
		caption := h.Words(report.Noun(h.Kind, "")) + " from " + h.Of.Call
		if h.Shared {
			caption += ", shared with another leak"
		}
		stacks = append(stacks, d.stack(caption, h.Of.Stack))
	}
	return stacks
}

func (d *pageData) misuse(e *report.Finding) findingData {
	f := d.common("error", "Offending call", e, report.Amount{Count: e.Count})
	f.fact("Type", e.Type)
	var earlier []stackData
	for _, call := range e.EarlierCalls() {
		earlier = append(earlier, d.stack(call.Title, call.Frames))
	}
	f.section("Earlier calls", true, earlier)
	if e.Earlier != nil {
		f.section("The handle may be that of an earlier "+e.Earlier.Kind+" at the same address", true,
			d.references(e.Earlier.Created, e.Earlier.Released))
	}
	return f
}

func (d *pageData) growth(g *report.Finding) findingData {
	f := d.common("growth", "Created", g, g.Amount)
	f.growthFacts(g)
	return f
}

func (f *findingData) growthFacts(g *report.Finding) {
	if rates := g.Rates(); rates != "" {
		f.fact("Grows by", rates)
	}
	f.fact("Highest level", g.Words("object"))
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
