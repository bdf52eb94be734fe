package baseline

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"cltrace/internal/base/textfile"
	"cltrace/report"
)

// ErrNoVerdict is why Write leaves a baseline as it is.
var ErrNoVerdict = errors.New("the run has no verdict")

// Write writes the YAML file of a run. If that is to replace a baseline at a path, it keeps what the run says nothing
// about: the entries and the tests that did not run, and the limits that someone has lifted.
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
	c := b.newComparison(r)
	c.followMoves(c.unknown)
	kept, absentTests, isPart := c.entriesToKeep()

	l := learner{r: r, mayLiftLimits: true}
	members, rest := match(kept, append(sightingsOf(r, c.judged), dormantIn(r)...))
	entries := map[string]*entry{}
	for _, e := range l.entries(rest) {
		entries[e.key()] = e
	}
	for _, old := range b.entries {
		// Version 1 wrote each_process after one sighting.
		if e := entries[old.key()]; e != nil && b.version > 1 {
			e.keepEachProcessOf(old)
		}
	}
	for _, e := range kept {
		entries[e.key()] = e
		// A part of the suite may not show a singleton or a cache to be one, so it changes those only if it must.
		seen := members[e]
		if seen != nil && e.limit == counted && (e.eachProcess.isZero() || !c.weigh(e, seen).excess.isZero()) {
			now := &entry{class: e.class, frames: e.frames, tests: map[string]amount{}}
			l.allow(now, seen)
			e.add(now, func(test string) bool { return c.didRun(test) && !isPartial(r) })
		}
	}

	updated := describe(r)
	updated.entries = sorted(entries)
	if isPart {
		updated.standFor(b, absentTests, len(rest) == 0)
	}
	return updated
}

// entriesToKeep picks the entries that must not be learnt again from the run: those that it has only a part of, and
// those with no limit that it still has. It also counts the tests that the file names and that did not run.
func (c *comparison) entriesToKeep() (kept []*entry, absentTests int, isPart bool) {
	named := map[string]bool{}
	for _, e := range c.entries {
		for test := range e.tests {
			if c.namesTests && !named[test] && !c.didRun(test) {
				absentTests++
			}
			named[test] = true
		}
	}
	// Two shards may have as many tests each, so a whole run must also have the tests that the file names. If it names
	// none, then an entry's function must be seen to run.
	whole := c.coverage
	whole.isWhole = whole.isWhole && absentTests == 0
	mayBeOtherShard := c.namesTests && len(named) == 0

	for _, e := range c.entries {
		seen := c.members[e]
		isRedone := whole.ranAllOf(e) && !isPartial(c.r) && c.unjudged[e] == nil &&
			(seen != nil || !mayBeOtherShard || c.activity().functions[e.usersFunction()])
		if e.limit == unlimited && e.canMove() && len(seen) > 0 && slices.Contains(c.unknown, seen[0]) {
			moved := entryAt(seen[0])
			e.frames, e.place, e.file = moved.frames, moved.place, moved.file
		}
		if !isRedone || e.limit != counted && seen != nil {
			kept = append(kept, e)
		}
		isPart = isPart || !isRedone && (c.unjudged[e] == nil || !whole.ranAllOf(e))
	}
	return kept, absentTests, isPart || c.isShard
}

// usersFunction names a function of the user's through which an entry's objects were made.
func (e *entry) usersFunction() string {
	name, _, _ := strings.Cut(cmp.Or(e.calledFrom, e.placeText()), beforeSource)
	return name
}

// keepEachProcessOf keeps the word of a person, or of an earlier run, that an entry is a singleton or a cache.
func (e *entry) keepEachProcessOf(old *entry) {
	knowsAsMuch := e.isCache || !e.eachProcess.isZero() && !old.isCache
	if knowsAsMuch || old.eachProcess.isZero() || old.programs != nil {
		return
	}
	total := e.total()
	e.eachProcess, e.isCache, e.programs = old.eachProcess.atMost(total), old.isCache, nil
	if e.isCache { // which comes on top of the tests' own objects, so those must not be counted twice
		maps.DeleteFunc(e.tests, func(test string, _ amount) bool { return old.tests[test].isZero() })
		e.eachProcess = e.eachProcess.plus(total.beyond(e.total()))
	}
}

// add raises an entry's allowance to that of a run of some of its work. A test that ran again has only its new figure.
func (e *entry) add(now *entry, ranAgain func(test string) bool) {
	isOtherProgram := e.programs != nil && now.programs != nil &&
		!slices.ContainsFunc(now.programs, func(p string) bool { return slices.Contains(e.programs, p) })
	if isOtherProgram {
		now.anyTest = now.anyTest.plus(e.anyTest)
	}
	if e.eachProcess.isZero() || e.programs != nil && now.programs != nil {
		e.programs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.programs, now.programs))))
	}
	maps.DeleteFunc(e.tests, func(test string, _ amount) bool { return ranAgain(test) })
	for test, part := range now.tests {
		e.tests[test] = e.tests[test].atLeast(part)
	}
	e.anyTest, e.eachProcess = e.anyTest.atLeast(now.anyTest), e.eachProcess.atLeast(now.eachProcess)
	e.isCache, e.limit = e.isCache || now.isCache, now.limit
}

// standFor makes the baseline of a partial run describe the work of an old one too, so that a later run of just that
// part is not taken for a whole run.
func (b *Baseline) standFor(old *Baseline, absentTests int, addsNothing bool) {
	b.tests, b.incomplete, b.commands = max(old.tests, b.tests+absentTests), b.incomplete || old.incomplete, ""
	if addsNothing {
		b.commands = old.commands
	}
	for name, level := range old.symbols {
		if b.symbols[name] == 0 {
			b.symbols[name] = level
		}
	}
}
