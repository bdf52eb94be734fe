package cli

import (
	"os"
	"strings"
	"testing"

	"cltrace/test/harness"
)

func TestStatuses(t *testing.T) {
	for _, c := range []struct {
		line   string
		status int
		says   string
	}{
		{"cltrace run ./actor clean", 0, "clean: no leaks"},
		{"cltrace run ./actor leak", 23, "1 buffer (100 B)"},
		{"cltrace run ./actor leak status 7", 7, "1 buffer"},
		{"cltrace run ./actor status 7", 7, "no OpenCL call"},
		{"cltrace run ./actor leak raise 9", 137, "was killed by SIGKILL"},
		{"cltrace run ./actor", 24, "no OpenCL call was seen"},
		{"cltrace run --allow-no-opencl ./actor", 0, "passed"},
		{"cltrace run --allow-no-opencl ./actor leak", 23, "1 buffer"},
		{"cltrace run --exit-code 3 ./actor leak", 3, "1 buffer"},
		{"cltrace run --exit-code 0 ./actor leak", 0, "1 buffer"},
		{"cltrace run --exit-code 3 ./actor", 24, "No verdict"},
		{"cltrace run --fail-on error ./actor leak", 0, "1 buffer"},
		{"cltrace run --json /dev/full ./actor leak", 125, "no space left"},
		{"cltrace run --json /dev/full ./actor leak status 7", 7, "no space left"},
		{"CLTRACE_EXIT_CODE=3 cltrace run ./actor leak", 3, "1 buffer"},
		{"CLTRACE_EXIT_CODE=3 cltrace run --exit-code 4 ./actor leak", 4, "1 buffer"},
		{"CLTRACE_ALLOW_NO_OPENCL=yes cltrace run ./actor", 0, "passed"},
		{"CLTRACE_ALLOW_NO_OPENCL=yes cltrace run --allow-no-opencl=false ./actor", 24, "No verdict"},
		{"CLTRACE_ASK_DRIVER=1 cltrace run ./actor leak", 23, "driver references: 1"},
		{"cltrace run --ask-driver ./actor leak", 23, "driver references: 1"},
		{"prlimit --as=1700000000: cltrace run prlimit --as=unlimited: ./actor leak", 23, "1 buffer"},
		{"cltrace run --log-level info ./actor clean", 0, "the command has ended"},
		{"LD_PRELOAD=$LIBRARY ./actor leak", 0, "1 buffer"},
		{"LD_PRELOAD=$LIBRARY CLTRACE_EXIT_CODE=3 ./actor leak", 3, "1 buffer"},
		{"LD_PRELOAD=$LIBRARY CLTRACE_EXIT_CODE=3 ./actor leak status 7", 7, "1 buffer"},
		{"LD_PRELOAD=$LIBRARY CLTRACE_FAIL_ON=leek ./actor leak", 0, "bad CLTRACE_FAIL_ON"},
		{"cltrace", 125, "Usage"},
	} {
		t.Run(c.line, func(t *testing.T) {
			d := newDesk(t)
			result := d.expect(c.status, c.line)
			d.has(result.Err, c.says)
			if result.Out != "" {
				t.Errorf("standard output is the program's, but has %q", result.Out)
			}
		})
	}
}

func TestCleanRunPrintsOneLineAndLeavesNothing(t *testing.T) {
	d := newDesk(t)
	for _, line := range []string{"cltrace run ./actor clean", "LD_PRELOAD=$LIBRARY ./actor clean"} {
		if text := d.expect(0, line).Err; strings.Count(text, "\n") != 1 {
			t.Errorf("%s printed %q", line, text)
		}
		if left := d.expect(0, "find $TMPDIR -mindepth 2").Out; left != "" {
			t.Errorf("%s left %s", line, left)
		}
	}
}

