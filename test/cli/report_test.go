package cli

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

var tracers = map[string]string{
	"run": "exec cltrace run", "preload": "exec env CLTRACE_EXIT_CODE=23 LD_PRELOAD=$LIBRARY",
}

func TestReportWithNoArgumentTakesTheLatestOnce(t *testing.T) {
	d := newDesk(t)
	d.has(d.expect(24, "cltrace report").Out, "no trace was found")
	for _, name := range []string{"first", "second"} {
		d.expect(137, "LD_PRELOAD=$LIBRARY ./actor name $1 raise 9", name)
	}
	d.has(d.expect(24, "cltrace report").Out, `named "second"`, "cut short")
	d.has(d.expect(24, "cltrace report").Out, `named "first"`)
	d.expect(24, "cltrace report")
}

func TestReportSearchesAFolderAndKeepsIt(t *testing.T) {
	d := newDesk(t)
	d.expect(7, "cltrace run --trace-dir t/a ./actor clean status 7")
	d.expect(0, "cltrace report t")
	d.expect(23, "cltrace run --trace-dir t/b ./actor leak")
	d.expect(0, "LD_PRELOAD=$LIBRARY CLTRACE_TRACE_DIR=t ./actor leak")
	for arguments, buffers := range map[string]uint64{"t": 2, "t t/b": 2, "--trace-dir t": 2, "t/b/*/*.cltrace": 1} {
		d.expect(23, "cltrace report --json r.json "+arguments)
		d.leaks("r.json", buffers)
	}
}

func TestReportOfAKilledPID(t *testing.T) {
	d := newDesk(t)
	c := d.start(tracers["preload"] + " ./actor serve")
	pid := c.pid("served")
	d.must(c.cmd.Process.Kill())
	c.finish(137)
	d.has(d.expect(24, fmt.Sprint("cltrace report ", pid)).Out, "10 buffers", "cut short")
}

func TestLiveReports(t *testing.T) {
	pprof := harness.Pprof(t)
	for name, tracer := range tracers {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			c := d.start(tracer + " ./actor clean serve")
			pid := c.pid("served")
			text := d.expect(24, fmt.Sprint("cltrace report --json 1.json --pprof 1.pb.gz --html 1.html --sarif "+
				"1.sarif --junit 1.xml ", pid)).Out
			d.has(text, "not known to be leaks", "10 buffers", "is still running")
			d.lacks(text, "leak: ", "never destroyed")
			for name, want := range map[string]string{
				"1.html": `"class":"live"`, "1.sarif": `"ruleId":"live"`, "1.xml": "live: 10 buffers",
			} {
				d.has(d.read(name), want)
				d.lacks(d.read(name), `"class":"leak"`, "1 leak", "leak: 10", `"ruleId":"leak"`)
			}
			if p := d.leaks("1.json", 10).Processes[0]; p.End != report.Running || !p.Complete {
				t.Errorf("the process is %s, complete %v", p.End, p.Complete)
			}

			c.send("\n")
			c.pid("served")
			d.expect(24, fmt.Sprint("cltrace report --json 2.json --pprof 2.pb.gz ", c.cmd.Process.Pid))
			const grown = "live: 20 buffers (20.0 KiB) [grown from 10 buffers (10.0 KiB)]"
			for _, gate := range []string{"", "--fail-on leak", "--max-leaked-objects 1"} {
				text := d.expect(24, "cltrace diff "+gate+" 1.json 2.json").Out
				d.has(text, "warning: "+grown)
				d.lacks(text, "leak: ", "fix: ")
			}
			d.has(d.expect(23, "cltrace diff --fail-on live 1.json 2.json").Out, "error: "+grown)
			shrunk := d.expect(24, "cltrace diff 2.json 1.json").Out
			d.has(shrunk, "shrunk from 20 buffers")
			d.lacks(shrunk, "not fully traced")
			d.has(d.expect(0, `"$1" -top -unit=B -diff_base 1.pb.gz 2.pb.gz`, pprof).Out, "10240B", "serve")

			d.has(d.expect(23, "cltrace report --fail-on live").Out, "live: 20 buffers")
			c.in.Close()
			d.has(c.finish(23), "leak: 20 buffers")
		})
	}
}

func TestDiffShowsWhatIsNewAndFixed(t *testing.T) {
	d := newDesk(t)
	d.expect(0, "cltrace run --json clean.json ./actor clean")
	d.expect(23, "cltrace run --json leak.json ./actor leak")
	d.has(d.expect(23, "cltrace diff clean.json leak.json").Out, "1 buffer (100 B) [new]")
	d.has(d.expect(0, "cltrace diff leak.json clean.json").Out, "fixed since the baseline", "1 buffer")
	d.has(d.expect(0, "cltrace diff leak.json leak.json").Out, "known from the baseline")
}

func TestTopPrintsPlainLinesUntilTheProcessDies(t *testing.T) {
	for name, tracer := range tracers {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			// With no PID, top sees the whole machine, and folds the alike processes of one program.
			c := d.start("ln -s actor actor$$; " + tracer + " ./actor$$ serve")
			pid := c.pid("served")
			d.has(d.expect(0, "cltrace top --iterations 1").Out, fmt.Sprintf("pid %d (running", pid))

			top := d.start(fmt.Sprint("cltrace top --interval 0.05 ", pid))
			top.await("10.0 KiB in 11 live objects")
			c.send("\n")
			top.await("20.0 KiB in 21 live objects")
			d.must(syscall.Kill(pid, syscall.SIGKILL))
			c.finish(137)
			text := top.finish(0)
			d.lacks(text, "\x1b")
			d.has(text[strings.LastIndex(text, " pid "):], "20.0 KiB in 21", "buffer at actor.c:",
				"The process has ended.")
		})
	}
}

func TestTopKeepsToItsTraceFolder(t *testing.T) {
	d := newDesk(t)
	d.expect(23, "cltrace run --trace-dir here ./actor leak")
	d.has(d.expect(125, "cltrace top --trace-dir here").Err, "no traced process is running with a trace in here")

	here, elsewhere := d.start("cltrace run --trace-dir here ./actor serve"), d.start("cltrace run ./actor serve")
	shown := here.pid("served")
	elsewhere.pid("served")
	d.has(d.expect(0, "cltrace top --trace-dir here --iterations 1").Out,
		fmt.Sprintf("pid %d (running", shown), "in 11 live")
	for _, c := range []*talk{here, elsewhere} {
		c.in.Close()
		c.finish(23)
	}
}

func TestDiffKeepsItsInputs(t *testing.T) {
	d := newDesk(t)
	d.expect(23, "cltrace run --json old.json ./actor leak; status=$?; cp old.json new.json; exit $status")
	for _, name := range []string{"old.json", "new.json"} {
		d.has(d.expect(125, "cltrace diff --html ./$1 old.json new.json", name).Err,
			"would overwrite ./"+name+", which is also an input")
		d.leaks(name, 1)
	}
}

func TestReportAndDiffOutliveAClosedPipe(t *testing.T) {
	d := newDesk(t)
	d.expect(23, "mkfifo pipe; cltrace run --trace-dir t --json r.json ./actor leak")
	for name, inputs := range map[string]string{"report": "t", "diff": "r.json r.json"} {
		d.has(d.expect(125, "exec 3<>pipe 4>pipe 3<&-; cltrace $1 --json - --sarif $1.sarif $2 >&4", name, inputs).Err,
			"broken pipe")
		d.has(d.read(name+".sarif"), "1 buffer")
	}
}
