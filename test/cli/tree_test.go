package cli

import (
	"slices"
	"strconv"
	"testing"

	"cltrace/report"
)

func TestShellGivesOneMergedReport(t *testing.T) {
	d := newDesk(t)
	text := d.expect(23,
		"cltrace run --json r.json sh -c './actor leak & ./actor clean; ./actor leak | cat; ./actor; wait'").Err
	d.has(text, "1 leak in 3 processes", "1 in each of 2 processes like ./actor leak (pid ")
	d.lacks(text, "./actor clean")
	if r := d.leaks("r.json", 2); len(r.Leaks[0].Shares) != 2 {
		t.Errorf("the shares are %+v", r.Leaks[0].Shares)
	}
}

func TestEachProgramOfAnExecChainIsJudged(t *testing.T) {
	d := newDesk(t)
	const chain = " ./actor leak exec /usr/bin/env ./actor leak exec ./actor clean"
	d.expect(24, "cltrace run"+chain)
	d.expect(23, "cltrace run --fail-on leak,error,live --json r.json"+chain)
	var ends []string
	for _, p := range d.leaks("r.json", 2).Processes {
		ends = append(ends, p.End)
	}
	if want := []string{report.Abrupt, report.Abrupt, report.Exited}; !slices.Equal(ends, want) {
		t.Errorf("the programs ended as %v, want %v", ends, want)
	}
}

func TestOrphanThatEndsSoonIsJudged(t *testing.T) {
	d := newDesk(t)
	// The orphan has leaked by the time that the shell exits, and ends when that closes its input.
	d.expect(23, "mkfifo in out; cltrace run --json r.json sh -c './actor leak wait <in >out & exec 3>in; "+
		"read line <out'")
	if r := d.leaks("r.json", 1); len(r.Doubts) > 0 {
		t.Errorf("doubts: %q", r.Doubts)
	}
}

func TestChildThatOutlivesTheCommand(t *testing.T) {
	for _, c := range []struct {
		name, before, child string
		status              int
		leaked, live        uint64 // buffers
	}{
		{"gives no verdict", "", "leak wait", 24, 0, 1},
		{"gives none before it has used OpenCL", "./actor clean;", "wait leak", 24, 0, 0},
		{"does not hide a leak", "./actor leak;", "leak wait", 23, 1, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t)
			run := d.start("mkfifo out; cltrace run --json r.json sh -c '" + c.before + " exec 3<&0; ./actor " +
				c.child + " <&3 >out & head -n1 out'; echo status $?")
			pid := strconv.Itoa(run.pid("ready"))
			if status := run.await("status "); status != strconv.Itoa(c.status) {
				t.Errorf("status %s, want %d", status, c.status)
			}
			var live uint64
			for _, leak := range d.leaks("r.json", c.leaked+c.live).Leaks {
				if leak.Kind == "buffer" && leak.Live {
					live += leak.Count
				}
			}
			if live != c.live {
				t.Errorf("%d buffers are live, want %d", live, c.live)
			}
			run.send("\n")
			d.has(run.finish(0), "(pid "+pid+") is still running")
			d.has(d.expect(23, "cltrace report").Out, "1 buffer", "pid "+pid)
		})
	}
}

func TestProgramRunsOnWhenCltraceIsKilled(t *testing.T) {
	d := newDesk(t)
	c := d.start("exec cltrace run ./actor serve")
	c.pid("served")
	d.must(c.cmd.Process.Kill())
	c.send("\n")
	c.pid("served")
	c.in.Close()
	c.finish(137)
	d.expect(23, "cltrace report --json r.json")
	d.leaks("r.json", 20)
}

func TestInheritedChildrenAreNotTheCommands(t *testing.T) {
	d := newDesk(t)
	d.expect(0, "exec cltrace run ./actor clean 2> >(cat >log)")
	d.has(d.read("log"), "cltrace: clean")

	c := d.start("mkfifo out; exec 3<&0; (cat <&3; true) & exec cltrace run --json r.json sh -c './actor clean " +
		"wait <&3 >out & head -n1 out'")
	pid := c.pid("ready")
	c.await("No verdict")
	c.in.Close()
	c.finish(24)
	if all := d.report("r.json").Processes; len(all) != 1 || all[0].PID != pid {
		t.Errorf("the processes are %+v, want only pid %d", all, pid)
	}
}
