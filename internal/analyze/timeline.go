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
func (p *traced) addTimeline() {
	h := p.History
	if h == nil {
		return
	}
	out := p.out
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
	for number, raw := range p.Sites {
		ofKind[raw.Kind] = append(ofKind[raw.Kind], uint32(number))
	}
	for kind, numbers := range ofKind {
		if numbers != nil {
			out.Timeline.Kinds = append(out.Timeline.Kinds, p.newSeries(calls.Kind(kind), numbers))
		}
	}
}

func (a *Analysis) dividePeak(p *traced) {
	atPeak := largest{limit: sitesAtPeak}
	for numbers := range p.EachSite() {
		var share report.Amount
		for _, number := range numbers {
			share.Add(p.History.AtPeak(number).Count, p.History.AtPeak(number).Bytes)
		}
		if share != (report.Amount{}) {
			atPeak.offer(share, numbers)
		}
	}
	var sites []*report.Finding
	for _, part := range atPeak.sites {
		sites = append(sites, a.site(p, part.numbers[0]).part(part.Amount))
	}
	parts := cause.Parts(sites)
	p.out.Peak.Sites = parts[:min(len(parts), causesAtPeak)]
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
