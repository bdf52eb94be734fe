// Package cli tests the cltrace command as a user meets it: statuses, messages, outputs,
// the terminal, process trees and live views. Most tests drive testdata/actor.c.
package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

var (
	actorPath    string
	compileActor sync.Once
)

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "actor")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(folder)
	actorPath = filepath.Join(folder, "actor")
	m.Run()
}

func actor(t *testing.T) string {
	compileActor.Do(func() { harness.CompileTo(t, actorPath, "testdata/actor.c", "-lOpenCL") })
	return actorPath
}

// desk is a user's working folder and TMPDIR, which a test's commands share.
type desk struct {
	*testing.T
	folder, temp string
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	d := desk{t, t.TempDir(), t.TempDir()}
	d.must(os.Symlink(actor(t), d.path("actor")))
	return d
}

func (d desk) must(err error) {
	d.Helper()
	harness.Check(d, err)
}

func (d desk) path(name string) string { return filepath.Join(d.folder, name) }

func (d desk) write(name, text string, mode os.FileMode) {
	d.must(os.WriteFile(d.path(name), []byte(text), mode))
}

func (d desk) read(name string) string {
	d.Helper()
	return harness.Read(d, d.path(name))
}

func (d desk) report(name string) *report.Report { return harness.ReadReport(d, d.path(name)) }

// command prepares a line for bash, with cltrace on the PATH and its library's path in $LIBRARY.
// The words are $1 and so on.
func (d desk) command(line string, words ...string) *exec.Cmd {
	cmd := harness.Command(d, slices.Concat([]string{
		"TMPDIR=" + d.temp, "PATH=" + filepath.Dir(harness.CLI()) + ":" + os.Getenv("PATH"),
		"LIBRARY=" + harness.Library(),
		"TERM=xterm", "NO_COLOR=", "bash", "-c", line, "bash",
	}, words)...)
	cmd.Dir = d.folder
	return cmd
}

// expect runs a line that must end with a status, and returns what it printed.
func (d desk) expect(status int, line string, words ...string) harness.Result {
	d.Helper()
	result := harness.Wait(d, d.command(line, words...))
	if result.Status != status {
		d.Errorf("%s: status %d, want %d\n%s%s", line, result.Status, status, result.Out, result.Err)
	}
	return result
}

func (d desk) has(text string, parts ...string) {
	d.Helper()
	harness.Has(d, text, parts...)
}

func (d desk) lacks(text string, parts ...string) {
	d.Helper()
	harness.Lacks(d, text, parts...)
}

// leaks checks the number of leaked buffers in a JSON report.
func (d desk) leaks(name string, want uint64) *report.Report {
	d.Helper()
	r, count := d.report(name), uint64(0)
	for _, leak := range r.Leaks {
		if leak.Kind == "buffer" {
			count += leak.Count
		}
	}
	if count != want {
		d.Errorf("%s has %d leaked buffers, want %d", name, count, want)
	}
	return r
}

// talk is a running command. Its output and its errors come as one stream.
type talk struct {
	desk
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	heard strings.Builder
}

func (d desk) start(line string) *talk {
	c := &talk{desk: d, cmd: d.command(line)}
	theirIn, in, err := os.Pipe()
	d.must(err)
	out, theirOut, err := os.Pipe()
	d.must(err)
	d.Cleanup(func() { in.Close(); out.Close() })
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr, c.in, c.out = theirIn, theirOut, theirOut, in, bufio.NewReader(out)
	d.must(c.cmd.Start())
	theirIn.Close()
	theirOut.Close()
	return c
}

// await reads up to a line that has a text, and returns the rest of that line.
func (c *talk) await(text string) string {
	c.Helper()
	for {
		line, err := c.out.ReadString('\n')
		c.heard.WriteString(line)
		if _, rest, found := strings.Cut(line, text); found {
			return strings.TrimSpace(rest)
		}
		if err != nil {
			c.Fatalf("%q never came:\n%s", text, &c.heard)
		}
	}
}

// pid awaits one of the actor's words, which it follows with its pid.
func (c *talk) pid(word string) int {
	c.Helper()
	pid, err := strconv.Atoi(c.await(word + " "))
	c.must(err)
	return pid
}

func (c *talk) send(text string) {
	_, err := io.WriteString(c.in, text)
	c.must(err)
}

// finish waits for the command to end with a status, and returns all that it printed.
func (c *talk) finish(status int) string {
	c.Helper()
	_, _ = io.Copy(&c.heard, c.out) // a terminal ends with an error
	if got := harness.Status(c, c.cmd.Wait()); got != status {
		c.Errorf("status %d, want %d\n%s", got, status, &c.heard)
	}
	return c.heard.String()
}
