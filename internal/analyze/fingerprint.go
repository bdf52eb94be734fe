package analyze

import (
	"cltrace/internal/frames"
	"cltrace/report"
)

// fingerprints names findings by a class, their kind and call, and the functions of their stacks.
// Those that differ only in their lines are numbered in the order of those.
func (b *Analysis) fingerprints(count int, describe func(i int) (class string, f *report.Finding, s *stack)) {
	hashes, stacks, findings := make([]string, count), make([]*stack, count), make([]*report.Finding, count)
	stableNames := map[frameID]string{}
	var names []string
	for i := range hashes {
		var class string
		class, findings[i], stacks[i] = describe(i)
		names = names[:0]
		for _, id := range stacks[i].ids {
			if _, known := stableNames[id]; !known {
				stableNames[id] = frames.StableName(b.stacks.all[id])
			}
			names = append(names, stableNames[id])
		}
		hashes[i] = frames.Hash([]string{class, findings[i].Kind, findings[i].Call}, names)
	}
	frames.NumberAlike(hashes, func(a, b int) int { return frames.CompareStacks(stacks[a].shown(), stacks[b].shown()) })
	for i, f := range findings {
		f.Fingerprint = hashes[i]
	}
}
