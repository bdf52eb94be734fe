package analyze

import (
	"slices"

	"cltrace/report"
)

// threadsDraft finds out whether each of a leak's objects came from a thread of its own, which has ended.
type threadsDraft struct {
	ended [][2]uint64 // a process and one of its threads
}

func (draft *threadsDraft) add(p *traced, group uint32) {
	for _, thread := range p.EndedThreads[group] {
		draft.ended = append(draft.ended, [2]uint64{uint64(p.index), thread})
	}
}

// onePerThread is false for a leak with one object in each process, of which it would say nothing.
func (draft *threadsDraft) onePerThread(leak *report.Finding) bool {
	slices.SortFunc(draft.ended, func(a, b [2]uint64) int { return slices.Compare(a[:], b[:]) })
	threads := len(slices.Compact(draft.ended))
	return uint64(threads) == leak.Count && threads > len(leak.Shares)
}
