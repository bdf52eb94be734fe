// Package queries answers what a traced program asks about its own objects: the questions of
// cltrace.h and of --stop-on-error, and the list that --ask-driver and --release-leaks work from.
// It also has the follower answer the requests to search its memory.
package queries

import (
	"bytes"
	"encoding/binary"
	"slices"

	"cltrace/internal/analyze"
	"cltrace/internal/conclude"
	"cltrace/internal/follow"
	"cltrace/internal/options"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
	"cltrace/report"
	"cltrace/report/text"
)

// Handlers returns the handlers that every follower has. Paths in reports are shown from a folder.
func Handlers(o *options.Options, folder string) follow.Handlers {
	return follow.Handlers{
		record.RequestCount:      count,
		record.RequestOwed:       owed,
		record.RequestOpenMemory: follow.OpenMemory,
		record.RequestShutdown:   follow.Shutdown,
		record.RequestScan:       follow.Scan,
		record.RequestLeaksSince: func(f *follow.Follower, position uint64) journal.Answer {
			return leaksSince(f, position, o, folder)
		},
		record.RequestOffence: func(f *follow.Follower, site uint64) journal.Answer {
			return offence(f, site, o, folder)
		},
	}
}

func count(f *follow.Follower, handle uint64) journal.Answer {
	if f.CatchUp() {
		if references, known := f.Table.Count(handle); known {
			return journal.Answer{Result: int64(references)}
		}
	}
	return follow.CannotTell
}

func owed(f *follow.Follower, _ uint64) journal.Answer {
	if !f.CatchUp() {
		return follow.CannotTell
	}
	var list []record.Owed
	for _, o := range f.Table.Owed() {
		list = append(list, record.Owed{
			Handle: o.Handle, References: o.References, Parent: o.Parent, Queue: o.Queue,
			Kind: uint64(o.Kind), Route: uint64(o.Route),
		})
	}
	data, _ := binary.Append(nil, binary.LittleEndian, list) // it fails only for a type of no fixed size
	return journal.Answer{Data: data}
}

func leaksSince(f *follow.Follower, position uint64, o *options.Options, folder string) (answer journal.Answer) {
	if !f.CatchUp() {
		return follow.CannotTell
	}
	process := f.Process(position)
	if !slices.ContainsFunc(process.Leaks, func(group snapshot.Leak) bool { return !group.Intended }) {
		return answer
	}
	leaks, written := excerpt(process, report.ClassLeak, "these were made since the checkpoint and are still owned", o, folder)
	for _, leak := range leaks {
		answer.Result += int64(leak.Count)
	}
	answer.Data = written
	return answer
}

// excerpt gives a process's findings of one class, and a text that places them as the report at exit will.
func excerpt(
	process *snapshot.Process, class, lastLine string, o *options.Options, folder string,
) ([]*report.Finding, []byte) {
	resolver := symbols.New(o.DebugDirs)
	defer resolver.Close()
	process.Running, process.Exited, process.Calls = false, true, nil // the program asks what it would leak, were it to end
	found := analyze.Snapshots([]*snapshot.Process{process}, resolver)
	for _, f := range found.Report.All() {
		f.Hidden = f.Class != class
	}
	steps := conclude.Steps{Listing: o.Listing}
	steps.Listing.Folder = folder
	r := steps.Run(found)
	r.Verdict, r.Reason, r.Doubts, r.Notes, r.Suppressed = report.Findings, lastLine, nil, nil, nil
	var written bytes.Buffer
	_ = text.Write(&written, r, text.Style{}) // a buffer takes anything
	return r.Judged(), written.Bytes()
}
