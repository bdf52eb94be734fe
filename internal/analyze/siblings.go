package analyze

import (
	"cmp"
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// candidatesKept bounds the sites that are tried as the siblings of one function's leaks.
const candidatesKept = 256

type functionKey struct{ name, file string }

func functionOf(f *report.Frame) functionKey { return functionKey{f.Function, f.File} }

// releasedSite is a site that has released some of its objects.
type releasedSite struct {
	process *traced
	number  uint32
}

func (s releasedSite) raw() *snapshot.Site { return &s.process.Sites[s.number] }

// symbolizeReleases brings the frames that FindSiblings may need into the report, before their owners are decided.
func (b *Analysis) symbolizeReleases() {
	for _, p := range b.processes {
		for _, raw := range p.Sites {
			if len(b.leaks) > 0 && raw.ReleasedBy != 0 {
				b.stacks.peek(p, raw.ReleasedBy.Stack())
			}
		}
	}
}

// FindSiblings finds where the objects that are most like each leak's were released. The leaks must have been placed.
func (b *Analysis) FindSiblings() {
	leaks := slices.DeleteFunc(slices.Clone(b.leaks), func(l *leakDraft) bool { return len(l.Unbalanced) > 0 })
	if len(leaks) == 0 {
		return
	}
	inFunction := map[functionKey][]releasedSite{}
	for _, l := range leaks {
		inFunction[functionOf(frames.Lead(l.Stack))], inFunction[functionOf(l.Blame.Place())] = nil, nil
	}
	ofSite := map[*site]releasedSite{}
	for _, p := range b.processes {
		for i, raw := range p.Sites {
			if raw.Released == 0 || raw.ReleasedBy == 0 {
				continue
			}
			this := releasedSite{p, uint32(i)}
			ofSite[b.sites[p.siteIDs[i]]] = this
			for _, id := range b.stacks.peek(p, raw.Stack()) {
				key := functionOf(b.stacks.all[id])
				if list, isWanted := inFunction[key]; isWanted && len(list) < candidatesKept && !slices.Contains(list, this) {
					inFunction[key] = append(list, this)
				}
			}
		}
	}
	s := siblingFinder{b, map[releasedSite]*relative{}}
	for _, l := range leaks {
		if own, isReleased := ofSite[l.site]; isReleased {
			l.Fate.Sibling = s.relative(own).as(report.SameLine)
		} else {
			l.Fate.Sibling = cmp.Or(s.ofLine(l, inFunction[functionOf(frames.Lead(l.Stack))]), l.Fate.Sibling,
				s.ofFunction(l, inFunction[functionOf(l.Blame.Place())]))
		}
	}
}

// relative is a releasedSite with its stacks.
type relative struct {
	kind    calls.Kind
	made    report.Stack
	release *report.Use
}

func (r *relative) as(relation string) *report.Sibling {
	return &report.Sibling{Use: *r.release, Relation: relation, Kind: r.kind.String()}
}

type siblingFinder struct {
	*Analysis
	relatives map[releasedSite]*relative
}

func (s siblingFinder) relative(site releasedSite) *relative {
	if s.relatives[site] == nil {
		p, raw := site.process, site.raw()
		s.relatives[site] = &relative{raw.Kind, s.stacks.of(p, raw.Stack()).shown(), s.keyIfAny(p, raw.ReleasedBy).use()}
	}
	return s.relatives[site]
}

// ofLine finds objects that the leak's line made for other callers, and that were released before those got them back.
// Where a caller released them, that says nothing of the leak's caller.
func (s siblingFinder) ofLine(l *leakDraft, sites []releasedSite) *report.Sibling {
	for _, site := range sites {
		if site.raw().Kind != l.site.kind {
			continue
		}
		r := s.relative(site)
		shared := sharedStart(r.made, l.Stack, frames.SameLine)
		if at, _, met := frames.Meet(r.made, r.release.Stack); shared > l.Blame.At || met && shared > at {
			return r.as(report.SameLine)
		}
	}
	return nil
}

// isInOtherDestructor reports whether a release is in the destructor of another type than the place's.
// A leak in Image::load should not be told to put its release in Cache::~Cache.
func isInOtherDestructor(release report.Stack, place *report.Frame) bool {
	at := frames.DestructorIndex(release)
	if at < 0 || at > frames.LeadIndex(release) {
		return false
	}
	end := max(strings.LastIndex(place.Function, "::"), strings.LastIndex(place.Function, "."))
	return end < 0 || !slices.ContainsFunc([]string{"::~", " as ", "."}, func(rest string) bool {
		return strings.Contains(release[at].Function, place.Function[:end]+rest)
	})
}

// ofFunction finds objects from another line of the place's function that lived as the leak's should have. It prefers
// those of the same kind, and then the nearest line.
func (s siblingFinder) ofFunction(l *leakDraft, sites []releasedSite) (best *report.Sibling) {
	const otherKind = 1 << 30
	nearest := 2 * otherKind
	for _, site := range sites {
		raw := site.raw()
		isSameKind, isPassing := raw.Kind == l.site.kind, raw.Kind == calls.Event || raw.Kind == calls.Mapping
		// Enqueues that write to one variable have one release between them, however often each runs.
		sharesVariable := isSameKind && l.Fate.Overwritten != nil
		if site.process != l.fate.process || isPassing && !isSameKind ||
			!sharesVariable && (raw.Made != l.fate.made || raw.ReleasedAt < l.fate.latest) {
			continue
		}
		r := s.relative(site)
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
