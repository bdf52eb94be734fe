// Package patch writes the releases that leaking C and C++ lacks.
//
// The run only says which variable to look at. An edit is made if the source proves it: on every path through the
// function, in every build that its #if and macros allow, the variable owns a reference where the release goes, and
// nothing reads it afterwards. Whatever cannot be followed is a refusal.
//
//	sources, headers, callees   finding files, and functions in them
//	lex, outline, macros        their tokens, functions and definitions
//	preprocess, bodies          a function's builds, as syntax trees
//	flow, variables, status     a build's flow graph
//	gap                         where in it a statement could go
//	tracker, eval, handle       what a step does to one variable's state
//	call, factory               what the program's own calls do; opencl and standard have the others
//	explore                     that state on every path, with some edits
//	site, climb                 which variable a stack leads to; siblings advises on a global
//	plan, write, diff           which edits, and their text
package patch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// A report that only mentions --patch must stay quick. So it tries few causes, with little work for all of them
// together, and reads less source.
const (
	unaskedCauses = 100
	unaskedWork   = 1_000_000
	maxWork       = 20_000_000 // steps of the flow graphs, for one cause
	unaskedSource = 8 << 20
	maxSource     = 128 << 20
)

// patcher joins a report to the prover.
type patcher struct {
	*prover
	folder  string // without links
	digests map[string]string
	all     map[*file][]insertion

	// Thousands of stacks, and several causes, may lead to one line and one variable.
	sites     answers[*report.Frame, site]
	planners  answers[subject, *planner]
	solutions answers[lvalue, *plan]
}

// subject is a variable to follow, with the family of the handles that it takes.
type subject struct {
	lvalue
	kind calls.Kind
}

// answers works each out once.
type answers[K comparable, V any] map[K]func() (V, error)

func (a answers[K, V]) to(question K, work func() (V, error)) (V, error) {
	if a[question] == nil {
		a[question] = sync.OnceValues(work)
	}
	return a[question]()
}

// Propose gives the causes of leaks their patches, and the report their diff. Only files below folder are patched.
// Output is what --patch was given, if anything.
func Propose(r *report.Report, folder, output string) {
	r.Patches = report.Patches{File: output}
	var p *patcher
	for i, c := range slices.Concat(r.Listed, r.Causes) {
		if c.Leak == nil || c.Live || c.Patch != nil || output == "" && r.Patches.Tried == unaskedCauses {
			continue
		}
		if p == nil {
			p = newPatcher(r, folder)
		}
		if output != "" {
			p.work = maxWork
		}
		if c.Patch = p.patch(c); output != "" && c.Patch.Note() != "" {
			c.Remarks = append(c.Remarks, report.Remark{Text: c.Patch.Note(), EvenIfFolded: true})
		}
		if i < len(r.Listed) {
			r.Patches.Tried++
			r.Patches.Patched += min(1, len(c.Patch.Edits))
		}
	}
	if p != nil {
		r.Patches.Diff = diff(p.folder, p.all)
	}
}

func isSource(f *report.Frame) bool { return f.Language == "" && report.IsCOrCpp(f.File) }

func newPatcher(r *report.Report, folder string) *patcher {
	files, binaries := map[string]bool{}, map[string]bool{}
	for _, f := range r.Frames {
		if isSource(f) && !frames.IsLibrary(f) {
			files[f.File], binaries[f.Module] = true, true
		}
	}
	folder = withoutLinks(folder)
	room := int64(maxSource)
	if r.Patches.File == "" {
		room = unaskedSource
	}
	return &patcher{
		folder: folder, digests: r.Sources, all: map[*file][]insertion{},
		sites: answers[*report.Frame, site]{}, planners: answers[subject, *planner]{}, solutions: answers[lvalue, *plan]{},
		prover: &prover{
			program: newProgram(folder, slices.Sorted(maps.Keys(files)), slices.Sorted(maps.Keys(binaries)), room),
			work:    unaskedWork, private: map[lvalue]bool{}, queried: map[calls.Kind]bool{},
		},
	}
}

// patch mends all of a cause's stacks, or none.
func (p *patcher) patch(c *report.Cause) *report.Patch {
	var plans []*plan
	for _, member := range c.Members {
		some, err := p.plansFor(member)
		if p.room < 0 {
			err = errTooMuchSource
		}
		if err != nil {
			return refused(member, err)
		}
		for _, one := range some {
			if !slices.Contains(plans, one) {
				plans = append(plans, one)
			}
		}
	}
	var left []string
	byFile := map[*file][]insertion{}
	for _, one := range plans {
		f := one.function.file
		byFile[f], p.all[f] = append(byFile[f], one.insertions()...), append(p.all[f], one.insertions()...)
		if exits := one.after.lines(); exits > 0 {
			left = append(left, fmt.Sprintf("the patch leaves %s unreleased at %s after an error, the first at %s",
				one.name, plain.Count(exits, "exit"), f.where(one.after.open(true)[0].step.offset)))
		}
	}
	return &report.Patch{Edits: lineEdits(byFile), Left: strings.Join(left, "; ")}
}

// kindOf returns the family of a finding's objects.
func kindOf(leak *report.Finding) (calls.Kind, bool) {
	for kind := range calls.KindLimit {
		if kind.String() == leak.Kind {
			return kind.Family(), rank(kind.Family()) >= 0
		}
	}
	return 0, false
}

func (p *patcher) plansFor(leak *report.Finding) (plans []*plan, err error) {
	// A source that trips the prover must not cost the user the report.
	defer func() {
		if fault := recover(); fault != nil {
			plans, err = nil, fmt.Errorf("cltrace failed to analyze the source (%v)", fault)
		}
	}()
	kind, canRelease := kindOf(leak)
	switch {
	case !canRelease:
		return nil, fmt.Errorf("only the run could show when %s may go", report.WithArticle(leak.Noun()))
	case len(leak.Unbalanced) > 0:
		return nil, errors.New("the object is retained, so it has several owners")
	case leak.Fate.NeverSet:
		return nil, errors.New("the event is never given a status, and only you can say when it should be")
	case leak.LateRelease != nil:
		return nil, errors.New("the source has a release, which came too late")
	}
	return p.climb(leak.Stack, kind, nil)
}

// refused gives the reason, and advice if the source has shown more than the finding's own fix says.
func refused(leak *report.Finding, err error) *report.Patch {
	patch := &report.Patch{Refusal: err.Error()}
	if r, hasMore := errors.AsType[*refusal](err); hasMore {
		kind, _ := kindOf(leak)
		when := "once nothing uses it any more"
		if leak.LastUse != nil && len(leak.LastUse.Stack) > 0 {
			when += "; this run last used it at " + frames.Lead(leak.LastUse.Stack).Brief()
		}
		patch.Advice = cmp.Or(r.advice, fmt.Sprintf("Call %s(%s) %s", families[rank(kind)].release, r.name, when))
	}
	return patch
}
