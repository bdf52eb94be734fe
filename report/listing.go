package report

import "slices"

// Listing is how the user wants findings to be listed.
type Listing struct {
	ByStack bool // each finding is listed, and not each cause
	// Frames is how many frames of a stack the text shows. 0 lets the text choose.
	Frames int
	Folder string // the reader's. Paths below it are written relative to it
	// These patterns correct the guess of whose code a frame is.
	OwnCode, LibraryCode []string
}

// AllFrames is the value of Listing.Frames that folds and cuts nothing.
const AllFrames = -1

// SplitLive parts Listed into the live objects that were set aside, and the rest.
func (r *Report) SplitLive() (live, rest []*Cause) {
	for _, c := range r.Listed {
		if c.IsSetAside() {
			live = append(live, c)
		} else {
			rest = append(rest, c)
		}
	}
	return live, rest
}

// Results is Listed for the formats that cannot fold. An ending stands for what its process left live.
func (r *Report) Results() []*Cause {
	live, rest := r.SplitLive()
	return append(rest, slices.DeleteFunc(live, func(c *Cause) bool { return !r.EndedBy(c.Finding, Running) })...)
}

// CountClasses counts causes by their class. Live objects go under RuleLive, and not among the leaks.
func CountClasses(causes []*Cause) map[string]int {
	counts := map[string]int{}
	for _, c := range causes {
		if c.IsLive() {
			counts[RuleLive]++
		} else {
			counts[c.Class]++
		}
	}
	return counts
}
