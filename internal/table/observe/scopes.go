package observe

import (
	"math"
	"slices"
	"sort"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

const (
	maxScopesListed = 100_000
	maxScopeDepth   = 32 // a program that never ends its scopes must not make ever longer names
)

// Scopes remembers between which positions each scope ran. An object's scope follows from the position and
// the thread of its creation, so objects cost nothing more, and neither does a run with no scopes.
type Scopes struct {
	tests   spans
	threads map[int]*threadScopes
	ctest   string
	phases  phases

	testStart uint64 // where the running test began, or 0

	ran    []snapshot.Scope
	hasRun map[snapshot.Scope]bool

	errors map[snapshot.Misuse][]errorMark

	sweep sweepTimer
}

// span is a stretch of the journal that has a name.
type span struct {
	from, to uint64
	name     string
}

const stillOpen = math.MaxUint64

// spans are in order and do not overlap.
type spans []span

// at returns the span that holds a position, or nil.
func (s spans) at(position uint64) *span {
	i := sort.Search(len(s), func(i int) bool { return s[i].to > position })
	if i == len(s) || s[i].from > position {
		return nil
	}
	return &s[i]
}

func (s spans) nameAt(position uint64) string {
	if found := s.at(position); found != nil {
		return found.name
	}
	return ""
}

// change ends the open span, and begins one unless the name is empty.
func (s *spans) change(position uint64, name string) {
	if open := s.at(position); open != nil {
		open.to = position
	}
	if name != "" {
		*s = append(*s, span{position, stillOpen, name})
	}
}

type threadScopes struct {
	spans spans
	open  []string // the full name of each scope that has not ended, the outermost first
	extra uint64   // those past maxScopeDepth
	since uint64   // where the outermost began
}

func (t *threadScopes) name() string {
	if len(t.open) == 0 {
		return ""
	}
	return t.open[len(t.open)-1]
}

func (t *threadScopes) begin(name string) {
	switch outer := t.name(); {
	case len(t.open) == maxScopeDepth:
		t.extra++
	case outer == "" || name == "":
		t.open = append(t.open, outer+name)
	default:
		t.open = append(t.open, outer+snapshot.ScopeSeparator+name)
	}
}

func (t *threadScopes) end() {
	if t.extra > 0 {
		t.extra--
	} else if len(t.open) > 0 {
		t.open = t.open[:len(t.open)-1]
	}
}

// Apply takes in a scope record, and returns false for one that no cltrace wrote. Errors has the counts so far.
func (s *Scopes) Apply(position uint64, r record.Record, errors map[snapshot.Misuse]uint64, living Living) bool {
	fields := r.AsScope()
	name := r.Text(fields.Bytes)
	switch marker := record.Marker(fields.Marker); marker {
	case record.MarkerCtest:
		s.ctest = name
	case record.MarkerTest:
		s.markErrors(errors)
		s.tests.change(position, name)
		s.findTestStart()
		s.phases.changeTest(position)
		s.noteRun(snapshot.Scope{Test: name})
	case record.MarkerSetup, record.MarkerBody, record.MarkerTeardown:
		s.phases.begin(position, marker, s.tests.nameAt(position))
	case record.MarkerBegin, record.MarkerEnd:
		_, id := record.SplitWhen(fields.Thread)
		thread := s.thread(id)
		if marker == record.MarkerEnd {
			thread.end()
		} else {
			if len(thread.open) == 0 {
				thread.since = position
			}
			thread.begin(name)
			s.noteRun(snapshot.Scope{Test: s.tests.nameAt(position), Own: thread.name()})
		}
		thread.spans.change(position, thread.name())
		s.findTestStart()
	default:
		return false
	}
	if s.sweep.isDue(living) {
		s.forgetUnneeded(living)
	}
	return true
}

func (s *Scopes) thread(id int) *threadScopes {
	if s.threads[id] == nil {
		put(&s.threads, id, new(threadScopes))
	}
	return s.threads[id]
}

func (s *Scopes) noteRun(scope snapshot.Scope) {
	if scope == (snapshot.Scope{}) || s.hasRun[scope] || len(s.ran) == maxScopesListed {
		return
	}
	s.ran = append(s.ran, scope)
	put(&s.hasRun, scope, true)
}

// ownSpans returns those of the thread that made an object.
func (s *Scopes) ownSpans(birth Birth) spans {
	if thread := s.threads[birth.Thread]; thread != nil {
		return thread.spans
	}
	return nil
}

// Of returns the scope in which an object was made.
func (s *Scopes) Of(birth Birth) snapshot.Scope {
	return snapshot.Scope{Test: s.tests.nameAt(birth.Position), Own: s.ownSpans(birth).nameAt(birth.Position)}
}

// TestStart returns the position at which the running test began, or 0. Outside tests, the oldest scope of cltrace.h
// that is still open counts as one.
func (s *Scopes) TestStart() uint64 { return s.testStart }

// findTestStart sets testStart after a change to the tests or the scopes.
func (s *Scopes) findTestStart() {
	s.testStart = 0
	if running := s.tests.at(stillOpen - 1); running != nil {
		s.testStart = running.from
		return
	}
	for _, thread := range s.threads {
		if len(thread.open) > 0 && (s.testStart == 0 || thread.since < s.testStart) {
			s.testStart = thread.since
		}
	}
}

// forgetUnneeded forgets the spans that have ended and whose objects are all gone.
func (s *Scopes) forgetUnneeded(living Living) {
	needed := map[*span]bool{}
	for birth := range living.Births() {
		needed[s.tests.at(birth.Position)], needed[s.ownSpans(birth).at(birth.Position)] = true, true
		needed[s.phases.bodies.at(birth.Position)] = true
	}
	sweep := func(all spans) (kept spans) {
		for i := range all {
			if needed[&all[i]] || all[i].to == stillOpen {
				kept = append(kept, all[i])
			}
		}
		return kept
	}
	s.tests, s.phases.bodies = sweep(s.tests), sweep(s.phases.bodies)
	for id, thread := range s.threads {
		thread.spans = sweep(thread.spans)
		if len(thread.spans)+len(thread.open) == 0 {
			delete(s.threads, id)
		}
	}
}

// Snapshot lists the scopes that ran, and divides the calls of each error among the tests.
func (s *Scopes) Snapshot(errors map[snapshot.Misuse]uint64) snapshot.Scopes {
	out := snapshot.Scopes{Ran: slices.Clone(s.ran), CTest: record.SplitCommand([]byte(s.ctest))}
	out.Errors = map[snapshot.Misuse]snapshot.ScopeCounts{}
	for misuse, total := range errors {
		out.Errors[misuse] = s.ofError(misuse, total)
	}
	return out
}
