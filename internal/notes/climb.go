package notes

import (
	"fmt"

	"cltrace/internal/base/plain"
	"cltrace/internal/table/blame"
	"cltrace/internal/table/timeline"
)

// poolWords has what differs between the notes on the two pools of memory.
var poolWords = [timeline.Pools]struct{ name, unknown, between string }{
	timeline.Resident: {
		name:    "resident memory",
		unknown: "so the cause is the heap or the driver",
		between: "Look at the program's own allocations with a heap profiler",
	},
	timeline.Device: {
		name:    "the device's memory",
		unknown: "so the cause is the driver, or something else that uses the device",
		between: "Look at what else uses the device: OpenGL, Vulkan, CUDA or, in a container, another process",
	},
}

// Climb is memory that climbs with no objects to explain it.
type Climb struct {
	timeline.Climb
	Pool  timeline.Pool
	Where blame.Where
	// Call is the one during which it climbs, if one stands out. It was measured some times.
	Call             string
	BytesEach, Times uint64
}

// Words implements report.Facts.
func (n Climb) Words(at string) string {
	words, objectsRose := poolWords[n.Pool], n.Objects > 1
	text := fmt.Sprintf("%s climbed from %s to %s while ", words.name, plain.Bytes(n.From), plain.Bytes(n.To))
	if objectsRose {
		text += "OpenCL objects rose in number but hardly in size"
	} else {
		text += "OpenCL objects stayed flat"
	}
	switch {
	case n.Where == blame.InsideCalls && n.Call != "":
		return fmt.Sprintf("%s. It climbs inside %s at %s, by %s each time (%s measured)\n%s",
			text, n.Call, at, plain.Bytes(n.BytesEach), plain.Count(n.Times, "call"), n.adviceOnCall())
	case n.Where == blame.InsideCalls:
		return text + ". It climbs inside OpenCL calls, and no one call stands out"
	case n.Where == blame.OtherThread:
		return fmt.Sprintf("%s. It climbs during %s at %s, but on another thread, "+
			"which may be the driver's or the program's", text, n.Call, at)
	case n.Where == blame.BetweenCalls:
		return text + ". It climbs between OpenCL calls, not inside them\n" + words.between
	case objectsRose:
		return text + ". They may be the cause, since contexts and programs count as 0 bytes"
	}
	return text + ", " + words.unknown
}

func (n Climb) adviceOnCall() string {
	if callsInClimb := (n.To - n.From) / max(1, n.BytesEach); n.Objects > callsInClimb/4 {
		return "Live objects rise in step with it, so they probably hold that memory. Release them"
	}
	return "The driver keeps that, although the program releases what it makes. " +
		"Make the call less often, or try another version of the driver"
}
