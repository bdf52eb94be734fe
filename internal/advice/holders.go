package advice

import (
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
