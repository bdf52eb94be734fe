package queries

import (
	"slices"

	"cltrace/internal/follow"
	"cltrace/internal/options"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/journal"
	"cltrace/report"
)

// offence tells --stop-on-error whether the call under way at a site does wrong, and gives the errors of that site.
func offence(f *follow.Follower, site uint64, o *options.Options, folder string) journal.Answer {
	if !f.CatchUp() {
		return follow.CannotTell
	}
	callSite, offends := f.Table.TakeOffence(site)
	if !offends {
		return journal.Answer{}
	}
	process := f.Process(follow.AfterAll)
	process.Errors = slices.DeleteFunc(process.Errors, func(e snapshot.Error) bool { return e.At != callSite })
	if len(process.Errors) == 0 {
		return journal.Answer{Result: 1}
	}
	_, text := excerpt(process, report.ClassError, "The driver has not seen this call yet.", o, folder)
	return journal.Answer{Result: 1, Data: text}
}
