package cli

import (
	"testing"

	"cltrace/internal/frames"
)

func TestDebugDirGivesAStrippedProgramItsLines(t *testing.T) {
	d := newDesk(t)
	d.expect(0, `id=$(readelf -n actor | sed -n 's/.*Build ID: //p'); folder=debug/.build-id/${id:0:2}
		mkdir -p $folder && objcopy --only-keep-debug actor $folder/${id:2}.debug && strip -o stripped actor`)
	d.expect(23, "cltrace run --trace-dir t --json r.json ./stripped leak")
	if lead := frames.Lead(d.leaks("r.json", 1).Leaks[0].Stack); lead.Line != 0 {
		t.Errorf("the stripped program has the frame %+v", lead)
	}
	for _, line := range []string{
		"cltrace run --debug-dir t --debug-dir debug ./stripped leak", "cltrace report --debug-dir debug t",
		"CLTRACE_DEBUG_DIR=t:debug; export CLTRACE_DEBUG_DIR; " + tracers["preload"] + " ./stripped leak",
	} {
		result := d.expect(23, line)
		d.has(result.Out+result.Err, "actor.c:11: error: leak")
	}
}

func TestRanksComeFromTheLaunchersVariables(t *testing.T) {
	d := newDesk(t)
	for variables, want := range map[string]string{
		"SLURM_PROCID=0": "(rank 0, pid", "PMI_RANK=12": "(rank 12, pid", "PMIX_RANK=3": "(rank 3, pid",
		"SLURM_PROCID=0 PMI_RANK=5": "(rank 5, pid", "SLURM_PROCID=none": "(pid",
	} {
		for _, tracer := range tracers {
			d.has(d.expect(23, "export "+variables+"; "+tracer+" ./actor leak").Err, "./actor leak "+want)
		}
	}
}
