package baseline

import "slices"

// An optimizer turns `return f()` into a jump, which leaves no frame. So at another -O level a stack
// has more frames than its cause, or fewer.

// places has some causes by the line of their place.
type places map[step][]*cause

func missingByPlace(causes []*cause, isFound map[*cause]bool) places {
	missing := places{}
	for _, c := range causes {
		if n := len(c.frames); n > 0 && c.frames[n-1].source != "" && !isFound[c] {
			missing[c.frames[n-1]] = append(missing[c.frames[n-1]], c)
		}
	}
	return missing
}

// find returns a cause through all of whose lines the claim passes, with further frames in between, or nil.
func (p places) find(claim *claim) *cause {
	for i, place := range claim.steps {
		for _, c := range p[place] {
			left := c.frames
			for _, s := range claim.steps[:i+1] {
				if len(left) > 0 && s == left[0] {
					left = left[1:]
				}
			}
			if len(left) == 0 && c.class == claim.class {
				return c
			}
		}
	}
	return nil
}

// hasLostFrames reports whether a stack starts with the known frames, less some that a caller's line still names.
func hasLostFrames(known, stack []step) bool {
	for len(known) > 0 && len(stack) > 0 {
		if known[0] == stack[0] {
			known, stack = known[1:], stack[1:]
		} else if lost := slices.IndexFunc(known, stack[0].calls); lost >= 0 {
			known = known[lost+1:]
		} else {
			break
		}
	}
	return len(known) == 0
}
