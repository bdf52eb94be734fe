package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/report"
)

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
	if v.Grows != nil {
		f.Growing = true
		f.growthFacts(v.Grows.Finding)
	}
	for _, member := range v.WithGrowth() {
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
