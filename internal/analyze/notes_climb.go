package analyze

import (
	"cltrace/internal/notes"
	"cltrace/internal/table/blame"
	"cltrace/internal/table/timeline"
	"cltrace/report"
)

var noteOfPool = [timeline.Pools]string{
	timeline.Resident: report.NoteResidentMemory, timeline.Device: report.NoteDeviceMemory,
}

// noteClimbs tells of memory that climbs with no objects to explain it, and where it climbs.
func (b *Analysis) noteClimbs(p *traced) {
	if p.History == nil {
		return
	}
	for pool := range timeline.Pools {
		if climb, climbs := p.History.Climb(pool); climbs {
			b.noteClimb(p, pool, climb)
		}
	}
}

func (b *Analysis) noteClimb(p *traced, pool timeline.Pool, climb timeline.Climb) {
	answer := blame.Find(p.Measurements, pool)
	if answer.Where == blame.FirstTouch || climb.MayBeFirstUse && !answer.RulesOutCommands() {
		return // such a climb ends by itself
	}
	facts, noteType, during := notes.Climb{Climb: climb, Pool: pool, Where: answer.Where}, noteOfPool[pool], answer.Calls
	switch answer.Where {
	case blame.InsideCalls:
		noteType = report.NoteDriverMemory
	case blame.OtherThread:
		during = during[:1]
	default:
		during = nil
	}
	if len(during) == 0 {
		b.note(p, noteType, nil, facts)
	}
	for _, call := range during {
		at := b.use(p, call.CallSite)
		facts.Call, facts.BytesEach, facts.Times = at.Call, call.Bytes, uint64(call.Times)
		b.note(p, noteType, at.Stack, facts)
	}
}
