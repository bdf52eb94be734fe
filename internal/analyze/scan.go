package analyze

import (
	"cmp"
	"slices"

	"cltrace/internal/base/tally"
	"cltrace/report"
)

// addScan adds up what the scans of all processes say of a leak.
func (a *Analysis) addScan(l *leak, groups []leakGroup) {
	var lost, kept uint64
	var holders tally.Of[string]
	for _, g := range groups {
		p, judged := g.process, g.Scanned.Lost
		for index, count := range g.Scanned.Kept {
			holders.Add(a.holderName(p.Scan.Holders[index]), count)
			kept += count
			judged += count
		}
		lost += g.Scanned.Lost
		switch {
		case p.Scan == nil || judged >= g.Count:
		case p.Scan.Obstacle == "" && p.Scan.End > 0:
			// These were made after the scan, in the process's last moment. If their thread loses its objects, the
			// earlier ones show that.
			holders.Add(report.HolderRunningThread, g.Count-judged)
			kept += g.Count - judged
		default:
			l.Unscanned = cmp.Or(l.Unscanned, whyUnscanned(p))
		}
	}
	if lost > 0 || kept == l.Count { // otherwise it is not known whether any is lost
		l.Lost = new(lost)
	}
	if names := nameCounts(holders); len(names) > 0 {
		l.Holder = slices.MinFunc(names, report.CommonerFirst).Name
	}
}

// whyUnscanned explains the objects that a process's scan did not judge.
func whyUnscanned(p *traced) string {
	switch {
	case p.Scan.Obstacle != "":
		return p.Scan.Obstacle
	case p.Running:
		return "the process is still running, and the scan is made at its exit"
	case p.Signal != "":
		return "the process was killed by " + p.Signal + ", and the scan needs a normal exit"
	case !p.Exited:
		return "the process ran no exit handlers, as after a kill, _exit or exec, and the scan needs a normal exit"
	}
	return "the process ended before its memory had been read"
}
