// Package symbols_test checks that a trace or a report can be read away from where it was made.
package symbols_test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// leakLine is where testdata/leak.c makes its buffer.
const leakLine = 7

// project is a folder with the program `leak`, its traces, and their report known.json.
type project struct {
	t      *testing.T
	folder string
}

func newProject(t *testing.T, flags ...string) project {
	p := project{t, t.TempDir()}
	harness.CompileTo(t, p.path("leak"), "testdata/leak.c", append(flags, "-lOpenCL")...)
	p.run(23, "cltrace run --trace-dir traces --json known.json -- ./leak")
	return p
}

func (p project) path(name string) string { return filepath.Join(p.folder, name) }

// run runs a shell's command line in the project's folder, and returns all that it printed.
func (p project) run(status int, script string) string {
	p.t.Helper()
	cmd := harness.Command(p.t, "PATH="+filepath.Dir(harness.CLI())+":"+os.Getenv("PATH"), "sh", "-ec", script)
	cmd.Dir = p.folder
	result := harness.Wait(p.t, cmd)
	if result.Status != status {
		p.t.Fatalf("%s: status %d, want %d\n%s%s", script, result.Status, status, result.Out, result.Err)
	}
	return result.Out + result.Err
}

func (p project) expectText(text string, wanted ...string) {
	p.t.Helper()
	harness.Has(p.t, strings.Join(strings.Fields(text), " "), wanted...)
}

// frame returns the innermost frame of the one leak in a JSON report.
func (p project) frame(file string) *report.Frame {
	p.t.Helper()
	r := harness.ReadReport(p.t, p.path(file))
	if len(r.Leaks) != 1 {
		p.t.Fatalf("%s has %d leaks", file, len(r.Leaks))
	}
	return r.Leaks[0].Stack[0]
}

func (p project) expectLine(file string) {
	p.t.Helper()
	if frame := p.frame(file); frame.Function != "main" || frame.Line != leakLine {
		p.t.Errorf("%s has the frame %+v", file, frame)
	}
}

func TestDebugDir(t *testing.T) {
	const split = "objcopy --only-keep-debug leak found/a/b/any-name; strip leak"
	for name, move := range map[string]string{
		"a moved binary":        "mv leak found/a/b/any-name",
		"a rebuilt binary":      "cp leak found/a/b/old; cp /bin/true leak",
		"a debug file":          split,
		"a debug file alone":    split + "; rm leak",
		"a stripped binary too": split + "; mv leak found/a/leak",
		"a link, beside a cycle": "mv leak moved; ln -s ../../moved found/a/link; ln -s .. found/a/up; " +
			"mkfifo found/pipe",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.run(0, "mkdir -p found/a/b; "+move)
			text := p.run(24, "cltrace report --baseline known.json traces")
			p.expectText(text, "cannot be compared", "--debug-dir")
			if strings.Contains(text, "new leak") {
				t.Errorf("an old leak is called new:\n%s", text)
			}
			p.run(0, "cltrace report --debug-dir found --baseline known.json --json r.json traces")
			p.expectLine("r.json")
		})
	}
}

func TestDebugDirWithoutBuildID(t *testing.T) {
	p := newProject(t, "-Wl,--build-id=none")
	p.run(0, "mkdir found; mv leak found; cltrace report --debug-dir found --baseline known.json traces")
	p.run(24, "touch found/leak; cltrace report --debug-dir found --baseline known.json traces")
}

func TestMissingDebugDirIsNamed(t *testing.T) {
	p := newProject(t)
	p.expectText(p.run(23, "rm leak; cltrace report --debug-dir typo traces"), "--debug-dir typo cannot be read")
}

func TestLeaksSinceUsesDebugDir(t *testing.T) {
	p := project{t, t.TempDir()}
	harness.CompileTo(t, p.path("since"), "testdata/since.c", "-lOpenCL", "-ldl")
	p.run(0, "mkdir found; objcopy --only-keep-debug since found/any-name; strip since")
	const line = "since.c:8"
	if text := p.run(0, "cltrace run -- ./since"); strings.Contains(text, line) {
		t.Fatalf("the stripped program has lines:\n%s", text)
	}
	p.expectText(p.run(0, "cltrace run --debug-dir found -- ./since"), line)
	p.expectText(p.run(0, "CLTRACE_DEBUG_DIR=found LD_PRELOAD="+harness.Library()+" ./since"), line)
}

func TestFramesHaveBuildIDs(t *testing.T) {
	const id = "0123456789abcdef"
	if frame := newProject(t, "-Wl,--build-id=0x"+id).frame("known.json"); frame.BuildID != id {
		t.Errorf("the frame is %+v", frame)
	}
}

// The program, its trace and the link to its debug file exist only in its own mount namespace.
func TestLiveProcessWithOtherMounts(t *testing.T) {
	p := newProject(t)
	cmd := harness.Command(t, "unshare", "--map-root-user", "--mount", "sh", "-ec", `
		mkdir inside; mount -t tmpfs none inside; cp leak inside; cd inside
		objcopy --only-keep-debug leak symbols; ln -s "$PWD/symbols" leak.debug; strip leak
		exec env TMPDIR="$PWD" LD_PRELOAD="$0" ./leak wait`, harness.Library())
	cmd.Dir = p.folder
	input, _ := cmd.StdinPipe() // they fail only after Start
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer cmd.Wait()
	defer input.Close()
	pid, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	p.run(23, "cltrace report --fail-on live --json r.json "+pid)
	r := harness.ReadReport(t, p.path("r.json"))
	if len(r.Leaks) != 1 || r.Leaks[0].Stack[0].Line != leakLine {
		t.Errorf("the report has %+v and the notes %+v", r.Leaks, r.Notes)
	}
}

func TestReportOfJSON(t *testing.T) {
	p := newProject(t)
	const formats = "--text X.txt --sarif X.sarif --junit X.xml --html X.html --gen-suppressions X.supp --pprof X.pb"
	p.run(23, "cltrace report --json first.json "+strings.ReplaceAll(formats, "X", "first")+" traces")
	p.run(23, "rm -r leak traces; cltrace report "+strings.ReplaceAll(formats, "X", "again")+" first.json")
	p.run(0, "for format in txt sarif xml supp; do diff first.$format again.$format; done")
	p.run(0, "grep -q leak.c again.html; zcat again.pb | grep -aq leak.c")

	// It keeps its verdict, unless it is given a gate.
	p.run(0, "cltrace report --baseline known.json --json passed.json first.json")
	p.expectText(p.run(0, "cat passed.json | cltrace report /dev/stdin"), "in the baseline")
	p.run(0, "cltrace report --suppressions first.supp first.json")

	p.expectText(p.run(125, "cltrace report --html first.json first.json"), "would overwrite")
	p.expectText(p.run(125, "cltrace report first.json passed.json"), "alone")
	p.expectText(p.run(125, "cltrace report first.sarif"), "not a cltrace report")
}
