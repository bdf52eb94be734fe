package gate

import (
	"fmt"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

// RequireLaunches adds a doubt if fewer kernels ran than the policy asks for, over all processes.
// A run that never did its work on the device shows nothing about the code that would have.
func (p *Policy) RequireLaunches(r *report.Report) {
	var launches report.Amount
	for _, process := range r.Processes {
		launches.Add(process.Launches, 0)
	}
	if launches.Count >= p.MinLaunches {
		return
	}
	r.AddDoubt(fmt.Sprintf("%s ran and --min-launches is %s, so the program may have fallen back to the CPU",
		plain.Count(launches.Count, "kernel"), plain.Number(p.MinLaunches)))
}
