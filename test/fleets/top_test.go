package fleets

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cltrace/test/harness"
)

func TestTopLetsGoOfWorkersThatEndedLongAgo(t *testing.T) {
	t.Parallel()
	const workers, endedShown = 45, 32
	traces, input, pids := startRun(t, "testdata/relay.c")
	top := harness.Command(t, harness.CLI(), "top", "--interval", "0.05", "--trace-dir", traces)
	shown, err := top.StdoutPipe()
	harness.Check(t, err)
	t.Cleanup(func() { _ = top.Wait() })

	lines := bufio.NewScanner(shown)
	for i := range workers {
		var pid int
		fmt.Fprintln(input)
		_, err := fmt.Fscanln(pids, &pid)
		harness.Check(t, err)
		if i == 0 {
			harness.Check(t, top.Start())
		}
		for !strings.Contains(lines.Text(), fmt.Sprintf("pid %d (running", pid)) {
			if !lines.Scan() {
				t.Fatalf("top ended before it showed worker %d", i)
			}
		}
	}
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", top.Process.Pid))
	journals := 0
	for _, descriptor := range descriptors {
		if file, _ := os.Readlink(descriptor); filepath.Base(file) == "journal" {
			journals++
		}
	}
	// Besides the ended ones, there are the worker that runs and the trace that top may be looking into.
	if journals < endedShown || journals > endedShown+3 {
		t.Errorf("top has %d journals open after %d workers", journals, workers)
	}
}
