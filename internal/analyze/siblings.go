package analyze

import (
	"cmp"
	"slices"

	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// candidatesKept bounds the sites that are tried as the siblings of one function's leaks.
const candidatesKept = 256

type functionKey struct{ name, file string }

func functionOf(f *report.Frame) functionKey { return functionKey{f.Function, f.File} }

// releasedSite is one of a process's sites that has released some of its objects.
type releasedSite struct {
	*snapshot.Site
	process *traced
	// These are nil until a leak is compared with it.
	made    report.Stack
	release *report.Use
}

func (s *releasedSite) symbolize() {
	if s.release == nil {
		s.made, s.release = s.process.Call(s.CallSite).Frames, s.process.UseIfAny(s.ReleasedBy)
	}
}

func (s *releasedSite) as(relation string) *report.Sibling {
	s.symbolize()
	return &report.Sibling{Use: *s.release, Relation: relation, Kind: s.Kind.String()}
}

// symbolizeReleases brings the frames that FindSiblings may need into the report, before their owners are decided.
func (a *Analysis) symbolizeReleases() {
	for _, p := range a.processes {
		for _, raw := range p.Sites {
			if len(a.leaks) > 0 && raw.ReleasedBy != 0 {
				p.Peek(raw.ReleasedBy.Stack())
			}
		}
	}
}

// FindSiblings finds where the objects that are most like each leak's were released. The leaks must have been placed.
func (a *Analysis) FindSiblings() {
	leaks := slices.DeleteFunc(a.leaks, func(l *leak) bool { return len(l.Unbalanced) > 0 })
	a.leaks = nil // no later step needs them
	if len(leaks) == 0 {
		return
	}
	inFunction := map[functionKey][]*releasedSite{}
	for _, l := range leaks {
		inFunction[functionOf(frames.Lead(l.Stack))], inFunction[functionOf(l.Blame.Place())] = nil, nil
	}
	ofSite := map[*site]*releasedSite{}
	for _, p := range a.processes {
		for i, raw := range p.Sites {
			if raw.Released == 0 || raw.ReleasedBy == 0 {
				continue
			}
			this := &releasedSite{Site: &p.Sites[i], process: p}
			ofSite[a.sites[p.SiteIDs[i]]] = this
			for _, f := range p.Peek(raw.Stack()) {
				list, isWanted := inFunction[functionOf(f)]
				if isWanted && len(list) < candidatesKept && !slices.Contains(list, this) {
					inFunction[functionOf(f)] = append(list, this)
				}
			}
		}
	}
	for _, l := range leaks {
		if own := ofSite[l.site]; own != nil {
			l.Fate.Sibling = own.as(report.SameLine)
		} else {
			l.Fate.Sibling = cmp.Or(l.siblingOfLine(inFunction[functionOf(frames.Lead(l.Stack))]), l.Fate.Sibling,
				l.siblingOfFunction(inFunction[functionOf(l.Blame.Place())]))
		}
	}
}

// siblingOfLine finds objects that the leak's line made for other callers, and that were released before those got
// them back. Where a caller released them, that says nothing of the leak's caller.
func (l *leak) siblingOfLine(sites []*releasedSite) *report.Sibling {
	for _, r := range sites {
		if r.Kind != l.site.kind {
			continue
		}
		r.symbolize()
		shared := sharedStart(r.made, l.Stack)
		if at, _, met := frames.Meet(r.made, r.release.Stack); shared > l.Blame.At || met && shared > at {
			return r.as(report.SameLine)
		}
	}
	return nil
}

// isInOtherDestructor reports whether a release is in the destructor of another type than the place's.
// A leak in Image::load should not be told to put its release in Cache::~Cache.
func isInOtherDestructor(release report.Stack, place *report.Frame) bool {
	at := frames.OwnerIndex(release)
	return at >= 0 && !frames.SameType(release[at], place)
}

// siblingOfFunction finds objects from another line of the place's function that lived as the leak's should have.
// It prefers those of the same kind, and then the nearest line.
func (l *leak) siblingOfFunction(sites []*releasedSite) (best *report.Sibling) {
	const otherKind = 1 << 30
	nearest := 2 * otherKind
	for _, r := range sites {
		isSameKind, isShortLived := r.Kind == l.site.kind, r.Kind == calls.Event || r.Kind == calls.Mapping
		// Enqueues that write to one variable have one release between them, however often each runs.
		sharesVariable := isSameKind && l.Fate.Overwritten != nil
		if r.process != l.process || isShortLived && !isSameKind ||
			!sharesVariable && (r.Made != l.madeThere || r.ReleasedAt < l.lastTouched) {
			continue
		}
		r.symbolize()
		ours, theirs, met := frames.Meet(l.Stack, r.made)
		if !met || ours != l.Blame.At || slices.ContainsFunc(r.made[:theirs], frames.IsWrapping) ||
			!isSameKind && theirs != frames.LeadIndex(r.made) {
			continue
		}
		if !sharesVariable && isInOtherDestructor(r.release.Stack, l.Blame.Place()) {
			continue
		}
		distance := max(r.made[theirs].Line-l.Stack[ours].Line, l.Stack[ours].Line-r.made[theirs].Line)
		if !isSameKind {
			distance += otherKind
		}
		if distance < nearest {
			best, nearest = r.as(report.SameFunction), distance
		}
	}
	return best
}
