package cli

import (
	"strconv"
	"syscall"
	"testing"

	"cltrace/test/harness"
)

func TestProgramInheritsWhatItWouldUntraced(t *testing.T) {
	const signals = "grep -E 'Sig(Blk|Ign)' /proc/self/status"
	for name, c := range map[string]struct{ before, probe string }{
		"input":                           {"printf 'a\\0b' |", "cat"},
		"arguments":                       {"", "printf '[%s]' --json '' 'a b' -- -h"},
		"descriptors":                     {"exec 7</dev/null 9>&1;", "ls /proc/self/fd"},
		"open file limit":                 {"ulimit -Sn 200;", "grep 'open files' /proc/self/limits"},
		"umask":                           {"umask 027;", "sh -c umask"},
		"default signals":                 {"", signals},
		"nohup":                           {"nohup", signals},
		"ignored signals":                 {"env --ignore-signal=PIPE,INT,QUIT,TERM,USR1,TTOU,XFSZ", signals},
		"blocked signals":                 {"env --block-signal=INT,TERM,CHLD,USR1,RTMIN+3", signals},
		"script with no interpreter line": {"echo 'echo $1' >script; chmod +x script;", "./script word"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			want := d.expect(0, c.before+" "+c.probe).Out
			if got := d.expect(0, c.before+" cltrace run --allow-no-opencl "+c.probe).Out; got != want || want == "" {
				t.Errorf("got %q, and untraced %q", got, want)
			}
		})
	}
}

func TestStatusSurvivesAnIgnoredSIGCHLD(t *testing.T) {
	d := newDesk(t)
	d.has(d.expect(7, "env --ignore-signal=CHLD cltrace run ./actor leak status 7").Err, "1 buffer")
}

func TestExistingPreloadIsKept(t *testing.T) {
	d := newDesk(t)
	harness.CompileTo(t, d.path("theirs.so"), "testdata/nothing.c", "-shared", "-fPIC")
	maps := d.expect(23,
		`LD_PRELOAD=$PWD/theirs.so cltrace run --fail-on live ./actor leak exec /bin/cat /proc/self/maps`).Out
	d.has(maps, "theirs.so", "libcltrace.so")
}

func TestPreloadAndRunTogetherCountOnce(t *testing.T) {
	d := newDesk(t)
	d.expect(23, "LD_PRELOAD=$LIBRARY cltrace run --json r.json ./actor leak")
	d.leaks("r.json", 1)
}

func TestSignalsArePassedOn(t *testing.T) {
	for _, s := range []syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1,
		syscall.SIGUSR2, syscall.SIGALRM,
	} {
		t.Run(s.String(), func(t *testing.T) {
			d := newDesk(t)
			c := d.start("exec env --default-signal cltrace run ./actor leak catch " + strconv.Itoa(int(s)))
			c.pid("ready")
			d.must(c.cmd.Process.Signal(s))
			c.pid("caught")
			c.send("\n")
			d.has(c.finish(23), "times 1", "1 buffer")
		})
	}
}

func TestReportFollowsSIGTERM(t *testing.T) {
	d := newDesk(t)
	c := d.start("exec cltrace run ./actor leak wait")
	c.pid("ready")
	d.must(c.cmd.Process.Signal(syscall.SIGTERM))
	d.has(c.finish(143), "1 buffer", "was killed by SIGTERM")
}
