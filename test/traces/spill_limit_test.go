//go:build integration

package traces_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"cltrace/test/harness"
)

func TestTraceStopsGrowingAtItsLimit(t *testing.T) {
	s := newScene(t, harness.ByRun)
	run := s.start(s.traced(s.steps, "leak=2", "pause", "retains=40000000", "leak=3")...)
	harness.Check(t, run.cmd.Process.Kill())
	if result := run.finishWithoutCLI(); strings.Count(result.Err, "the trace is at its limit") != 1 {
		t.Errorf("the program printed %q", result.Err)
	}
	var size int64
	harness.Check(t, filepath.Walk(s.root(), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	}))
	if size < 1<<30-32<<20 || size > 1<<30+32<<20 {
		t.Errorf("the trace has %d bytes", size)
	}
	s.expectUnknown(s.report(), "limit of 1 GiB")
}
