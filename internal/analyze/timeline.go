package analyze

import (
	"slices"

	"cltrace/internal/cause"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

const (
	causesAtPeak = 10
	sitesAtPeak  = 200 // the largest, of which those are made up
)

// largest keeps the few largest of many sites, each by the tracker's numbers for it.
type largest struct {
	limit int
	sites []sizedSite
}

type sizedSite struct {
	report.Amount
	numbers []uint32
}

func (l *largest) offer(size report.Amount, numbers []uint32) {
	at := len(l.sites)
	for at > 0 && report.LargerFirst(size, l.sites[at-1].Amount) < 0 {
		at--
	}
	if at < l.limit {
		l.sites = slices.Insert(l.sites, at, sizedSite{size, slices.Clone(numbers)})
		l.sites = l.sites[:min(len(l.sites), l.limit)]
	}
}

// addTimeline gives a process its peak, and the history of each kind.
func (b *Analysis) addTimeline(p *traced) {
	h := p.History
	if h == nil {
		return
	}
	out := &b.Report.Processes[p.index]
	out.Launches = h.Launches
	out.Peak = report.Peak{Amount: report.Amount(h.Peak.Level), Seconds: seconds(h.Peak.Millis)}
	out.Timeline = report.Timeline{Created: h.Created, Resident: h.Resident}
	if slices.Max(h.Device) > 0 {
		out.Timeline.Device = h.Device
	}
	for _, millis := range h.Millis {
		out.Timeline.Seconds = append(out.Timeline.Seconds, seconds(millis))
	}

	var ofKind [calls.KindLimit][]uint32
	for numbers := range p.eachSite() {
		kind := p.siteIDs[numbers[0]].kind
		ofKind[kind] = append(ofKind[kind], numbers...)
	}
	for kind, numbers := range ofKind {
		if numbers != nil {
			out.Timeline.Kinds = append(out.Timeline.Kinds, p.newSeries(calls.Kind(kind), numbers))
		}
	}
}

func (b *Analysis) dividePeak(p *traced) {
	atPeak := largest{limit: sitesAtPeak}
	for numbers := range p.eachSite() {
		if share := p.shareOfPeak(numbers); share != (report.Amount{}) {
			atPeak.offer(share, numbers)
		}
	}
	var sites []*report.Finding
	for _, part := range atPeak.sites {
		sites = append(sites, b.site(p, part.numbers[0]).part(part.Amount))
	}
	parts := cause.Parts(sites)
	b.Report.Processes[p.index].Peak.Sites = parts[:min(len(parts), causesAtPeak)]
}

// part is some of a site's objects, as cause.Parts takes them.
func (s *site) part(amount report.Amount) *report.Finding {
	f := newFinding("", s.kind, s.call, s.stack)
	f.Amount, f.TidyFrames = amount, s.tidyFrames
	return f
}

func (p *traced) newSeries(kind calls.Kind, numbers []uint32) report.Series {
	points := len(p.History.Millis)
	series := report.Series{Kind: kind.String(), Count: make([]uint64, points), Bytes: make([]uint64, points)}
	p.sumLevels(&series, numbers)
	return series
}

// sumLevels sets a series to the sum of some of the tracker's sites.
func (p *traced) sumLevels(series *report.Series, numbers []uint32) {
	clear(series.Count)
	clear(series.Bytes)
	for _, number := range numbers {
		for i, level := range p.levelsOf(number) {
			series.Count[i] += level.Count
			series.Bytes[i] += level.Bytes
		}
	}
}

// levelsOf returns the levels of one of the tracker's sites, which last until the next call.
func (p *traced) levelsOf(number uint32) []timeline.Level {
	p.levels = p.History.Levels(p.levels[:0], number)
	return p.levels
}

func (p *traced) shareOfPeak(numbers []uint32) (share report.Amount) {
	for _, number := range numbers {
		level := p.History.AtPeak(number)
		share.Add(level.Count, level.Bytes)
	}
	return share
}
