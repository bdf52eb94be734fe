package observe

import "cltrace/internal/trace/record"

// phases follows the setups, bodies and teardowns of the tests that a process runs itself.
type phases struct {
	current record.Marker // 0 outside of tests
	bodies  spans
	tests   uint64
	// earlierEnd is where the latest test began, or 0 during the first. Until the next begins, a test may still free
	// its own.
	earlierEnd uint64
	isCounted  bool // the running test is in tests
}

// changeTest is told before the first phase of each test, and when the last has ended.
func (p *phases) changeTest(position uint64) {
	p.change(position, 0)
	p.isCounted = false
}

func (p *phases) begin(position uint64, phase record.Marker, test string) {
	p.change(position, phase)
	if !p.isCounted && test != "" {
		if p.tests > 0 {
			p.earlierEnd = position
		}
		p.tests, p.isCounted = p.tests+1, true
	}
}

func (p *phases) change(position uint64, phase record.Marker) {
	name := ""
	if phase == record.MarkerBody {
		name = "body"
	}
	p.current = phase
	p.bodies.change(position, name)
}

// isAtWork is false in a teardown, and between or after the tests.
func (p *phases) isAtWork() bool {
	return p.current == record.MarkerSetup || p.current == record.MarkerBody
}

// EarlierTestsEnd returns the position before which only earlier tests than the latest ran, or 0.
func (s *Scopes) EarlierTestsEnd() uint64 { return s.phases.earlierEnd }
