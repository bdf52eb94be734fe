package baseline

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"

	"cltrace/internal/base/textfile"
	"cltrace/report"
)

// ErrNoVerdict is why Write leaves a baseline as it is.
var ErrNoVerdict = errors.New("the run has no verdict")

// Write writes the YAML file of a run. If that is to replace a baseline at a path, it keeps what the run says nothing
// about: the entries and the tests that did not run, and the limits that someone has lifted or set.
func Write(w io.Writer, r *report.Report, replaced string) error {
	content, err := textfile.Read(replaced, report.MaxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(content) > 0 && r.Verdict == report.Unknown {
		return ErrNoVerdict
	}
	old := &Baseline{}
	if isFile(content) {
		if old, err = read(content); err != nil {
			return err
		}
	}
	return old.updated(r).write(w)
}

// updated returns a baseline that allows the findings of a run, and those of b that the run could not have had.
func (b *Baseline) updated(r *report.Report) *Baseline {
	c, l := b.newComparison(r), learner{r: r, mayLiftLimits: true}
	kept, absentTests, isPart := c.entriesToKeep()
	c.renameMoved()
	members, rest := match(kept, append(sightingsOf(r, c.judged), dormantIn(r)...))

	entries := map[string]*entry{}
	for _, e := range l.entries(rest) {
		entries[e.key()] = e
	}
	for _, old := range b.entries {
		// Version 1 wrote each_process after one sighting.
		if e := entries[old.key()]; e != nil && b.version > 1 {
			e.keepEachProcessOf(old.allowance)
		}
	}
	addsNothing := len(rest) == 0
	c.isShard = true // a test that did not run stays in the file, and so leaves nothing for others to use
	for _, e := range kept {
		entries[e.key()] = e
		seen := members[e]
		if c.hasOwnLimit(e) || seen == nil && e.rule == report.ClassGrowth { // a shorter run may not show growth
			continue
		}
		now := l.allowanceFor(e, seen)
		isLacking := e.isOfOtherPrograms(now) || c.exceeds(e, seen)
		addsNothing = addsNothing && !isLacking
		// A part of the suite may not show a singleton or a cache to be one, so it changes those only if it must.
		if isLacking || e.eachProcess.isZero() {
			e.add(now, func(test string) bool { return c.didFinish(test) && !r.IsUnsure() && c.unjudged[e] == nil })
		}
	}

	updated := &Baseline{entries: sorted(entries), work: workOf(r)}
	if isPart {
		updated.standFor(b.work, absentTests, addsNothing)
	}
	return updated
}

// entriesToKeep picks the entries that must not be learnt again from the run. It also counts the tests that the file
// names and that did not run, and says whether the run did only a part of the file's work.
func (c *comparison) entriesToKeep() (kept []*entry, absentTests int, isPart bool) {
	named := c.namedTests()
	absentTests = c.countAbsent(named)
	// Two shards may have as many tests each, so a whole run must also have the tests that the file names. If it names
	// none, then an entry's function must be seen to run.
	whole := c.coverage
	whole.isWhole = whole.isWhole && absentTests == 0
	mayBeInOtherShard := func(e *entry) bool {
		return c.namesTests && len(named) == 0 && !c.activity().functions[cmp.Or(e.calledFrom, e.place).name]
	}

	for _, e := range c.entries {
		seen := c.members[e]
		switch {
		case whole.ranAllOf(e) && c.unjudged[e] != nil: // its findings are hidden or live, and so have no count
			kept = append(kept, e)
		case !whole.ranAllOf(e), c.r.IsUnsure(), seen == nil && mayBeInOtherShard(e):
			kept, isPart = append(kept, e), true
		case c.hasOwnLimit(e) && seen != nil:
			kept = append(kept, e)
		}
	}
	return kept, absentTests, isPart || c.isShard
}

// hasOwnLimit reports whether an entry's limit does not follow from a run's counts: it has none, or a person has given it
// one where we write none. Version 1 had a count in every entry.
func (c *comparison) hasOwnLimit(e *entry) bool {
	seen := c.members[e]
	isInLibrary := len(seen) > 0 && seen[0].isLibraryFault() && len(e.frames) <= len(seen[0].inLibrary())
	hasOnlyAllow := e.eachProcess.isZero() && len(e.tests) == 0 // unlike what we write for a library's cache
	return e.limit != counted || c.version > 1 && (e.rule == report.ClassGrowth || isInLibrary && hasOnlyAllow)
}

// renameMoved gives the entries whose code has been edited their new frames. What they allow to the tests that did not
// run, and what a person wrote in them, then goes along.
func (c *comparison) renameMoved() {
	isTaken := map[string]bool{}
	for _, e := range c.entries {
		isTaken[e.key()] = true
	}
	for _, e := range c.entries {
		switch seen := c.members[e]; {
		case len(seen) == 0 || !seen[0].hasMoved:
		case e.calledFrom != (step{}): // it is for all of a library's callers, and must not become that of one
		case len(e.tests) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(e.tests)), c.didRun):
			// Its code may be unchanged, in another shard that has a leak like it.
		default:
			if moved := entryAt(seen[0]); !isTaken[moved.key()] {
				e.frames, e.place, e.file, isTaken[moved.key()] = moved.frames, moved.place, moved.file, true
			}
		}
	}
}

