package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"cltrace/report"
	"cltrace/test/harness"
)

func TestEveryOutputAtOnce(t *testing.T) {
	starts := map[string]string{
		"text": "cltrace: ", "json": "{", "sarif": "{", "junit": "<?xml", "pprof": "\x1f\x8b", "html": "<!doctype html",
	}
	var flags, variables string
	for format := range starts {
		flags += fmt.Sprintf(" --%s %[1]s.%%p", format)
		variables += fmt.Sprintf(" CLTRACE_%s=%s.%%p", strings.ToUpper(format), format)
	}
	for name, line := range map[string]string{
		"flags": "cltrace run" + flags, "variables": variables + " cltrace run",
		"preload": variables + " CLTRACE_EXIT_CODE=23 LD_PRELOAD=$LIBRARY",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			result := d.expect(23, line+" ./actor leak wait")
			d.lacks(result.Err, "buffer")
			pid := strings.TrimSpace(strings.TrimPrefix(result.Out, "ready "))
			for format, start := range starts {
				text := d.read(format + "." + pid)
				if !strings.HasPrefix(strings.ToLower(text), strings.ToLower(start)) {
					t.Errorf("%s starts with %.20q", format, text)
				}
			}
		})
	}
}

func TestDashIsStandardOutput(t *testing.T) {
	d := newDesk(t)
	d.has(d.expect(23, "cltrace run --trace-dir t --json - ./actor leak >run.json").Err, "1 buffer")
	d.has(d.expect(23, "cltrace report --json - t >report.json").Err, "1 buffer")
	d.expect(0, "LD_PRELOAD=$LIBRARY CLTRACE_JSON=- ./actor leak >preload.json")
	d.expect(23, "cltrace report --json /dev/fd/7 t 7>descriptor.json")
	for _, name := range []string{"run.json", "report.json", "preload.json", "descriptor.json"} {
		d.leaks(name, 1)
	}
	result := d.expect(23, "cltrace run --text - ./actor leak")
	if result.Err != "" || !strings.Contains(result.Out, "1 buffer") {
		t.Errorf("--text - gave %+v", result)
	}
}

func TestFailedOutputKeepsTheOldFileAndTheTrace(t *testing.T) {
	d := newDesk(t)
	d.write("page.html", "old", 0o644)
	d.expect(137, "LD_PRELOAD=$LIBRARY ./actor leak raise 9")
	result := d.expect(125, "ulimit -f 4; cltrace report --html page.html")
	d.has(result.Err, "cannot write --html page.html: file too large")
	d.has(result.Out, "1 buffer")
	if files := d.expect(0, "ls -A").Out; d.read("page.html") != "old" || files != "actor\npage.html\n" {
		t.Errorf("the page is %.20q, among %q", d.read("page.html"), files)
	}
	d.has(d.expect(23, "cltrace report --fail-on live").Out, "live: 1 buffer")
}

func TestOutputFolderThatVanishesCostsNoFindings(t *testing.T) {
	d := newDesk(t)
	d.has(d.expect(125, "mkdir out; cltrace run --text out/r.txt ./actor leak exec /bin/rmdir out").Err, "1 buffer",
		"the traces are kept")
	d.has(d.expect(23, "cltrace report --fail-on live").Out, "live: 1 buffer")
}

func TestClosedPipeCostsNoOtherOutput(t *testing.T) {
	d := newDesk(t)
	d.expect(7, "exec 2> >(true); wait $!; cltrace run --html /dev/stderr --json r.json ./actor leak status 7")
	d.leaks("r.json", 1)
}

func TestRealReportsFollowTheSchema(t *testing.T) {
	d := newDesk(t)
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(harness.Root(), "docs", "report.schema.json"))
	d.must(err)
	lines := map[string]int{"./actor": 24, "./actor clean": 0, "./actor peak pile name x raise 9": 137}
	for _, name := range []string{"retain.c", "errors.c", "growth.c"} {
		lines["--fail-on leak,error,growth "+harness.Compile(t, "testdata/golden/"+name, "-lOpenCL")] = 23
	}
	for line, status := range lines {
		d.expect(status, "cltrace run --json r.json "+line)
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(d.read("r.json")))
		d.must(err)
		if err := schema.Validate(document); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestNotes(t *testing.T) {
	for verb, want := range map[string]string{
		"pile":  "3,000 commands piled up on the queue",
		"drain": "clean: no leaks",
		"heap":  "while OpenCL objects stayed flat",
	} {
		for _, line := range []string{"cltrace run", "CLTRACE_EXIT_CODE=23 LD_PRELOAD=$LIBRARY"} {
			t.Run(verb+" "+line, func(t *testing.T) {
				d := newDesk(t)
				d.has(d.expect(0, line+" ./actor "+verb).Err, want)
			})
		}
	}
}

func TestPeakHasItsCauses(t *testing.T) {
	d := newDesk(t)
	d.has(d.expect(23, "cltrace run --frames all --json r.json ./actor peak leak").Err, "peak: 9.0 MiB",
		"8.0 MiB in buffers made at", "1.0 MiB in buffers made at")
	peak := d.report("r.json").Processes[0].Peak
	if peak.Bytes != 9<<20 || peak.Sites[0].Amount != (report.Amount{Count: 2, Bytes: 8 << 20}) ||
		len(peak.Sites[0].Callers) != 2 || peak.Sites[1].Bytes != 1<<20 {
		t.Errorf("the peak is %+v", peak)
	}
	d.has(d.expect(23, "cltrace run --max-peak-bytes 8MiB ./actor peak").Err, "8.0 MiB in buffers made at")
}

func TestRebuiltBinaryGivesAWarningAndNoLines(t *testing.T) {
	d := newDesk(t)
	d.expect(23, "cp -L actor app; cltrace run --trace-dir t ./app leak")
	d.has(d.expect(23, "cltrace report t").Out, "actor.c:")
	harness.CompileTo(t, d.path("app"), "testdata/actor.c", "-O0", "-lOpenCL")
	text := d.expect(23, "cltrace report t").Out
	d.has(text, "app+0x", "rebuilt")
	d.lacks(text, "actor.c:")
}
