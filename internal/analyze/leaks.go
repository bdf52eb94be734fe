package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"cltrace/internal/analyze/describe"
	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// objectsKept is how many objects of a leak are described.
const objectsKept = 5

type leakDraft struct {
	*report.Finding
	site                            *site
	isLate                          bool
	kernels, names                  tally.Of[string]
	unbalanced, candidates, history tally.Of[callKey]
	held                            tally.Of[*report.Held] // in the order of Holds
	scan                            scanDraft
	threads                         threadsDraft
	fate                            fateDraft
	uses, late                      useTally
	scopes                          *scopeTally
}

// isSure reports whether what the table calls owned is known to be.
func (p *traced) isSure() bool { return p.Incomplete == "" && (!p.Outlived || p.Running) }

// draftAt returns where a site keeps the finding for a process's objects.
func (p *traced) draftAt(s *site) **leakDraft {
	switch {
	case !p.isSure():
		return &s.unconfirmed
	case p.cutShort:
		return &s.cutShort
	}
	return &s.leak
}

// leakOf returns that finding, or nil if the site is nil or has none.
func (p *traced) leakOf(s *site) *leakDraft {
	if s == nil {
		return nil
	}
	return *p.draftAt(s)
}

func (b *Analysis) leakAt(p *traced, s *site) *leakDraft {
	draft := p.draftAt(s)
	if *draft == nil {
		f := newFinding(report.ClassLeak, s.kind, s.call, s.stack)
		f.Leak = &report.Leak{Unconfirmed: !p.isSure()}
		*draft = &leakDraft{Finding: f, site: s}
		b.leaks = append(b.leaks, *draft)
	}
	return *draft
}

func (b *Analysis) addLeaks(p *traced) {
	drafts := make([]*leakDraft, len(p.Leaks))
	for i, group := range p.Leaks {
		if group.Intended {
			b.addIntended(group)
			continue
		}
		draft := b.leakAt(p, b.site(p, group.Site))
		drafts[i] = draft
		addShare(draft.Finding, p, group.Count, group.Bytes)
		draft.References += group.References
		draft.scopes = draft.scopes.with(p, group.Scopes, report.Amount{Count: group.Count, Bytes: group.Bytes})
		if group.Kernel != "" {
			draft.kernels.Add(group.Kernel, group.Count)
		}
		if group.Name != "" {
			draft.names.Add(group.Name, group.Count)
		}
		switch group.Storage {
		case snapshot.Host:
			draft.HostBytes += group.Bytes
		case snapshot.Imported:
			draft.ImportedBytes += group.Bytes
		default:
			draft.Frees += group.Bytes
		}
		b.addHistory(p, draft, group)
		b.addObjects(p, draft, group)
		b.addScanned(p, &draft.scan, group)
		b.addLeakHolders(p, draft.Finding, group)
		b.addUses(p, &draft.uses, p.LeakUses, uint32(i))
		b.addFate(p, &draft.fate, uint32(i))
		draft.threads.add(p, uint32(i))
		if group.Late != 0 {
			draft.late.Add(b.keyIfAny(p, group.Late), group.Count)
		}
	}
	if p.isSure() {
		b.addHeld(p, drafts)
	}
}

// addIntended counts objects that the program marked through cltrace.h as hidden by a rule of their own.
func (b *Analysis) addIntended(group snapshot.Leak) {
	rule := "cltrace_intend_leak"
	if group.Reason != "" {
		rule += ": " + group.Reason
	}
	at := slices.IndexFunc(b.Report.Suppressed, func(s report.Suppression) bool { return s.Rule == rule })
	if at < 0 {
		at, b.Report.Suppressed = len(b.Report.Suppressed), append(b.Report.Suppressed, report.Suppression{Rule: rule})
	}
	b.Report.Suppressed[at].Findings++
	b.Report.Suppressed[at].Add(group.Count, group.Bytes)
}

