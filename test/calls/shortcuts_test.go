package calls_test

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
	"cltrace/test/harness"
	"cltrace/tracker"
)

// rounds is a journal's sink that lists the records between one clFlush and the next, without their times and routes.
type rounds struct {
	*tracker.Table
	records [][][]uint64
}

func (r *rounds) ApplyAll(_ uint64, words []uint64) int {
	for rest := words; len(rest) > 0; rest = rest[record.Length(rest[0]):] {
		one := record.Record(slices.Clone(rest[:record.Length(rest[0])]))
		if what := one.Type(); what == record.TypeUse && callAt(one.AsUse().Site) == "clFlush" {
			r.records = append(r.records, nil)
		} else if len(r.records) > 0 && !one.IsFiller() && what != record.TypeResident {
			switch what {
			case record.TypeCreate:
				one[len(one)-1] = 0
			case record.TypeEnqueued:
				one[len(one)-len(one.Tail())-2] = 0 // before the traits
			}
			one[0] = uint64(what)
			for i := range one {
				one[i] &= 1<<record.RouteShift - 1
			}
			r.records[len(r.records)-1] = append(r.records[len(r.records)-1], one)
		}
	}
	return len(words)
}

func callAt(site uint64) string {
	_, call, _ := record.SplitSite(site)
	return calls.Table[call].Name
}

func TestShortcutsRecordWhatHandlersDo(t *testing.T) {
	t.Parallel()
	traces := t.TempDir()
	cmd := harness.Command(t,
		harness.ByRun.Words("CLTRACE_TRACE_DIR="+traces, icd(mock(t)), linked(t, "shortcuts.c"))...)
	in, err := cmd.StdinPipe()
	harness.Check(t, err)
	out, err := cmd.StdoutPipe()
	harness.Check(t, err)
	harness.Check(t, cmd.Start())
	defer cmd.Wait()
	defer in.Close()
	_, err = out.Read(make([]byte, 1))
	harness.Check(t, err)

	folders, _ := filepath.Glob(filepath.Join(traces, "*", "*"+record.FolderSuffix))
	if len(folders) != 1 {
		t.Fatalf("the traces are %q", folders)
	}
	seen := &rounds{Table: tracker.New()}
	reader, err := journal.Open(folders[0], seen)
	harness.Check(t, err)
	defer reader.Close()
	if !reader.CatchUp(time.Minute) || len(seen.records) != 4 {
		t.Fatalf("%d rounds were read (%v)", len(seen.records), reader.Damage)
	}
	if short, long := seen.records[1], seen.records[2]; len(long) < 25 || !slices.EqualFunc(short, long, slices.Equal) {
		t.Errorf("the shortcuts recorded\n%x\nand the handlers\n%x", short, long)
	}
}
