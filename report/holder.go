package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/base/tally"
)

// Holder is a variable that holds some of a finding's objects.
type Holder struct {
	// Path is in the user's words, such as "lib.KEPT (list of 100)" or "sys.last_traceback → fit → big".
	Path string `json:"path"`
	Amount
	// IsGarbage says that nothing holds them but a cycle, which waits for Python's collector.
	IsGarbage bool `json:"garbage,omitempty"`
}

// HolderFacts is what a holder's path tells. Traces and JSON reports store only the path, so this file reads it,
// and no other needs to know how internal/pyheap spells it.
type HolderFacts struct {
	// Name is the path up to its brackets: "undo" for "undo (chain of function)".
	Name string
	// The brackets name either a collection, such as "list", "lru_cache" or "chain", or another object's class.
	Collection, Class string
	// Function and Local are set for a call's plain variable, as in "client() → frame" and "error → job → self.image".
	Function, Local string
	IsUnnamed       bool // only native code holds it: "an unnamed partial"
}

var (
	holderLength   = regexp.MustCompile(` \([^()]* of [0-9,]+\)$| of [0-9,]+$`)
	holderBrackets = regexp.MustCompile(`^(.*) \((?:([^()]*) of [^()]*|([^()]*))\)$`)
	holderLocal    = regexp.MustCompile(`([\pL\d_]+)(?:\(\))? → ([\pL\d_.]+)$`)
)

// Facts takes the path apart.
func (h Holder) Facts() HolderFacts {
	facts := HolderFacts{Name: h.Path, IsUnnamed: strings.HasPrefix(h.Path, "an unnamed ")}
	if parts := holderBrackets.FindStringSubmatch(h.Path); parts != nil {
		facts.Name, facts.Collection, facts.Class = parts[1], parts[2], parts[3]
	}
	if parts := holderLocal.FindStringSubmatch(h.Path); parts != nil {
		facts.Function, facts.Local = parts[1], parts[2]
	}
	return facts
}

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
	for _, same := range tally.Groups(all, func(h Holder) string { return cmp.Or(h.Variable(), h.Path) }) {
		sum := same[0]
		for _, h := range same[1:] {
			sum.Add(h.Count, h.Bytes)
		}
		merged = append(merged, sum)
	}
	slices.SortFunc(merged, compareHolders)
	return merged
}

func compareHolders(a, b Holder) int {
	return cmp.Or(LargerFirst(a.Amount, b.Amount), cmp.Compare(a.Path, b.Path))
}
