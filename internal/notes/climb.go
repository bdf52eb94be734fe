package notes

import (
	"fmt"

	"cltrace/internal/base/plain"
	"cltrace/internal/table/blame"
	"cltrace/internal/table/timeline"
	"cltrace/report"
)

// poolWords has what differs between the notes on the two pools of memory.
var poolWords = [timeline.Pools]struct{ noteType, name, unknown, between string }{
	timeline.Resident: {
		noteType: report.NoteResidentMemory,
		name:     "resident memory",
		unknown:  "so the cause is the heap or the driver",
		between:  "Look at the program's own allocations with a heap profiler",
	},
	timeline.Device: {
		noteType: report.NoteDeviceMemory,
		name:     "the device's memory",
		unknown:  "so the cause is the driver, or something else that uses the device",
		between:  "Look at what else uses the device: OpenGL, Vulkan, CUDA or, in a container, another process",
	},
}

// climbs tells of memory that climbs with no objects to explain it, and where it climbs.
func (p *process) climbs() {
	if p.History == nil {
		return
	}
	for pool := range timeline.Pools {
		if climb, climbs := p.History.Climb(pool); climbs {
			p.climb(pool, climb)
		}
	}
}

func (p *process) climb(pool timeline.Pool, climb timeline.Climb) {
	words, objects, objectsRose := poolWords[pool], "stayed flat", climb.Objects > 1
	if objectsRose {
		objects = "rose in number but hardly in size"
	}
	text := fmt.Sprintf("%s climbed from %s to %s while OpenCL objects %s",
		words.name, plain.Bytes(climb.From), plain.Bytes(climb.To), objects)

	switch answer := blame.Find(p.Measurements, pool); {
	case answer.Where == blame.FirstTouch || climb.MayBeFirstUse && !answer.RulesOutCommands():
		// Such a climb ends by itself.
	case answer.Where == blame.InsideCalls && len(answer.Calls) == 0:
		p.say(report.NoteDriverMemory, text+". It climbs inside OpenCL calls, and no one call stands out")
	case answer.Where == blame.InsideCalls:
		for _, call := range answer.Calls {
			p.note(report.NoteDriverMemory, p.Call(call.CallSite).Frames, func(at string) string {
				return fmt.Sprintf("%s. It climbs inside %s at %s, by %s each time (%s measured)\n%s", text,
					call.Call(), at, plain.Bytes(call.Bytes), plain.Count(uint64(call.Times), "call"),
					adviceOnCall(climb, call.Bytes))
			})
		}
	case answer.Where == blame.OtherThread:
		during := p.Call(answer.Calls[0].CallSite)
		p.note(words.noteType, during.Frames, func(at string) string {
			return fmt.Sprintf("%s. It climbs during %s at %s, but on another thread, "+
				"which may be the driver's or the program's", text, during.ID, at)
		})
	case answer.Where == blame.BetweenCalls:
		p.say(words.noteType, text+". It climbs between OpenCL calls, not inside them\n"+words.between)
	case objectsRose:
		p.say(words.noteType, text+". They may be the cause, since contexts and programs count as 0 bytes")
	default:
		p.say(words.noteType, text+", "+words.unknown)
	}
}

func adviceOnCall(climb timeline.Climb, bytesEach uint64) string {
	if callsInClimb := (climb.To - climb.From) / max(1, bytesEach); climb.Objects > callsInClimb/4 {
		return "Live objects rise in step with it, so they probably hold that memory. Release them"
	}
	return "The driver keeps that, although the program releases what it makes. " +
		"Make the call less often, or try another version of the driver"
}