func (b *Analysis) addHistory(p *traced, draft *leakDraft, group snapshot.Leak) {
	if len(group.History) == 0 {
		return
	}
	keys := []callKey{{draft.site.call, draft.site.stack}}
	moves := []move{{path: b.stacks.pathOf(draft.site.stack), left: 1}}
	for _, step := range group.History {
		key := b.keyAt(p, step.CallSite)
		keys = append(keys, key)
		moves = append(moves, move{
			path: b.stacks.pathOf(key.stack), isRelease: step.IsRelease(), left: step.Count, reach: int(step.Reach) + 1,
		})
		draft.history.Add(key, step.Count*group.Count)
	}
	pair(moves)
	for i, d := range moves {
		if d.isRelease || d.left == 0 {
			continue
		}
		if i > 0 {
			draft.unbalanced.Add(keys[i], d.left*group.Count)
		}
		slices.Sort(d.rivals)
		for _, rival := range slices.Compact(d.rivals) {
			if keys[rival] != keys[i] {
				draft.candidates.Add(keys[rival], group.Count)
			}
		}
	}
}

func (b *Analysis) addObjects(p *traced, draft *leakDraft, group snapshot.Leak) {
	for _, o := range group.Oldest {
		age := seconds(max(p.Millis, o.Millis) - o.Millis)
		at := slices.IndexFunc(draft.Objects, func(other report.Object) bool { return other.AgeSeconds < age })
		if at < 0 {
			at = len(draft.Objects)
		}
		if at == objectsKept {
			return
		}
		// Objects in a row are usually alike, and a map takes more room than the rest of a leak's object.
		details := describe.Object(o, draft.site.kind, draft.site.call, group.Kernel)
		if b.lastDetails == nil || !maps.Equal(details, b.lastDetails) {
			b.lastDetails = details
		}
		draft.Objects = slices.Insert(draft.Objects, at, report.Object{
			Handle: fmt.Sprintf("%#x", o.Handle), PID: p.PID, Thread: o.Thread, AgeSeconds: age,
			References: o.References,
			Bytes:      o.Bytes, Name: group.Name, Details: b.lastDetails,
		})
		draft.Objects = draft.Objects[:min(len(draft.Objects), objectsKept)]
	}
}

func nameCounts(names *tally.Of[string]) []report.NameCount {
	var list []report.NameCount
	for _, name := range names.LargestFirst() {
		list = append(list, report.NameCount{Name: name, Count: names.Count(name)})
	}
	return list
}

func (b *Analysis) finishLeaks() {
	b.fingerprints(len(b.leaks), func(i int) (string, *report.Finding, *stack) {
		return b.leaks[i].Rule(), b.leaks[i].Finding, b.leaks[i].site.stack
	})
	slices.SortStableFunc(b.leaks, compareLeaks)
	for _, draft := range b.leaks {
		draft.Made, draft.Released = draft.site.made, draft.site.released
		draft.Unbalanced = references(&draft.unbalanced, draft.unbalanced.LargestFirst())
		draft.Candidates = references(&draft.candidates, draft.candidates.LargestFirst())
		draft.History = references(&draft.history, draft.history.Keys())
		draft.scan.fill(draft.Finding)
		draft.Scopes, draft.Tests = draft.scopes.lists()
		draft.LastUse, draft.LateRelease = draft.uses.commonest(), draft.late.commonest()
		draft.Kernels, draft.Names = nameCounts(&draft.kernels), nameCounts(&draft.names)
		draft.Early = !draft.isLate && !draft.Unconfirmed
		draft.OnePerThread = draft.threads.onePerThread(draft.Finding)
		draft.TidyFrames, draft.Fate = b.tidyFramesOf(draft), draft.fate.finish(draft.Count)
		if len(draft.Unbalanced) == 0 {
			draft.RecursionAt = draft.site.recursionAt
		}
		if draft.Unconfirmed {
			b.Report.Unconfirmed = append(b.Report.Unconfirmed, draft.Finding)
		} else {
			b.Report.Leaks = append(b.Report.Leaks, draft.Finding)
		}
	}
	b.finishHeld()
}

// compareLeaks puts first the leak whose fix would free the most bytes.
func compareLeaks(a, b *leakDraft) int {
	order := cmp.Or(
		cmp.Compare(b.Frees, a.Frees),
		cmp.Compare(b.Bytes+b.HeldBytes(), a.Bytes+a.HeldBytes()),
		cmp.Compare(b.Count, a.Count),
	)
	if order != 0 {
		return order
	}
	return cmp.Or(frames.CompareStacks(a.Stack, b.Stack), cmp.Compare(a.Kind, b.Kind))
}
