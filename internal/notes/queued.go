package notes

import (
	"fmt"

	"cltrace/internal/base/plain"
	"cltrace/internal/table/timeline"
	"cltrace/report"
)

// pileUps tells of queues that were given many commands with no wait.
func (p *process) pileUps() {
	for _, pile := range p.PileUps {
		queue := p.Creation(pile.Queue).Frames
		p.note(report.NotePileUp, p.Call(pile.At).Frames, func(at string) string {
			return fmt.Sprintf("%s piled up on the queue made at %s with no finish, wait or blocking call, "+
				"chiefly from %s at %s. The driver keeps each until it has run; call clFinish now and then",
				plain.Count(pile.Count, "command"), where(queue), pile.At.Call(), at)
		})
	}
}

// queued tells of sites whose released objects piled up in the driver.
func (p *process) queued() {
	if len(p.Queued) == 0 {
		return
	}
	mostQueued := map[uint32]timeline.Level{}
	for _, queued := range p.Queued {
		mostQueued[queued.Site] = queued.Level
	}
	for numbers := range p.EachSite() {
		var queued report.Amount
		var made uint64
		for _, number := range numbers {
			queued.Add(mostQueued[number].Count, mostQueued[number].Bytes)
			made += p.Sites[number].Made
		}
		if !isPile(queued, made, p.History.MostBytes(numbers)) {
			continue
		}
		objects := plain.Count(queued.Count, p.nounAt(numbers[0]))
		p.note(report.NoteReleasedButQueued, p.Creation(numbers[0]).Frames, func(at string) string {
			return fmt.Sprintf("up to %s was released but still queued, in %s made at %s\n"+
				"The driver keeps each until the commands that use it have run, and the peak does not count that\n"+
				"Wait for them now and then, with clFinish or an event, or use one object again",
				plain.Bytes(queued.Bytes), objects, at)
		})
	}
}

// isPile tells a pile of queued objects from what a pipeline has in flight, which is a small part of all that its site
// makes, and from a batch that is released before it has run, which the peak has counted already.
func isPile(queued report.Amount, made, mostLiveBytes uint64) bool {
	isMuchOfAll := queued.Count >= 4 && queued.Bytes >= 16<<20 && queued.Count > made/4
	isLarge := queued.Count >= 16 && queued.Bytes >= 256<<20
	return (isMuchOfAll || isLarge) && queued.Bytes > 2*mostLiveBytes
}
