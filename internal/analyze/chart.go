package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

const (
	causesCharted = 50 // the worst
	sitesCharted  = 12 // if there are fewer causes, the largest other sites make up this number
)

// causeList says where in report.Report.Listed each finding is.
type causeList map[*report.Finding]int

func listedCauses(r *report.Report) causeList {
	list := causeList{}
	for i, c := range r.Listed {
		for _, f := range c.WithGrowth() {
			list[f] = i
		}
	}
	return list
}

// of returns the position of the cause in which a site's leak or growth is listed. The site may be nil.
func (list causeList) of(p *traced, s *site) (position int, found bool) {
	if s == nil {
		return 0, false
	}
	if position, found = list[s.leaks[p.standing]]; !found {
		position, found = list[s.growth]
	}
	return position, found
}

// Chart gives each process's timeline a line for each listed cause, and then for the largest sites that have none.
// It also divides each peak among causes.
func (a *Analysis) Chart() {
	listed := listedCauses(a.Report)
	for _, p := range a.processes {
		if p.History == nil {
			continue
		}
		a.dividePeak(p)
		ofCause, others, one := map[int][]uint32{}, largest{limit: sitesCharted}, p.newSeries(0, nil)
		for numbers := range p.EachSite() {
			if position, found := listed.of(p, a.sites[p.SiteIDs[numbers[0]]]); found {
				ofCause[position] = append(ofCause[position], numbers...)
			} else {
				p.sumLevels(&one, numbers)
				others.offer(report.Amount{Count: slices.Max(one.Count), Bytes: slices.Max(one.Bytes)}, numbers)
			}
		}
		p.out.Timeline.Sites = a.lines(p, ofCause, others)
	}
}

func (a *Analysis) lines(p *traced, ofCause map[int][]uint32, others largest) (lines []report.Series) {
	var callers []*report.Frame
	add := func(line report.Series, blame report.Blame) {
		var caller *report.Frame
		if at := frames.CallerIndex(blame.Stack, blame.At); at >= 0 {
			caller = blame.Stack[at]
		}
		line.Label = blame.Place().Title()
		lines, callers = append(lines, line), append(callers, caller)
	}
	listed, positions := a.Report.Listed, slices.Sorted(maps.Keys(ofCause))
	// Listed by stack, growth comes after any number of leaks.
	slices.SortStableFunc(positions, func(a, b int) int { return growingFirst(listed[a]) - growingFirst(listed[b]) })
	for _, position := range positions[:min(len(positions), causesCharted)] {
		numbers := ofCause[position]
		line := p.newSeries(p.SiteIDs[numbers[0]].Kind, numbers)
		line.Fingerprint = listed[position].Fingerprint
		for _, number := range numbers {
			if s := a.sites[p.SiteIDs[number]]; !line.Growing && s.growsIn(p) {
				line.Growing, line.Fingerprint = true, s.growth.Fingerprint
			}
		}
		showHighest(&line, p, cmp.Or(listed[position].Grows, listed[position]))
		add(line, listed[position].Blame)
	}
	for _, other := range others.sites[:min(len(others.sites), max(sitesCharted-len(lines), sitesCharted/2))] {
		s := a.site(p, other.numbers[0])
		add(p.newSeries(s.kind, other.numbers), frames.Blame(s.Frames, 0))
	}
	distinguishLabels(lines, callers)
	return lines
}

// showHighest raises the top of a line to the level that its growth reached, which may have been between two points.
func showHighest(line *report.Series, p *traced, c *report.Cause) {
	for _, share := range c.Shares {
		if c.Class == report.ClassGrowth && share.Process == p.index {
			top := slices.Index(line.Count, slices.Max(line.Count))
			line.Count[top] = max(line.Count[top], share.Count)
			top = slices.Index(line.Bytes, slices.Max(line.Bytes))
			line.Bytes[top] = max(line.Bytes[top], share.Bytes)
		}
	}
}

func growingFirst(c *report.Cause) int {
	if c.Growth != nil || c.Grows != nil {
		return 0
	}
	return 1
}

// distinguishLabels adds the caller to the labels that lines of one kind share, and then a number if need be.
func distinguishLabels(lines []report.Series, callers []*report.Frame) {
	uses := map[[2]string]int{}
	for _, line := range lines {
		uses[[2]string{line.Kind, line.Label}]++
	}
	taken := map[[2]string]int{}
	for i := range lines {
		line := &lines[i]
		if uses[[2]string{line.Kind, line.Label}] > 1 && callers[i] != nil {
			line.Label += ", from " + callers[i].Title()
		}
		key := [2]string{line.Kind, line.Label}
		taken[key]++
		if taken[key] > 1 {
			line.Label += fmt.Sprintf(" (%d)", taken[key])
		}
	}
}
