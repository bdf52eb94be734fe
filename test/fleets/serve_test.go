// Package fleets tests what an operator sees of a fleet of running workers.
package fleets

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"cltrace/test/harness"
)

// fleet is workers.c, running under cltrace.
type fleet struct {
	traces  string
	hoarder int
	input   io.Closer // the workers end when it is closed
}

// startRun builds a program, and starts it under `cltrace run` with a new folder for its traces.
func startRun(t *testing.T, source string, arguments ...string) (traces string, _ io.WriteCloser, _ io.Reader) {
	t.Helper()
	traces, program := t.TempDir(), harness.Compile(t, source, "-lOpenCL")
	cmd := harness.Command(t, append([]string{harness.CLI(), "run", "--trace-dir", traces, "--", program}, arguments...)...)
	input, err := cmd.StdinPipe()
	harness.Check(t, err)
	output, err := cmd.StdoutPipe()
	harness.Check(t, err)
	harness.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return traces, input, output
}

func startFleet(t *testing.T, workers int) *fleet {
	t.Helper()
	traces, input, output := startRun(t, "testdata/workers.c", fmt.Sprint(workers))
	f := &fleet{traces: traces, input: input}
	for range workers {
		var role string
		var pid int
		_, err := fmt.Fscanln(output, &role, &pid)
		harness.Check(t, err)
		if role == "hoarder" {
			f.hoarder = pid
		}
	}
	return f
}

// serve starts `cltrace serve` on a free port of the loopback address, and returns its host and port.
func serve(t *testing.T, words ...string) string {
	t.Helper()
	cmd := harness.Command(t, append([]string{harness.CLI(), "serve", "--listen", "127.0.0.1:0"}, words...)...)
	messages, err := cmd.StderrPipe()
	harness.Check(t, err)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	harness.Check(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); !cmd.ProcessState.Success() {
			t.Errorf("after SIGTERM: %v", cmd.ProcessState)
		}
	})
	line, err := bufio.NewReader(messages).ReadString('\n')
	harness.Check(t, err)
	return strings.TrimSuffix(strings.TrimPrefix(line, "cltrace: serving http://"), "/\n")
}

// fetch gives the body of an answer, or else the error's text.
func fetch(address, path string) string {
	answer, err := (&http.Client{Transport: &http.Transport{}}).Get("http://" + address + path) // past any proxy
	if err != nil {
		return err.Error()
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(answer.Body)
	return string(body)
}

func hoardsPlace(t *testing.T) string {
	return fmt.Sprint("workers.c:", harness.LineOf(t, "testdata/workers.c", "/* the hoard */"))
}

func TestServeShowsWorkersWhileTheyRun(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3)
	address := serve(t, "--trace-dir", f.traces)
	labels := fmt.Sprintf(`{kind="buffer",pid="%d",place="%s",program="workers"}`, f.hoarder, hoardsPlace(t))
	harness.Has(t, fetch(address, "/metrics"), "cltrace_live_objects"+labels+" 300\n", "cltrace_live_bytes"+labels+" 1.2288e+06\n")
	harness.Has(t, fetch(address, "/"), "<!doctype html>", hoardsPlace(t))

	heap, err := profile.ParseData([]byte(fetch(address, "/debug/pprof/heap")))
	harness.Check(t, err)
	var inUse int64
	for _, sample := range heap.Sample {
		inUse += sample.Value[3]
	}
	if inUse != (3*4+300)*4096 {
		t.Errorf("the profile has %d bytes in use", inUse)
	}

	alone := fetch(serve(t, "--trace-dir", f.traces, fmt.Sprint(f.hoarder)), "/metrics")
	if processes := strings.Count(alone, "\ncltrace_longest_wait_seconds{"); processes != 1 {
		t.Errorf("one pid gave %d processes", processes)
	}

	f.input.Close()
	if !harness.Eventually(200*time.Millisecond, func() bool { return fetch(address, "/metrics") == "" }) {
		t.Errorf("workers that have ended are still shown:\n%s", fetch(address, "/metrics"))
	}
}

func TestServeSaysWhyItCannotListen(t *testing.T) {
	t.Parallel()
	taken := serve(t, "--trace-dir", filepath.Join(t.TempDir(), "none yet"))
	for address, cause := range map[string]string{taken: "address already in use", "9464": "missing port"} {
		result := harness.Run(t, harness.CLI(), "serve", "--listen", address)
		if harness.Has(t, result.Err, "--listen "+address, cause); result.Status != 125 {
			t.Errorf("%s: status %d", address, result.Status)
		}
	}
}
