package cli

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"cltrace/report"
	"cltrace/test/harness"
)

// The starts of a line that traces the rest of it as a gate, with its report in r.json.
const (
	byRun     = "cltrace run --json r.json -- "
	byPreload = "CLTRACE_EXIT_CODE=23 CLTRACE_JSON=r.json LD_PRELOAD=$LIBRARY "
)

// familyDesk also has testdata/family.c.
func familyDesk(t *testing.T) desk {
	d := newDesk(t)
	harness.CompileTo(t, d.path("family"), "testdata/family.c", "-lOpenCL")
	return d
}

func (d desk) verdict(name, want string) {
	d.Helper()
	if r := d.report(name); r.Verdict != want {
		d.Errorf("%s says %s, want %s: %s", name, r.Verdict, want, r.Reason)
	}
}

func TestChildWithAFreshEnvironmentStaysTraced(t *testing.T) {
	d := familyDesk(t)
	for _, gate := range []string{byRun, byPreload} {
		for _, function := range []string{
			"posix_spawn", "posix_spawnp", "vfork", "execv", "execvp", "execvpe", "execl", "execlp", "execle", "fexecve",
			"execveat", "system", "popen",
		} {
			d.expect(23, gate+"./family "+function+" ./actor")
			d.leaks("r.json", 1)
		}
		d.write("script", "#!/bin/sh\ncd /; env -i OCL_ICD_VENDORS=$OCL_ICD_VENDORS $OLDPWD/actor leak; true\n", 0o700)
		d.expect(23, gate+"env -i OCL_ICD_VENDORS=$OCL_ICD_VENDORS ./script")
		d.leaks("r.json", 1)
	}
}

func TestChildKeepsWhatItsParentChose(t *testing.T) {
	d := newDesk(t)
	for _, gate := range []string{"cltrace run --allow-no-opencl ", byPreload} {
		d.lacks(d.expect(0, gate+"env -u LD_PRELOAD env").Out, "LD_PRELOAD")
		d.has(d.expect(0, gate+"env -i A=b LD_PRELOAD=libm.so.6 env").Out, "A=b\n", "libcltrace.so:libm.so.6\n")
	}
	d.lacks(d.expect(0, "LD_PRELOAD=$LIBRARY env -i env").Out, "CLTRACE")
}

func TestChildThatCouldNotLoadTheLibraryIsNotGivenIt(t *testing.T) {
	d := newDesk(t)
	const script = `sh -c './actor clean; rm lib/libcltrace.so; /bin/echo alive; env -i /bin/echo afresh; '"$1"`
	for _, gate := range []string{
		"cltrace run --library lib/libcltrace.so ", "CLTRACE_EXIT_CODE=23 LD_PRELOAD=$PWD/lib/libcltrace.so ",
	} {
		// The bare run has no verdict even without a further use of OpenCL, since the library is what makes the report.
		result := d.expect(24, "mkdir -p lib; cp $LIBRARY lib; "+gate+script, "./actor leak; true")
		d.has(result.Out, "alive\nafresh\n")
		d.lacks(result.Err, "ld.so")
	}
}

func TestFirstProcessAnswersForItsRun(t *testing.T) {
	d := familyDesk(t)
	for _, command := range []string{
		"./family worker_leaks", "timeout 100 ./family worker_leaks", "./family forks_and_skips_handlers",
		"./family leaks_and_becomes ./actor clean", "./family leaks_and_becomes true",
		"sh -c './actor leak; ./actor clean'", "bash -c './actor leak 2>/dev/null; cd /; $OLDPWD/actor clean; true'",
		"sh -c 'for i in $(seq 20); do ./actor clean & done; wait; ./actor leak 2>/dev/null; true'",
	} {
		d.has(d.expect(23, byPreload+command).Err, "1 buffer")
		d.leaks("r.json", 1)
		d.expect(0, `test -z "$(ls $TMPDIR/cltrace-*)"`)
	}
}

func TestRunWithNoGateStillTellsOfItsWorkers(t *testing.T) {
	d := familyDesk(t)
	d.has(d.expect(0, "LD_PRELOAD=$LIBRARY ./family worker_leaks").Err, "1 buffer")
	if text := d.expect(0, "LD_PRELOAD=$LIBRARY sh -c './actor clean; true'").Err; strings.Count(text, "cltrace:") != 1 {
		t.Errorf("one process has several reports:\n%s", text)
	}
}

func TestEachProcessFailsABareGateByItself(t *testing.T) {
	d := familyDesk(t)
	d.has(d.expect(23, byPreload+`sh -c './actor leak; echo $?; ./actor clean; echo $?; ./family lists_platforms; echo $?'`).Out,
		"23\n0\n0\n")
	d.expect(0, byPreload+"sh -c './family lists_platforms && ./actor clean && true'")
	d.verdict("r.json", report.Clean)
}

func TestDescendantWithOptionsOfItsOwn(t *testing.T) {
	d := newDesk(t)
	text := d.expect(24, byPreload+"sh -c './actor clean; CLTRACE_JSON=own.json ./actor leak; true'").Err
	d.has(text, "a descendant failed its gate")
	d.leaks("own.json", 1)
	d.verdict("r.json", report.Unknown)
	d.expect(0, byPreload+"sh -c './actor clean; CLTRACE_FAIL_ON=none ./actor leak; true'")
}

func TestBareRunWithNoOpenCLCallLeavesNoSign(t *testing.T) {
	d := newDesk(t)
	d.expect(0, "cltrace run --json r.json ./actor clean")
	if result := d.expect(7, byPreload+"sh -c './actor; exit 7'; s=$?; rmdir $TMPDIR/cltrace-*; exit $s"); result.Err != "" {
		t.Errorf("it printed %q", result.Err)
	}
	d.verdict("r.json", report.Clean)
}

func TestThreadsThatExitTogetherDoNotPassABareGate(t *testing.T) {
	d := familyDesk(t)
	for range 10 {
		d.expect(23, byPreload+"./family threads_exit")
	}
}

func TestThreadsDoNotRunOnWhileTheReportIsMade(t *testing.T) {
	d := familyDesk(t)
	for _, act := range []string{"exit", "err", "kill", "alarm", "print"} {
		// The report waits for its reader.
		result := d.expect(0, "rm -f r.json; mkfifo r.json; (sleep 1; timeout 60 cat r.json >/dev/null) & "+byPreload+
			"./family late_"+act)
		d.lacks(result.Out+result.Err, "too late")
	}
}

func TestSignalReachesTheProgramOnce(t *testing.T) {
	for name, send := range map[string]func(cltrace int) error{
		"to cltrace":   func(cltrace int) error { return syscall.Kill(cltrace, syscall.SIGTERM) },
		"to the group": func(cltrace int) error { return syscall.Kill(-cltrace, syscall.SIGTERM) },
	} {
		for _, wrapper := range []string{"", "setsid"} {
			t.Run(name+" "+wrapper, func(t *testing.T) {
				d := newDesk(t)
				c := d.start("exec cltrace run " + wrapper + " ./actor clean catch 15")
				c.pid("ready")
				d.must(send(c.cmd.Process.Pid))
				c.pid("caught")
				time.Sleep(500 * time.Millisecond) // for a second one, which must not come
				c.send("\n")
				if times := c.await("times "); times != "1" {
					t.Errorf("it came %s times", times)
				}
				c.finish(0)
			})
		}
	}
}
