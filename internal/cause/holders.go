package cause

import "cltrace/report"

// listHolders sums up who holds the objects of the processes that are still running.
func listHolders(r *report.Report) []report.Holder {
	var all []report.Holder
	for _, f := range report.Shown(r.Leaks) {
		if r.EndedBy(f, report.Running) {
			all = append(all, f.Holders...)
		}
	}
	return report.MergeHolders(all)
}
