package memory

import (
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

func TestFailures(t *testing.T) {
	eachMode(t, "failures.c", func(t *testing.T, mode harness.Mode, program string) {
		result, r := harness.Trace(t, mode, program)
		if result.Status != 0 {
			t.Errorf("status %d:\n%s%s", result.Status, result.Out, result.Err)
		}
		at := func(comment string) string { return placeOf(t, "failures.c", comment) }
		notes := notesAt(t, r, report.NoteAllocationFailed, at("buffer"), at("block"))
		harness.Has(t, notes[0].Message, "failed 10 times", "CL_INVALID_BUFFER_SIZE for 1.0 PiB", "4 objects (3.0 MiB)",
			"3 buffers (3.0 MiB) made at testdata/"+at("tiles"))
		harness.Lacks(t, notes[1].Message, at("tiles"))

		notes = notesAt(t, r, report.NoteBuildFailed, at("build"), at("with a callback"))
		harness.Has(t, notes[0].Message, "misspelt")
		harness.Has(t, notes[1].Message, "undefined")
		harness.Has(t, result.Err, "misspelt", at("tiles"))
	})
}

func TestReleasedButQueued(t *testing.T) {
	eachMode(t, "queued.c", func(t *testing.T, mode harness.Mode, program string) {
		for arguments, most := range map[string]string{
			"4096 16 16":       "up to 64.0 MiB",
			"4096 16 16 parts": "up to 64.0 MiB",
			"32 2048 2048":     "up to 63.", // small ones are watched once a few commands wait
		} {
			words := append([]string{"CLTRACE_MAX_PEAK_BYTES=8MiB", program}, strings.Fields(arguments)...)
			result, r := harness.Trace(t, mode, words...)
			if result.Status != 0 {
				t.Errorf("%s: what is queued counts in the peak:\n%s", arguments, result.Err)
			}
			note := notesAt(t, r, report.NoteReleasedButQueued, placeOf(t, "queued.c", "frame"))[0]
			harness.Has(t, note.Message, most)
		}
	})
}

func TestBoundedQueueHasNoNote(t *testing.T) {
	eachMode(t, "queued.c", func(t *testing.T, mode harness.Mode, program string) {
		for _, arguments := range []string{"4096 16 1", "4096 16 1 parts", "4096 64 8", "4096 16 16 batch"} {
			result, r := harness.Trace(t, mode, append([]string{program}, strings.Fields(arguments)...)...)
			if result.Status != 0 || len(r.Notes) > 0 {
				t.Errorf("%s: status %d:\n%s%s", arguments, result.Status, result.Out, result.Err)
			}
		}
	})
}

func TestLargePeakOfACleanRun(t *testing.T) {
	eachMode(t, "peak.c", func(t *testing.T, mode harness.Mode, program string) {
		made := placeOf(t, "peak.c", "makes")
		result, r := harness.Trace(t, mode, program, "main")
		if !strings.HasPrefix(result.Err, "cltrace: clean") {
			t.Errorf("not clean:\n%s", result.Err)
		}
		harness.Has(t, result.Err, "peak: 80.0 MiB", made)
		notesAt(t, r, report.NoteReleasedByCollector)

		for who, phrase := range map[string]string{
			"collector": "the garbage collector released, in GC_invoke_finalizers",
			"thread":    "another thread released, at testdata/" + placeOf(t, "peak.c", "releases"),
		} {
			result, r = harness.Trace(t, mode, program, who)
			notesAt(t, r, report.NoteReleasedByCollector, made)
			harness.Has(t, result.Err, "peak: 80.0 MiB", phrase)
		}
	})
}
