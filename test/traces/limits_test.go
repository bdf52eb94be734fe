package traces_test

import (
	"fmt"
	"slices"
	"testing"

	"cltrace/test/harness"
)

func TestLimitsOnTheProgram(t *testing.T) {
	t.Parallel()
	for i, c := range []struct {
		limit   string
		isRight bool // and not merely honest
	}{
		{"--fsize=0", false}, {"--fsize=100000", false}, {"--fsize=300000", true}, {"--fsize=3000000", true},
		{"--nofile=6", true}, {"--nofile=17", true},
		{"--nproc=1", true}, {"--nproc=2", true}, {"--nproc=4", true},
		{"--as=500000000", true}, {"--as=2600000000", true}, {"--data=200000000", true}, {"--stack=200000", true},
	} {
		t.Run(c.limit, func(t *testing.T) {
			eachMode(t, func(s *scene) {
				s.unprivileged(uint32(54000 + 2*i + slices.Index(harness.Modes, s.mode)))
				result := s.run(s.traced("prlimit", c.limit, s.steps, "leak=2", laps, "leak=3")...)
				if c.limit == "--fsize=0" && s.mode == harness.ByPreload && result.Status == 125 {
					result.Status = 0 // the JSON report cannot be written either
				}
				if r := s.outcome(result); c.isRight {
					s.expectRight(r, 5)
				} else {
					s.expectUnknown(r, "")
				}
			})
		})
	}
}

func TestLimitsOnTheCLIToo(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{
		"--fsize=100000", "--fsize=300000", "--nofile=16", "--nofile=20", "--as=4000000000",
	} {
		t.Run(limit, func(t *testing.T) {
			s := newScene(t, harness.ByRun)
			s.expectHonest(s.outcome(s.run(append([]string{"prlimit", limit},
				s.traced(s.steps, "leak=2", laps, "leak=3")...)...)), 5)
		})
	}
}

func TestProgramClosesOrUsesUpItsDescriptors(t *testing.T) {
	eachMode(t, func(s *scene) {
		for _, step := range []string{"close-descriptors", "use-descriptors"} {
			s.expectRight(s.outcome(s.run(s.traced("prlimit", "--nofile=64", s.steps, "leak=2", step, laps,
				step, "leak=3")...)), 5)
		}
	})
}

func TestOneProcessOfATreeCannotWriteItsTrace(t *testing.T) {
	eachMode(t, func(s *scene) {
		script := fmt.Sprintf("%s churn=1 >/dev/null && prlimit --fsize=100000 %[1]s leak=1", s.steps)
		result := s.run(append([]string{"CLTRACE_TRACE_DIR=kept"}, s.traced("sh", "-c", script)...)...)
		s.expectUnknown(s.outcome(result), "write")
		harness.Has(s, result.Err, "File too large")
		s.expectUnknown(s.report("kept"), "could not write")
	})
}
