//go:build integration

package languages_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"cltrace/internal/pyheap"
	"cltrace/internal/table/snapshot"
)

// waitingPython is testdata/holders.py, once it has filled its variables.
type waitingPython struct {
	pyheap.Interpreter
	Expected map[uint64]string // the holder of each handle
	memory   *os.File
}

func startHolders(t *testing.T, python string) waitingPython {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), python, "testdata/holders.py")
	cmd.Stderr = os.Stderr
	_, _ = cmd.StdinPipe() // it waits on this
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	var p waitingPython
	err := json.NewDecoder(out).Decode(&p)
	if err == nil {
		p.memory, err = os.Open(fmt.Sprintf("/proc/%d/mem", cmd.Process.Pid))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.memory.Close() })
	return p
}

func (p waitingPython) find(t *testing.T, limits pyheap.Limits) pyheap.Result {
	t.Helper()
	var handles []snapshot.Handle
	for handle := range p.Expected {
		handles = append(handles, snapshot.Handle{Value: handle, Owned: true})
	}
	result, err := pyheap.Find(p.memory, p.Interpreter, handles, limits)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestPythonHolders(t *testing.T) {
	for _, python := range pythons() {
		t.Run(python, func(t *testing.T) {
			p := startHolders(t, python)
			if p.Minor < 10 {
				return // it has frames, but no holders
			}
			found := p.find(t, pyheap.Limits{Time: time.Minute, Objects: 1 << 20})
			wrong := map[[2]string]int{}
			for handle, want := range p.Expected {
				if got := found.Holders[handle].Path; got != want {
					wrong[[2]string{got, want}]++
				}
			}
			for names, count := range wrong {
				t.Errorf("%d held by %q, want %q", count, names[0], names[1])
			}
			t.Logf("%d handles", len(p.Expected))
		})
	}
}

func TestWalkThatReachesALimitSaysSoAndKeepsWhatItFound(t *testing.T) {
	p := startHolders(t, pythons()[0])
	found := p.find(t, pyheap.Limits{Time: time.Minute, Objects: 1500})
	if !strings.Contains(found.Unfinished, "1,500 Python objects") || len(found.Holders) == 0 {
		t.Errorf("%d holders, and unfinished: %q", len(found.Holders), found.Unfinished)
	}
	for handle, holder := range found.Holders {
		if holder.Root == snapshot.GarbageRoot {
			t.Errorf("%q is called garbage", p.Expected[handle])
		}
	}
	if late := p.find(t, pyheap.Limits{Objects: 1 << 20}); late.Unfinished == "" {
		t.Error("a walk with no time finished")
	}
}