// keepEachProcessOf keeps the word of a person, or of an earlier run, that an entry is a singleton or a cache.
func (a *allowance) keepEachProcessOf(old allowance) {
	knowsAsMuch := a.isCache || a.isSingleton() && !old.isCache
	if knowsAsMuch || old.programs != nil {
		return
	}
	total := a.total()
	a.eachProcess, a.isCache, a.programs = old.eachProcess.atMost(total), old.isCache, nil
	if a.isCache { // which comes on top of the tests' own objects, so those must not be counted twice
		maps.DeleteFunc(a.tests, func(test string, _ amount) bool { return old.tests[test].isZero() })
		a.eachProcess = a.eachProcess.plus(total.beyond(a.total()))
	}
}

// isOfOtherPrograms reports whether two allowances both name their programs, and have none in common.
func (a *allowance) isOfOtherPrograms(b allowance) bool {
	isShared := func(program text) bool { return slices.Contains(a.programs, program) }
	return a.programs != nil && b.programs != nil && !slices.ContainsFunc(b.programs, isShared)
}

// add raises an allowance to that of a run of some of its work. A test that ran again has only its new figure.
func (a *allowance) add(now allowance, ranAgain func(test string) bool) {
	if a.isOfOtherPrograms(now) {
		now.anyTest = now.anyTest.plus(a.anyTest) // a whole run has the old programs and the new
	}
	if a.eachProcess.isZero() || a.programs != nil {
		a.programs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.programs, now.programs))))
	}
	maps.DeleteFunc(a.tests, func(test string, _ amount) bool { return ranAgain(test) })
	for test, part := range now.tests {
		a.tests[test] = a.tests[test].atLeast(part)
	}
	a.anyTest, a.eachProcess = a.anyTest.atLeast(now.anyTest), a.eachProcess.atLeast(now.eachProcess)
	a.isCache, a.limit = a.isCache || now.isCache, now.limit
}

// standFor makes the work of a partial run include that of an old one, so that a later run of just that part is not
// taken for a whole run.
func (w *work) standFor(old work, absentTests int, addsNothing bool) {
	w.InParts = old.InParts || absentTests > 0 && w.Tests+absentTests > old.Tests
	w.Tests, w.Incomplete, w.Commands = max(old.Tests, w.Tests+absentTests), w.Incomplete || old.Incomplete, ""
	if addsNothing {
		w.Commands = old.Commands
	}
	for name, level := range old.Symbols {
		w.Symbols[name] = cmp.Or(w.Symbols[name], level)
	}
}
