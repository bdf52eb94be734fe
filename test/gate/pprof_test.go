//go:build integration

package gate_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"cltrace/test/harness"
)

// pprof runs the tool, and returns its output with single spaces.
func (p *project) pprof(words string) string {
	p.Helper()
	result := p.run(append([]string{harness.Pprof(p)}, strings.Fields(words)...)...)
	if result.Status != 0 {
		p.Fatalf("pprof %s: %s", words, result.Err)
	}
	return regexp.MustCompile(" +").ReplaceAllString(result.Out, " ")
}

func TestGoToolPprof(t *testing.T) {
	eachWay(t, "findings.c", func(p *project) {
		p.gate("", "buffers")
		p.write("old.pprof", p.read("out.pprof"))
		o := p.gate("", "buffers", "event", "view", "retain", "growth")

		p.contains("-top", p.pprof("-unit=B -top out.pprof"), "Type: inuse_space", "of 1052736B total",
			"1052736B 100% new_buffer")
		p.contains("alloc_objects", p.pprof("-sample_index=alloc_objects -top out.pprof"), "of 1209 total")
		p.contains("alloc_space", p.pprof("-sample_index=alloc_space -unit=B -top out.pprof"), "of 1206336B total")
		p.contains("-list", p.pprof("-list=leak_buffers out.pprof"),
			fmt.Sprintf("4kB %d: for (int i = 0; i < 4; i++) new_buffer", p.lineOf("i < 4;")))
		for focus, objects := range map[string]int{
			"kind=event": 1, "kind=buffer": 6, fmt.Sprint("pid=", o.Processes[0].PID): 7,
		} {
			p.contains(focus, p.pprof("-sample_index=inuse_objects -top -tagfocus="+focus+" out.pprof"),
				fmt.Sprintf("accounting for %d, ", objects))
		}

		// The old profile is of another build, with other addresses and lines.
		p.edit("static void leak_buffers", "\n\nstatic void leak_buffers")
		p.build("-O1")
		p.gate("", "buffers", "event")
		change := p.pprof("-sample_index=inuse_objects -top -diff_base=old.pprof out.pprof")
		p.contains("-diff_base", change, "accounting for 1, ", "leak_event")
		p.equal("unchanged leaks in -diff_base", strings.Contains(change, "leak_buffers"), false)
	})
}

func TestFlameGraph(t *testing.T) {
	p := newProject(t, byRun, "findings.c")
	p.gate("", "buffers")
	// pprof prints the port that it was given, so it cannot be left to choose one.
	free, err := net.Listen("tcp", "127.0.0.1:0")
	p.check(err)
	p.check(free.Close())
	server := harness.Command(t, harness.Pprof(t), "-no_browser", "-http="+free.Addr().String(), p.path("out.pprof"))
	messages, err := server.StderrPipe()
	p.check(err)
	p.check(server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the harness has killed it by then
	first, _ := bufio.NewReader(messages).ReadString('\n')
	if !strings.Contains(first, "Serving web UI") {
		t.Fatal(first)
	}

	// It says so just before it listens.
	page := "http://" + free.Addr().String() + "/ui/flamegraph"
	var response *http.Response
	harness.Eventually(50*time.Millisecond, func() bool {
		response, err = http.Get(page)
		return err == nil
	})
	p.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	p.check(err)
	p.equal("status", response.StatusCode, http.StatusOK)
	p.contains("the flame graph", string(body), `"Total":4096`, `"FullName":"leak_buffers`)
}
