package tracker

import "cltrace/internal/table/snapshot"

// history counts an object's retains and releases by call site. It is empty until the
// first retain, and its size follows the call sites, not the calls.
type history struct {
	steps  []snapshot.Step
	lookup map[snapshot.CallSite]int // once there are too many steps to scan
	latest snapshot.CallSite
}

const stepsScanned = 16

func (h *history) find(callSite snapshot.CallSite) *snapshot.Step {
	if len(h.steps) <= stepsScanned {
		return h.scan(callSite)
	}
	if h.lookup == nil {
		h.lookup = map[snapshot.CallSite]int{}
	}
	for at := len(h.lookup); at < len(h.steps); at++ {
		h.lookup[h.steps[at].CallSite] = at
	}
	if at, found := h.lookup[callSite]; found {
		return &h.steps[at]
	}
	return nil
}

func (h *history) scan(callSite snapshot.CallSite) *snapshot.Step {
	for i := range h.steps {
		if h.steps[i].CallSite == callSite {
			return &h.steps[i]
		}
	}
	return nil
}

func (h *history) add(callSite snapshot.CallSite) {
	step := h.find(callSite)
	if step == nil {
		h.steps = append(h.steps, snapshot.Step{CallSite: callSite})
		step = &h.steps[len(h.steps)-1]
	}
	step.Count++
	step.Reach, h.latest = uint32(len(h.steps)), callSite
}

func (h *history) takeBack(callSite snapshot.CallSite) {
	if step := h.find(callSite); step != nil && step.Count > 0 {
		step.Count--
	}
}
