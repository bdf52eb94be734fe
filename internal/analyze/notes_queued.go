package analyze

import (
	"cltrace/internal/notes"
	"cltrace/internal/table/timeline"
	"cltrace/report"
)

// notePileUps tells of queues in which commands piled up.
func (b *Analysis) notePileUps(p *traced) {
	for _, pile := range p.PileUps {
		at := b.use(p, pile.At)
		b.note(p, report.NotePileUp, at.Stack,
			notes.PileUp{Commands: pile.Count, Call: at.Call, Queue: b.site(p, pile.Queue).stack.shown()})
	}
}

// noteQueued tells of sites whose released objects piled up in the driver.
func (b *Analysis) noteQueued(p *traced) {
	if len(p.Queued) == 0 {
		return
	}
	mostQueued := map[uint32]timeline.Level{}
	for _, queued := range p.Queued {
		mostQueued[queued.Site] = queued.Level
	}
	for numbers := range p.eachSite() {
		var queued report.Amount
		var made uint64
		for _, number := range numbers {
			queued.Add(mostQueued[number].Count, mostQueued[number].Bytes)
			made += p.Sites[number].Made
		}
		if !isPile(queued, made, p.History.MostBytes(numbers)) {
			continue
		}
		s := b.site(p, numbers[0])
		b.note(p, report.NoteReleasedButQueued, s.stack.shown(), notes.Queued{Most: s.objects(queued)})
	}
}

// isPile tells a pile of queued objects from what a pipeline has in flight, which is a small part of all that its site
// makes, and from a batch that is released before it has run, which the peak has counted already.
func isPile(queued report.Amount, made, mostLiveBytes uint64) bool {
	isMuchOfAll := queued.Count >= 4 && queued.Bytes >= 16<<20 && queued.Count > made/4
	isLarge := queued.Count >= 16 && queued.Bytes >= 256<<20
	return (isMuchOfAll || isLarge) && queued.Bytes > 2*mostLiveBytes
}
