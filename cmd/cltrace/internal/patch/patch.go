// Package patch writes the releases that leaking C and C++ lacks.
//
// The run only says which variable to look at. An edit is made if the source proves it: on every path through the
// function, in every build that its #if and macros allow, the variable owns a reference where the release goes, and
// nothing reads it afterwards. Whatever cannot be followed is a refusal.
//
//	sources, headers        finding files; callees finds functions in them
//	lex, outline            their tokens and functions
//	preprocess, bodies      a function's builds, as syntax trees
//	flow, variables, gap    a build's flow graph, and where in it a statement could go
//	tracker, eval, handle   what a step does to one variable's state; call and opencl add what calls do
//	explore                 that state on every path, with some edits
//	site, plan, write       which variable, which edits, and their text; siblings advises where there are none
package patch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	if real, err := filepath.EvalSymlinks(folder); err == nil {
		folder = real
	}
	room := int64(maxSource)
	if r.Patches.File == "" {
		room = unaskedSource
	}
	return &patcher{
		folder: folder, digests: r.Sources, all: map[*file][]insertion{},
		prover: &prover{
			program: newProgram(folder, slices.Sorted(maps.Keys(files)), slices.Sorted(maps.Keys(binaries)), room),
			work:    unaskedWork, plans: map[lvalue]solution{}, private: map[lvalue]bool{}, queried: map[calls.Kind]bool{},
			factories: map[factoryKey]factory{},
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
	case leak.LateRelease != nil:
		return nil, errors.New("the source has a release, which came too late")
	}
	var seen []*report.Frame
	plans, err = p.climb(func(depth int) (site, error) {
		seen = leak.Stack[:min(depth+1, len(leak.Stack))]
		return p.site(leak.Stack.At(depth))
	}, 0, kind, nil)
	for _, one := range plans {
		path := one.function.file.path
		isLibrary := slices.ContainsFunc(seen, func(f *report.Frame) bool {
			opened, _ := p.open(f.File)
			return opened == one.function.file && frames.IsLibrary(f)
		})
		if below, _ := filepath.Rel(p.folder, path); isLibrary || !filepath.IsLocal(below) {
			where := map[bool]string{true: "is a library's", false: "is not below the current folder"}[isLibrary]
			return nil, &refusal{reason: fmt.Errorf("%s %s", path, where), name: one.name}
		}
	}
	return plans, err
}

// site opens a frame's source, if that is still what ran.
func (p *patcher) site(frame *report.Frame) (site, error) {
	switch {
	case frame.Language == "" && (frame.File == "" || frame.Line == 0):
		return site{}, fmt.Errorf("it is made in %s, which has no line numbers", frame.Title())
	case !isSource(frame):
		return site{}, fmt.Errorf("%s is not C or C++", filepath.Base(frame.File))
	}
	f, err := p.open(frame.File)
	if err != nil {
		return site{}, err
	}
	if frame.Line < 1 || frame.Line >= len(f.lineStarts) || !p.isUnchanged(f, frame) {
		return site{}, fmt.Errorf("%s has changed since the program was built", filepath.Base(f.path))
	}
	return site{f, frame.Line}, nil
}

func (p *patcher) isUnchanged(f *file, frame *report.Frame) bool {
	// A frame has no text if its source was newer than its binary when the report was made.
	if digest, known := p.digests[frame.File]; known || frame.Source == "" {
		return frame.Source != "" && digest == report.SourceDigest([]byte(f.text))
	}
	// Version 0.1.0 stored no digests. JSON has replaced any invalid bytes, and a long line is cut.
	line := string([]rune(strings.TrimSpace(f.text[f.lineStarts[frame.Line-1]:f.lineStarts[frame.Line]])))
	start, isCut := strings.CutSuffix(frame.Source, "…")
	source, _ := os.Stat(f.path)
	binary, _ := os.Stat(frame.Module)
	isNewer := source != nil && binary != nil && source.ModTime().After(binary.ModTime())
	return !isNewer && (line == frame.Source || isCut && strings.HasPrefix(line, start))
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
