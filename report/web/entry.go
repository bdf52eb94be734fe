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

// entryData is the one shape in which every class of cause is listed.
type entryData struct {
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

func (f *entryData) section(title string, open bool, stacks []stackData) {
	if len(stacks) > 0 {
		f.Sections = append(f.Sections, sectionData{plain.Text(title), open, stacks})
	}
}

func (f *entryData) fact(name, value string) {
	f.Facts = append(f.Facts, [2]string{name, plain.Text(value)})
}

// entry takes what to put before the cause's id, so that it differs from those of other lists.
func (d *pageData) entry(prefix string, c *report.Cause) entryData {
	f := d.common(prefix, c)
	switch c.Class {
	case report.ClassError:
		d.misuse(&f, c)
	case report.ClassLeak:
		d.leak(&f, c)
	default:
		f.section("Created", true, d.own(c))
		f.growthFacts(c)
	}
	f.Summary += plain.Text(c.ScanTag())
	if c.Grows != nil {
		f.Growing = true
		f.growthFacts(c.Grows)
	}
	for _, member := range c.WithGrowth() {
		f.Members = append(f.Members, plain.Text(member.Fingerprint))
	}
	if c.Rule() == report.RuleUnconfirmed {
		f.fact("Unconfirmed", "live when sight of the process was lost; may have been released since")
	}
	for _, edit := range c.Edits() {
		for _, line := range append([]string{fmt.Sprintf("%s:%d", edit.File, edit.Line)}, edit.Lines()...) {
			f.Patch = append(f.Patch, plain.Text(strings.ReplaceAll(line, "\t", "    ")))
		}
	}
	var remarks []stackData
	for _, remark := range c.Remarks {
		remarks = append(remarks, d.stack(remark.Text, remark.Stack))
	}
	f.section("Also", true, remarks)
	var others []stackData
	for _, member := range c.Members[1:] {
		others = append(others, d.blamed(member.Summary, member.Blame.Stack, member.Blame))
	}
	f.section("The "+plain.Count(len(others), "other stack")+" of this cause", false, others)
	return f
}

func (d *pageData) fixed(c *report.Cause) entryData {
	f := d.common("fixed-", c)
	f.Class, f.Baseline, f.Fix = "fixed", "fixed", ""
	f.section("In the baseline", true, d.own(c))
	f.fact("Class", c.Class)
	return f
}

// own is the stack of a cause's creation, or of its offending call.
func (d *pageData) own(c *report.Cause) []stackData {
	stack := d.blamed(c.Call, c.Stack, c.Blame)
	stack.Cut = plain.Text(c.StackCut)
	return []stackData{stack}
}

func (d *pageData) common(prefix string, c *report.Cause) entryData {
	f := entryData{
		ID: prefix + plain.Text(c.ID), Class: c.Class, Kind: plain.Text(c.Kind), Amount: c.Amount,
		Summary: plain.Text(cmp.Or(c.Summary, c.Kind)), Fix: plain.Text(c.Fix),
		Baseline: plain.Text(c.Baseline), Fails: c.Fails, Fingerprint: plain.Text(c.Fingerprint),
	}
	if c.Was != nil {
		f.fact("Baseline had", c.Was.Words("object"))
	}
	if len(d.report.Processes) > 1 && len(c.Shares) > 0 {
		shares := make([]string, len(c.Shares))
		for i, s := range c.Shares {
			shares[i] = fmt.Sprintf("pid %d: %s", s.PID, s.Words("object"))
		}
		f.fact("Processes", strings.Join(shares, "; "))
	}
	return f
}

func (d *pageData) leak(f *entryData, c *report.Cause) {
	// A sub-buffer owns no bytes, so it is listed by those that it keeps alive.
	f.Class, f.Bytes = c.Rule(), max(c.Bytes, c.Frees)
	// The retains come first, because the line to edit is in the first of them and not at the creation.
	var retains []stackData
	for i, retain := range c.Unbalanced {
		blame := c.Blame
		if i > 0 {
			blame = frames.BlameRetain(retain.Stack, 0)
		}
		retains = append(retains, d.blamed(captionOf(retain), retain.Stack, blame))
	}
	f.section("Retained and never released", true, retains)
	f.section("Created", true, d.own(c))
	f.section("Or it may be one of these", true, d.references(c.Candidates...))
	f.section("Keeps alive, though released", true, d.holds(c.Holds))
	f.section("Every retain and release", false, d.references(c.History...))

	f.fact("At this site", fmt.Sprintf("%s made, %s released, %s owed",
		plain.Number(c.Made), plain.Number(c.Released), plain.Count(c.References, "reference")))
	for _, part := range []struct {
		name  string
		bytes uint64
	}{{"Owns", c.Bytes}, {"A fix frees", c.Frees}, {"Host memory", c.HostBytes}, {"Imported", c.ImportedBytes}} {
		if part.bytes > 0 {
			f.fact(part.name, plain.Bytes(part.bytes))
		}
	}
	for _, o := range c.Objects {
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

func (d *pageData) references(references ...report.Reference) (stacks []stackData) {
	for _, r := range references {
		if r.Call != "" || len(r.Stack) > 0 {
			stacks = append(stacks, d.stack(captionOf(r), r.Stack))
		}
	}
	return stacks
}

func captionOf(r report.Reference) string {
	if r.Count > 1 {
		return r.Call + " × " + plain.Number(r.Count)
	}
	return r.Call
}

func (d *pageData) misuse(f *entryData, c *report.Cause) {
	f.section("Offending call", true, d.own(c))
	f.fact("Type", c.Type)
	var earlier []stackData
	for _, call := range c.EarlierCalls() {
		earlier = append(earlier, d.blamed(call.Title, call.Frames, c.Blame))
	}
	f.section("Earlier calls", true, earlier)
	if !slices.Equal(c.Blame.Stack, c.Stack) {
		slices.Reverse(f.Sections) // the place is in the first of those
	}
	if life := c.Earlier; life != nil {
		f.section("The handle may be that of an earlier "+life.Kind+" at the same address", true,
			d.references(life.Created, life.Released))
	}
}

func (f *entryData) growthFacts(c *report.Cause) {
	if rates := c.Rates(); rates != "" {
		f.fact("Grows by", rates)
	}
	f.fact("Highest level", c.Words("object"))
}
