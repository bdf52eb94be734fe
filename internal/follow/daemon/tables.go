package daemon

import (
	"cltrace/internal/follow"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
	"cltrace/tracker"
)

// tables reads each trace at most once, so that a change to a table passes up a whole line of daemons.
type tables map[string]*table

type table struct {
	*tracker.Table
	lastCreation uint64 // before any such change
}

// of returns nil for a trace that cannot be read in full.
func (all tables) of(folder string) *table {
	if known, isKnown := all[folder]; isKnown {
		return known
	}
	all[folder] = nil
	if trace, err := follow.Open(folder); err == nil {
		defer trace.Close()
		if trace.Read().Incomplete == "" {
			all[folder] = &table{trace.Table, trace.Table.LastCreation()}
		}
	}
	return all[folder]
}

// createdNothingSince is false of a nil table.
func (t *table) createdNothingSince(position uint64) bool {
	return t != nil && t.lastCreation < position
}

// headerOf returns an empty header for a trace that cannot be read.
func headerOf(folder string) record.Header {
	reader, err := journal.Open(folder, nil)
	if err != nil {
		return record.Header{}
	}
	defer reader.Close()
	return reader.Header
}
