package baseline

import (
	"cltrace/internal/cause"
	"cltrace/internal/frames"
	"cltrace/report"
)

// sighting is a finding with one of the stacks that are to blame for it. Most findings have one. If tests a and b each
// retain the same context and never release it, that leak has two, and both must be known. So it passes in a shard
// that has only b, and fails when test c starts to do the same.
type sighting struct {
	class
	size    amount // of the whole finding
	finding *report.Finding
	shares  []share
	isFirst bool // of the finding's sightings; it has the stack by which the report groups the finding

	blame report.Blame
	steps []step // of the whole stack
	// isRetain says that the stack is a retain's, and tidyFrames is as in report.Finding.
	isRetain   bool
	tidyFrames int
	hasMoved   bool // its entry has other frames, from before an edit
}

// share is what one test made in one process. The test is "" for what was made outside any.
type share struct {
	amount
	process  int
	program  text
	test     string
	isReused bool // a later test used some of the objects
}

func sightingsOf(r *report.Report, findings []*report.Finding) (all []*sighting) {
	for _, f := range findings {
		common := sighting{class: classOf(f), size: amount(f.Amount), finding: f, shares: sharesOf(r, f)}
		add := func(blame report.Blame, isRetain bool) *sighting {
			s := common
			s.blame, s.steps, s.isRetain = blame, stepsOf(blame.Stack), isRetain
			all = append(all, &s)
			return &s
		}
		retains := f.Retains()
		first := add(f.Blame, len(retains) > 0)
		first.isFirst, first.tidyFrames = true, f.TidyFrames
		if len(retains) == 0 {
			continue
		}
		for _, retain := range retains[1:] {
			add(frames.BlameRetain(retain.Stack, 0), true)
		}
		if f.CreationsOwed() > 0 {
			add(frames.Blame(f.Stack, 0), false)
		}
	}
	return all
}

func sharesOf(r *report.Report, f *report.Finding) (shares []share) {
	inTests := map[int]amount{}
	for _, t := range f.Tests {
		part := amount(t.Amount)
		shares = append(shares, share{part, t.Process, programOf(r, t.Process), asInJSON(t.Test), t.Reused > 0})
		inTests[t.Process] = inTests[t.Process].plus(part)
	}
	processes := f.Shares
	if len(processes) == 0 {
		processes = []report.Share{{Amount: f.Amount}}
	}
	for _, p := range processes {
		if rest := amount(p.Amount).beyond(inTests[p.Process]); !rest.isZero() {
			shares = append(shares, share{amount: rest, process: p.Process, program: programOf(r, p.Process)})
		}
	}
	return shares
}

// holders lists the variables that hold what grows. Which test fills a cache varies with their order, and these do not.
func (s *sighting) holders() (variables []string) {
	for _, h := range s.finding.Holders {
		if s.rule == report.ClassGrowth && h.Variable() != "" {
			variables = append(variables, asInJSON(h.Variable()))
		}
	}
	return variables
}

// dormantIn has the growth that only a subset of a run's tests would show, so that such a subset passes too.
func dormantIn(r *report.Report) []*sighting {
	if r.Dormant == nil {
		return nil
	}
	findings := r.Dormant()
	cause.Place(findings)
	return sightingsOf(r, findings)
}

func allShares(seen []*sighting) (shares []share) {
	for _, s := range seen {
		shares = append(shares, s.shares...)
	}
	return shares
}

func sum(shares []share) (total amount) {
	for _, s := range shares {
		total = total.plus(s.amount)
	}
	return total
}

func byProcess(shares []share) map[int][]share {
	processes := map[int][]share{}
	for _, s := range shares {
		processes[s.process] = append(processes[s.process], s)
	}
	return processes
}
