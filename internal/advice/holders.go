package advice

import (
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

const holdersShown = 3

// heldBy is the end of a summary: ", held by lib.KEPT (list of 100)". A scan's tag names a kept leak's holder already.
func heldBy(f *report.Finding) string {
	switch h := f.MainHolder(); {
	case h.Path == "" || f.IsKept():
		return ""
	case len(f.Holders) > 1:
		return ", held by " + h.Path + " and " + plain.Count(len(f.Holders)-1, "other")
	default:
		return ", held by " + h.Path
	}
}

// holdersRemark divides the objects among their holders, or says why there is none.
func holdersRemark(c *report.Cause) (remark report.Remark) {
	switch {
	case len(c.Holders) > 1:
		remark.Text = "held: " + firstFew(c.Holders, holdersShown, "holder", func(h report.Holder) string {
			return plain.Number(h.Count) + " by " + h.Path
		})
	case len(c.Holders) == 0 && c.NoHolder != "":
		remark.Text = "no holder was found: " + c.NoHolder
	}
	return remark
}

// holderFix says how to make the main holder let go. It is empty if no variable is known.
func holderFix(s *subject) string {
	f, h := s.Finding, s.MainHolder()
	variable := h.Variable()
	switch {
	case variable == "":
		return ""
	case h.IsGarbage:
		return "they are " + h.Path + ", and Python's collector does not see the device's memory: " +
			"break the cycle with a weakref, or release each when its work is done"
	case variable == "Out":
		return "Out keeps the value of each cell's last line: end that line with `;`, and run `%reset -f out`"
	case strings.HasPrefix(variable, "sys.last_"):
		return "the last exception keeps the variables of " + variable + ": " +
			"run `traceback.clear_frames(sys.last_traceback)`"
	case strings.Contains(h.Path, "(lru_cache of "):
		return "give " + variable + " a smaller maxsize, or call " + variable + ".cache_clear()"
	case strings.HasSuffix(h.Path, "Pool)"):
		return h.Path + " keeps the blocks that were given back to it: call its free_held()"
	case f.Growth != nil && f.EverLarger:
		return variable + " is made ever larger: bound its size"
	case !hasPythonOwner(f.Stack) && !s.hasWrapper():
		return "take each out of " + variable + " and call " + s.release() + " when its work is done, or bound its size"
	}
	return "take each out of " + variable + " when its work is done, or bound its size"
}
