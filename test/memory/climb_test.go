package memory

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// buildFrames links frames.c with a stand-in for a driver that loses memory. It has the name of
// NVIDIA's, and a stand-in for NVML beside it.
func buildFrames(t *testing.T) string {
	folder := t.TempDir()
	shared := []string{"-shared", "-fPIC", `-DNVIDIACTL="` + filepath.Join(folder, "nvidiactl") + `"`}
	driver := filepath.Join(folder, "libnvidia-opencl.so.1")
	harness.CompileTo(t, driver, "testdata/lossy_driver.c", append(shared, "-ldl")...)
	harness.CompileTo(t, filepath.Join(folder, "libnvidia-ml.so.1"), "testdata/nvml.c", shared...)
	return harness.Compile(t, "testdata/frames.c", driver, "-lOpenCL")
}

func TestDriverThatLosesMemory(t *testing.T) {
	inLaunch := "inside clEnqueueNDRangeKernel at testdata/" + placeOf(t, "frames.c", "launch")
	for _, c := range []struct {
		lose, comment, where string
		isOnDevice           bool
		mode                 harness.Mode
	}{
		{"heap", "launch", inLaunch, false, harness.ByRun},
		{"mapping", "launch", inLaunch, false, harness.ByPreload},
		{"build", "build", "inside clBuildProgram", false, harness.ByPreload},
		{"device", "launch", inLaunch, true, harness.ByPreload},
		{"container", "launch", inLaunch, true, harness.ByRun},
	} {
		t.Run(c.lose, func(t *testing.T) {
			t.Parallel()
			r := traceFrames(t, c.mode, c.lose, 1)
			message := notesAt(t, r, report.NoteDriverMemory, placeOf(t, "frames.c", c.comment))[0].Message
			harness.Has(t, message, c.where, "objects stayed flat", "The driver keeps that")
			checkBytesEachTime(t, message)
			device := r.Processes[0].Timeline.Device
			most := slices.Max(append(device, 0))
			if c.isOnDevice != (most >= 75<<20) || most > 150<<20 {
				t.Errorf("the device's memory on the timeline is %v", device)
			}
			if c.isOnDevice != strings.HasPrefix(message, "the device's memory climbed") {
				t.Errorf("the wrong memory climbs: %s", message)
			}
		})
	}
}

func TestProgramThatLosesMemory(t *testing.T) {
	for _, lose := range []string{"program", "recycled", "callback"} {
		t.Run(lose, func(t *testing.T) {
			t.Parallel()
			r := traceFrames(t, harness.ByPreload, lose, 1)
			harness.Has(t, notesAt(t, r, report.NoteResidentMemory, "")[0].Message, "between OpenCL calls", "heap profiler")
		})
	}
}

func TestBoundedMemoryHasNoNote(t *testing.T) {
	for _, lose := range []string{"warm-up", "output", "first-use"} {
		t.Run(lose, func(t *testing.T) {
			t.Parallel()
			traceFrames(t, harness.ByRun, lose, 0)
		})
	}
}

// traceFrames checks that the run is clean and has a number of notes.
func traceFrames(t *testing.T, mode harness.Mode, lose string, notes int) *report.Report {
	t.Helper()
	result, r := harness.Trace(t, mode, "LOSE="+lose, buildFrames(t))
	if result.Status != 0 || len(r.Notes) != notes {
		t.Fatalf("status %d:\n%s%s", result.Status, result.Out, result.Err)
	}
	return r
}

func checkBytesEachTime(t *testing.T, message string) {
	t.Helper()
	var kiB float64
	_, rest, _ := strings.Cut(message, ", by ")
	if _, err := fmt.Sscanf(rest, "%f KiB", &kiB); err != nil || kiB < 360 || kiB > 660 {
		t.Errorf("each call loses 512 KiB, but: %s", message)
	}
}
