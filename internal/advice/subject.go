package advice

import (
	"strings"

	"cltrace/internal/frames"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

// subject is what advice is given on: a finding, or the sum of a cause's.
type subject struct {
	*report.Finding
	report      *report.Report
	members     []*report.Finding
	along       []*report.Finding     // see report.Cause.Along
	unusedLines map[report.Frame]bool // see linesOfUnusedEvents
}

func (s *subject) is(kind calls.Kind) bool { return s.Kind == kind.String() }

func isBlock(f *report.Finding) bool {
	return f.Kind == calls.SVM.String() || f.Kind == calls.USM.String()
}

func (s *subject) isCommandEvent() bool {
	return s.is(calls.Event) && strings.HasPrefix(s.Call, "clEnqueue")
}

// each is the objects in a sentence.
func (s *subject) each() string {
	if s.Count > 1 {
		return "each"
	}
	return "it"
}

// release names the call that gives up a reference to the objects.
func (s *subject) release() string {
	vendor := ""
	if strings.HasSuffix(s.Call, "ARM") {
		vendor = "ARM"
	}
	switch {
	case s.is(calls.Mapping) && strings.Contains(s.Call, "SVM"):
		return "clEnqueueSVMUnmap" + vendor
	case s.is(calls.Mapping):
		return "clEnqueueUnmapMemObject"
	case s.is(calls.SVM):
		return "clSVMFree" + vendor
	case s.is(calls.USM):
		return "clMemFreeINTEL"
	}
	return s.callThat(calls.OpRelease, "its release call")
}

func (s *subject) retain() string { return s.callThat(calls.OpRetain, "its retain call") }

func (s *subject) callThat(operation calls.Operation, otherwise string) string {
	for kind := range calls.KindLimit {
		if !s.is(kind) {
			continue
		}
		for _, call := range calls.Table {
			if call.Operation == operation && call.Kind == kind.Family() {
				return call.Name
			}
		}
	}
	return otherwise
}

// sibling returns the release of related objects, if some member has one.
func (s *subject) sibling(relation string) *report.Sibling {
	for _, f := range s.members {
		if sibling := f.Fate.Sibling; sibling != nil && sibling.Relation == relation {
			return sibling
		}
	}
	return nil
}

// linesOfUnusedEvents says of each line that leaks events whether it is known that no call was ever given any of them.
// An edit of the line changes it for every caller, so hidden findings count too.
func linesOfUnusedEvents(r *report.Report) map[report.Frame]bool {
	lines := map[report.Frame]bool{}
	for _, f := range r.Leaks {
		if f.Kind != calls.Event.String() {
			continue
		}
		line := frames.Identity(frames.Lead(f.Stack))
		soFar, isKnown := lines[line]
		lines[line] = (soFar || !isKnown) && f.Fate.Unused == f.Count && f.Released == 0 && len(f.History) == 0 &&
			f.Blame.At == frames.LeadIndex(f.Stack)
	}
	return lines
}

// where names a stack's leading line.
func where(stack report.Stack) string { return frames.Lead(stack).Where() }

// whereIn names a line and its function.
func whereIn(f *report.Frame) string {
	if f.Line > 0 && f.Function != "" {
		return f.Where() + " in " + f.Function
	}
	return f.Where()
}
