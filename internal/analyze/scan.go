package analyze

import (
	"cmp"

	"cltrace/internal/base/tally"
	"cltrace/internal/table/snapshot"
	"cltrace/report"
)

// scanDraft adds up what the scans of all processes say of one leak.
type scanDraft struct {
	lost, kept uint64
	holders    tally.Of[string]
	unscanned  string
}

func (b *Analysis) addScanned(p *traced, draft *scanDraft, group snapshot.Leak) {
	judged := group.Scanned.Lost
	for index, count := range group.Scanned.Kept {
		draft.holders.Add(b.holderName(p.Scan.Holders[index]), count)
		draft.kept += count
		judged += count
	}
	draft.lost += group.Scanned.Lost
	switch {
	case p.Scan == nil || judged >= group.Count:
	case p.Scan.Obstacle == "" && p.Scan.End > 0:
		// These were made after the scan, in the process's last moment. If their thread loses its objects, the
		// earlier ones show that.
		draft.holders.Add(report.HolderRunningThread, group.Count-judged)
		draft.kept += group.Count - judged
	default:
		draft.unscanned = cmp.Or(draft.unscanned, whyUnscanned(p))
	}
}

// fill gives a leak a number of lost objects only if that tells whether it has any.
func (draft *scanDraft) fill(leak *report.Finding) {
	if draft.lost > 0 || draft.kept == leak.Count {
		leak.Lost = new(draft.lost)
	}
	for _, name := range draft.holders.Keys() {
		count, most := draft.holders.Count(name), draft.holders.Count(leak.Holder)
		if count > most || count == most && name < leak.Holder {
			leak.Holder = name
		}
	}
	leak.Unscanned = draft.unscanned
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
