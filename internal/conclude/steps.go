package conclude

import (
	"reflect"
	"slices"

	"cltrace/internal/advice"
	"cltrace/internal/analyze"
	"cltrace/internal/baseline"
	"cltrace/internal/cause"
	"cltrace/internal/frames"
	"cltrace/internal/gate"
	"cltrace/internal/suppress"
	"cltrace/report"
)

// Steps takes findings to a report that can be written. Each thing is decided in one step, and stored in the report.
// The zero value is the default gate.
type Steps struct {
	Listing  report.Listing
	Rules    []suppress.Rule
	Baseline *baseline.Baseline // nil if there is none
	Policy   gate.Policy
}

// Run takes the findings of an analysis through every step.
func (s *Steps) Run(found *analyze.Analysis) *report.Report {
	r := found.Report
	unusedPatterns := s.place(r)
	if len(r.All()) > 0 {
		r.Notes = append(r.Notes, unusedPatterns...)
	}
	found.MarkLive()
	found.FindSiblings()
	s.judge(r)
	found.Chart()
	return r
}

// JudgeAgain takes a stored report through the steps that need no trace.
func (s *Steps) JudgeAgain(r *report.Report) {
	s.place(r)
	s.judge(r)
}

// Relist is JudgeAgain for a stored report that is to keep its verdict.
func (s *Steps) Relist(r *report.Report) {
	s.place(r)
	cause.Group(r)
	advice.Word(r)
}

// HasGate reports whether any option of the gate was given.
func (s *Steps) HasGate() bool {
	return len(s.Rules) > 0 || s.Baseline != nil || !reflect.ValueOf(s.Policy).IsZero()
}

func (s *Steps) place(r *report.Report) (unusedPatterns []report.Note) {
	r.Listing = s.Listing
	unusedPatterns = frames.Assign(r)
	cause.Place(slices.Concat(r.All(), r.Fixed))
	return unusedPatterns
}

func (s *Steps) judge(r *report.Report) {
	s.Policy.RequireLaunches(r)
	s.Policy.SetLiveAside(r)
	suppress.Mark(s.Rules, r)
	if s.Baseline != nil {
		s.Baseline.Compare(r)
	}
	s.Policy.MarkFailing(r)
	cause.Group(r)
	s.Policy.GiveVerdict(r)
	advice.Word(r)
}
