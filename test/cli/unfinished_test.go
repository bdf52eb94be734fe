package cli

import (
	"os"
	"syscall"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

func TestRunThatHasNotFinishedHasNoVerdict(t *testing.T) {
	for _, gate := range []string{byRun, byPreload} {
		t.Run(gate, func(t *testing.T) {
			d := newDesk(t)
			d.expect(0, byRun+"./actor clean")
			c := d.start("CLTRACE_TRACE_DIR=t " + gate + "sh -c './actor clean; echo half; read x; ./actor leak'")
			c.await("half")
			d.has(d.expect(24, "cltrace report t").Out, "has not finished")
			d.must(syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL))
			c.finish(137)
			harness.AwaitFollowers(t, d.folder)
			d.has(d.expect(24, "cltrace report t").Out, "not finish")
			d.verdict("r.json", report.Unknown)
		})
	}
}

func TestCommandThatIsKilledBetweenTwoProgramsHasNoVerdict(t *testing.T) {
	d := newDesk(t)
	d.has(d.expect(137, "CLTRACE_TRACE_DIR=t "+byRun+"sh -c './actor clean; kill -9 $$'").Err, "killed by SIGKILL")
	d.verdict("r.json", report.Unknown)
	d.expect(24, "cltrace report t")
}

func TestRunThatMadeNoObjectHasNoVerdict(t *testing.T) {
	d := familyDesk(t)
	for _, gate := range []string{byRun, byPreload} {
		for _, command := range []string{"./family lists_platforms", "sh -c './family lists_platforms; true'"} {
			d.has(d.expect(24, gate+command).Err, "no OpenCL object", "--allow-no-opencl")
			d.expect(0, "CLTRACE_ALLOW_NO_OPENCL=1 "+gate+command)
		}
	}
}

func TestEarlierReportDoesNotStandForARunThatWroteNone(t *testing.T) {
	d := newDesk(t)
	d.expect(0, "cltrace run --json clean.json --html clean.html ./actor clean")
	for line, status := range map[string]int{
		"cltrace run --json r.json ./missing":                                 127,
		"cltrace run --json r.json --baseline missing ./actor":                125,
		"cltrace run --json r.json --fail-on nonsense ./actor":                125,
		"cltrace report --json r.json missing":                                125,
		"CLTRACE_BASELINE=missing " + byPreload + "./actor":                   125,
		byRun + "sh -c 'kill -9 $PPID'; exit $?":                              137,
		byPreload + "./actor clean raise 9; exit $?":                          137,
		"ulimit -v 500000; POCL_DEVICES=basic " + byPreload + "./actor clean": 24,
	} {
		d.expect(0, "cp clean.json r.json; chmod 600 r.json")
		d.expect(status, line)
		harness.AwaitFollowers(t, d.temp)
		if info, err := os.Stat(d.path("r.json")); err == nil {
			if verdict := d.report("r.json").Verdict; verdict == report.Clean || info.Mode().Perm() != 0o600 {
				t.Errorf("%s: it is now %s, with %v", line, verdict, info.Mode())
			}
		}
	}
}

func TestFailedStartSparesWhatIsNoOldOutput(t *testing.T) {
	d := newDesk(t)
	d.expect(23, "cltrace run --json known.json --gen-baseline known.yaml ./actor leak; s=$?; echo data >notes; "+
		"cksum known.* notes >sums; exit $s")
	d.expect(125, "cltrace run --json known.json --baseline known.json ./actor")
	d.expect(125, "CLTRACE_BASELINE=known.json cltrace run --json ./known.json --nonsense ./actor")
	d.expect(125, "cltrace report --json known.json known.json")
	d.expect(127, "cltrace run --gen-baseline known.yaml --json notes ./missing")
	d.expect(0, "cksum known.* notes | diff - sums")
}
