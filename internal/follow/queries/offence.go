package queries

import (
	"bytes"
	"slices"

	"cltrace/internal/follow"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/journal"
	"cltrace/internal/verdict/options"
	"cltrace/report"
)

// offence tells --stop-on-error whether the call under way at a site does wrong, and gives the errors of that site.
func offence(f *follow.Follower, site uint64, o *options.Options, folder string) journal.Answer {
	if !f.CatchUp() {
		return follow.CannotTell
	}
	place, offends := f.Table.TakeOffence(site)
	if !offends {
		return journal.Answer{}
	}
	const afterAll = 1<<64 - 1 // no object was made at or after this position, so there are no leaks to build
	process := f.Process(afterAll)
	process.Errors = slices.DeleteFunc(process.Errors, func(e snapshot.Error) bool { return e.At != place })
	if len(process.Errors) == 0 {
		return journal.Answer{Result: 1}
	}
	resolver := symbols.New(o.DebugDirs)
	defer resolver.Close()
	built := report.Build([]*snapshot.Process{process}, resolver)
	errors := &report.Report{
		Verdict: report.Findings, Reason: "The driver has not seen this call yet.",
		Processes: built.Processes, Errors: built.Errors,
	}
	var text bytes.Buffer
	_ = report.WriteText(&text, errors, report.TextStyle{Folder: folder}) // a buffer takes anything
	return journal.Answer{Result: 1, Data: text.Bytes()}
}
