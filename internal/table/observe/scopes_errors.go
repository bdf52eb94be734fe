package observe

import "cltrace/internal/table/snapshot"

// errorMark is how often an error had happened when a test ended. There is one only where that had risen.
type errorMark struct {
	test  string
	total uint64
}

func (s *Scopes) runningTest() string { return s.tests.nameAt(stillOpen - 1) }

// markErrors gives the running test the calls that no earlier one has.
func (s *Scopes) markErrors(errors map[snapshot.Misuse]uint64) {
	for misuse, total := range errors {
		if marks := s.errors[misuse]; len(marks) == 0 || marks[len(marks)-1].total < total {
			put(&s.errors, misuse, append(marks, errorMark{s.runningTest(), total}))
		}
	}
}

// ofError divides an error's calls among the tests that made them.
func (s *Scopes) ofError(misuse snapshot.Misuse, total uint64) (counts snapshot.ScopeCounts) {
	var counted uint64
	for _, mark := range s.errors[misuse] {
		upTo := max(counted, min(mark.total, total)) // a call that the driver refused may have been taken back
		counts.Add(snapshot.Scope{Test: mark.test}, snapshot.InScope{Count: upTo - counted})
		counted = upTo
	}
	counts.Add(snapshot.Scope{Test: s.runningTest()}, snapshot.InScope{Count: total - counted})
	return counts
}
