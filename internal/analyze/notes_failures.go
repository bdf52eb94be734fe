package analyze

import (
	"cmp"

	"cltrace/internal/base/tally"
	"cltrace/internal/notes"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// noteShortages gives one note for each stack whose calls failed for want of memory.
func (b *Analysis) noteShortages(p *traced) {
	var counts tally.Of[callKey]
	first := map[callKey]snapshot.Shortage{}
	for _, s := range p.Shortages {
		key := b.keyAt(p, s.CallSite)
		counts.Add(key, s.Count)
		if _, known := first[key]; !known {
			first[key] = s
		}
	}
	for _, key := range counts.Keys() {
		s := first[key]
		b.note(p, report.NoteAllocationFailed, key.stack.shown(), notes.Shortage{
			Call: key.call.String(), Times: counts.Count(key), Status: calls.Status(s.Status), Size: s.Size,
			Seconds: seconds(s.Millis), Live: report.Amount(s.Live), Queued: s.Queued,
			Device: s.Memory[timeline.Device], Largest: b.largestAt(p, s),
		})
	}
}

// largestAt lists the largest sites that were live at a shortage.
func (b *Analysis) largestAt(p *traced, s snapshot.Shortage) (largest []*report.Finding) {
	for _, level := range s.Largest {
		largest = append(largest, b.site(p, level.Site).part(report.Amount(level.Level)))
	}
	return largest
}

func (s *site) objects(amount report.Amount) notes.Objects {
	return notes.Objects{Amount: amount, Noun: report.Noun(s.kind.String(), s.call.String()), Made: s.stack.shown()}
}

func (b *Analysis) noteFailedBuilds(p *traced) {
	var counts tally.Of[callKey]
	logs := map[callKey]string{}
	for _, build := range p.FailedBuilds {
		key := b.keyAt(p, build.CallSite)
		counts.Add(key, build.Count)
		logs[key] = cmp.Or(logs[key], build.Log)
	}
	for _, key := range counts.Keys() {
		b.note(p, report.NoteBuildFailed, key.stack.shown(),
			notes.FailedBuild{Call: key.call.String(), Times: counts.Count(key), Log: logs[key]})
	}
}