func TestBadInputGetsOneLineBeforeTheProgramStarts(t *testing.T) {
	d := newDesk(t)
	d.write("bad.json", "{", 0o644)
	d.write("plain", "", 0o644)
	d.write("orphan", "#!/no/such/shell\n", 0o755)
	d.write("noise", "\x00\x01\x02", 0o755)
	for _, c := range []struct {
		line   string
		status int
		says   string
	}{
		{"cltrace frobnicate", 125, "unknown command"},
		{"cltrace run", 125, "no command"},
		{"cltrace run --", 125, "no command"},
		{"cltrace run --jsn x touch started", 125, "--jsn"},
		{"cltrace run --json", 125, "needs an argument"},
		{"cltrace run --json -- touch started", 125, "--json"},
		{"cltrace run --json --ask-driver touch started", 125, "--json"},
		{"cltrace run --json '' touch started", 125, "must not be empty"},
		{"cltrace run --exit-code 256 touch started", 125, "0 to 255"},
		{"cltrace run --fail-on leaks touch started", 125, "leak, error, growth"},
		{"cltrace run --max-leaked-bytes lots touch started", 125, "--max-leaked-bytes"},
		{"cltrace run --max-leaked-objects -1 touch started", 125, "whole number"},
		{"cltrace run --color pink touch started", 125, "auto, always, never"},
		{"CLTRACE_EXIT_CODE=x cltrace run touch started", 125, "CLTRACE_EXIT_CODE"},
		{"CLTRACE_ASK_DRIVER=maybe cltrace run touch started", 125, "use 1 or 0"},
		{"CLTRACE_BASLINE=x cltrace run touch started", 125, "did you mean CLTRACE_BASELINE"},
		{"cltrace run --json no/r.json touch started", 125, "there is no folder"},
		{"cltrace run --json . touch started", 125, "it is a folder"},
		{"cltrace run --json new/ touch started", 125, "folder"},
		{"cltrace run --json plain/r.json touch started", 125, "not a directory"},
		{"cltrace run --json /dev/fd/99 touch started", 125, "/dev/fd/99"},
		{"cltrace run --json r --html ./r touch started", 125, "would overwrite"},
		{"cltrace run --json - --sarif - touch started", 125, "standard output"},
		{"cltrace run --baseline none.json touch started", 125, "none.json"},
		{"cltrace run --baseline bad.json touch started", 125, "bad.json"},
		{"cltrace run --suppressions none.supp touch started", 125, "none.supp"},
		{"cltrace run --trace-dir plain touch started", 125, "cannot write traces"},
		{"cltrace run --library plain touch started", 125, "cannot use the library"},
		{"cltrace run --library actor touch started", 125, "not cltrace's library"},
		{"prlimit --as=1000000000 cltrace run touch started", 125, "address space"},
		{"cltrace run no-such-program", 127, "command not found"},
		{"cltrace run ./no-such-program", 127, "command not found"},
		{"cltrace run $'\\e[2J\\nx'", 127, `\x1b[2J`},
		{"cltrace run ./plain", 126, "permission denied"},
		{"cltrace run /", 126, "is a directory"},
		{"cltrace run ./orphan", 126, "interpreter"},
		{"cltrace run ./noise", 126, "exec format error"},
		{"cltrace report nowhere", 125, "nowhere"},
		{"cltrace report plain", 125, "not a cltrace trace"},
		{"cltrace report 99999999", 125, "no trace of pid"},
		{"cltrace diff bad.json", 125, "two reports"},
		{"cltrace diff bad.json bad.json", 125, "bad.json"},
		{"cltrace top --interval 0", 125, "0.01 or more"},
		{"cltrace top 99999999", 125, "no trace of pid"},
	} {
		result := d.expect(c.status, c.line)
		d.has(result.Err, "cltrace: ", c.says)
		if strings.Count(result.Err, "\n") != 1 || result.Out != "" {
			t.Errorf("%s printed %q and %q, want one line of error", c.line, result.Out, result.Err)
		}
		if os.Remove(d.path("started")) == nil {
			t.Errorf("%s started the program", c.line)
		}
	}
}

func TestNoOpenCLNamesTheLikelyCause(t *testing.T) {
	d := newDesk(t)
	harness.CompileTo(t, d.path("static"), "testdata/nothing.c", "-static")
	harness.CompileTo(t, d.path("setid"), "testdata/nothing.c")
	d.must(os.Chmod(d.path("setid"), 0o700|os.ModeSetuid))
	d.write("docker", "#!/bin/sh\n", 0o755)
	d.write("oclgrind", "#!/bin/sh\n", 0o755)
	for line, cause := range map[string]string{
		"./oclgrind":                "oclgrind preloads its own OpenCL",
		"./static":                  "statically linked",
		"./setid":                   "./setid is set-id",
		"./docker":                  "docker starts the program with the environment cleared",
		"env -u LD_PRELOAD ./actor": "lost LD_PRELOAD",
	} {
		text := d.expect(24, "cltrace run -- "+line).Err
		d.has(text, cause, "--allow-no-opencl")
		d.lacks(text, "no leaks")
	}
}
