package report

import (
	"cmp"
	"regexp"
	"slices"
)

// Holder is a variable that holds some of a finding's objects.
type Holder struct {
	// Path is in the user's words, such as "lib.KEPT (list of 100)" or "sys.last_traceback → fit → big".
	Path string `json:"path"`
	Amount
	// IsGarbage says that nothing holds them but a cycle, which waits for Python's collector.
	IsGarbage bool `json:"garbage,omitempty"`
}

var holderLength = regexp.MustCompile(` \([^()]* of [0-9,]+\)$| of [0-9,]+$`)

// Variable is the path without what differs from run to run: "lib.KEPT". It is empty where no variable is known.
func (h Holder) Variable() string {
	if h.Path == HolderStack || h.Path == HolderThreadData {
		return ""
	}
	return holderLength.ReplaceAllString(h.Path, "")
}

// MainHolder is the holder of most of a finding's objects. Its Path is empty if none is known.
func (f *Finding) MainHolder() Holder {
	if len(f.Holders) == 0 {
		return Holder{}
	}
	return f.Holders[0]
}

// MergeHolders adds up the holders that are one variable, as in several processes, and puts the largest first.
func MergeHolders(all []Holder) (merged []Holder) {
	all = slices.SortedFunc(slices.Values(all), compareHolders)
	positions := map[string]int{}
	for _, h := range all {
		variable := cmp.Or(h.Variable(), h.Path)
		if at, isListed := positions[variable]; isListed {
			merged[at].Add(h.Count, h.Bytes)
		} else {
			positions[variable], merged = len(merged), append(merged, h)
		}
	}
	slices.SortFunc(merged, compareHolders)
	return merged
}

func compareHolders(a, b Holder) int {
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Path, b.Path))
}
