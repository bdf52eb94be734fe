package cli

import (
	"fmt"
	"testing"
)

func TestKeptRunThatSawNoOpenCLStaysInDoubt(t *testing.T) {
	d := newDesk(t)
	d.expect(0, "cltrace run --trace-dir t ./actor clean")
	d.expect(0, "cltrace run --trace-dir t --allow-no-opencl true")
	d.expect(0, "cltrace report t")
	d.expect(24, "cltrace run --trace-dir t env -i true")
	d.has(d.expect(24, "cltrace report t").Out, "in the run of env -i true", "no OpenCL call was seen")
	d.expect(0, "cltrace report --allow-no-opencl t")
	d.has(d.expect(24, "truncate -s 5 t/*/doubts; cltrace report --allow-no-opencl t").Out, "the reason cannot be read")
}

func TestStragglerIsInDoubtUntilItHasATrace(t *testing.T) {
	for _, folder := range []string{"kept", ""} {
		for later, status := range map[string]int{"clean": 0, "": 24} {
			t.Run(folder+" "+later, func(t *testing.T) {
				d := newDesk(t)
				tool := "CLTRACE_TRACE_DIR=" + folder + " cltrace "
				run := d.start(tool + "run sh -c 'exec 3<&0; ./actor wait " + later + " <&3 &'; echo status $?")
				run.await("status 24")
				d.has(d.expect(24, tool+"report --allow-no-opencl").Out, "outlived its run")
				run.send("\n")
				run.finish(0)
				d.expect(status, tool+"report")
				if folder == "" {
					d.has(d.expect(24, "cltrace report").Out, "no trace was found")
				}
			})
		}
	}
}

func TestReportSearchesHiddenFoldersButNotDrafts(t *testing.T) {
	d := newDesk(t)
	d.expect(0, "cltrace run --trace-dir t ./actor clean")
	d.expect(0, "run=$(echo t/run-*); mkdir $run/.12-aB3xyz; touch $run/.12-aB3xyz/journal; cltrace report t")
	d.expect(23, "cltrace run --trace-dir t/.cache ./actor leak")
	d.expect(23, "cltrace report t")
}

func TestSpoiltPrivateRunIsReportedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		spoil, says  string
		first, again int
	}{
		"unreadable":  {"truncate -s 0 */journal", "its journal is empty", 125, 23},
		"only doubts": {"rm -r *.cltrace; touch whole", "could not write", 24, 23},
		"newer": {
			"printf '\\177' | dd of=$(echo */journal) bs=1 seek=8 conv=notrunc", "use a newer cltrace", 125, 125,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			for range 2 {
				d.expect(137, "LD_PRELOAD=$LIBRARY ./actor leak raise 9")
			}
			d.expect(0, `cd "$(ls -d "$TMPDIR"/cltrace-*/run-* | tail -n1)" && `+"{ "+c.spoil+"; }")
			d.has(d.expect(c.first, "cltrace report 2>&1").Out, c.says)
			d.expect(c.again, "cltrace report --fail-on live")
		})
	}
}

func TestLiveReportHasTheProgramsBeforeAnExec(t *testing.T) {
	for name, tracer := range tracers {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			c := d.start(tracer + " ./actor leak exec ./actor serve")
			for _, pid := range []int{c.pid("served"), c.cmd.Process.Pid} {
				d.expect(23, fmt.Sprint("cltrace report --fail-on live --json r.json ", pid))
				d.leaks("r.json", 11)
			}
			c.in.Close()
			c.finish(23)
		})
	}
}

func TestKeptTraceWithAGapIsAnnounced(t *testing.T) {
	d := newDesk(t)
	// The limit makes the ring small, and a folder in the place of the draft makes every checkpoint fail.
	c := d.start("cltrace run --trace-dir t prlimit --fsize=300000 ./actor clean wait churn 20000")
	c.pid("ready")
	d.expect(0, "cd t/*/*.cltrace && mkdir .draft")
	c.send("\n")
	d.has(c.finish(0), "the stored trace has a gap")
	d.expect(24, "cltrace report t")
}
