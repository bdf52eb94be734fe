//go:build integration

package calls_test

import (
	"path/filepath"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// Oclgrind calls its own public functions, and as an ICD leaves those of OpenCL 2.0 to the dynamic linker.
var oclgrindICD = icd("/usr/lib/oclgrind/liboclgrind-rt-icd.so")

var ffmpeg = strings.Fields("ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i " +
	"testsrc=s=32x32:r=10:d=1 " +
	"-vf format=rgba,hwupload,avgblur_opencl,hwdownload,format=rgba -f md5 -")

func TestOclgrind(t *testing.T) {
	type program struct {
		words []string
		want
	}
	each(t, map[string]program{
		"ffmpeg": {ffmpeg, want{created: map[string]uint64{
			"context": 1, "queue": 2, "program": 1, "kernel": 2, "image": 3, "event": 20,
		}}},
		"simple":         {[]string{linked(t, "simple.c")}, simple},
		"link callbacks": {[]string{linked(t, "details.c"), "links"}, finds("program 1 0 link_source")},
	}, func(t *testing.T, _ string, p program) {
		t.Run("ICD", func(t *testing.T) { p.in(harness.ByRun).check(t, append([]string{oclgrindICD}, p.words...)...) })
		t.Run("wrapper", func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "report.json")
			result := harness.Run(t,
				append([]string{"oclgrind", harness.CLI(), "run", "--json", file, "--"}, p.words...)...)
			p.judge(t, result, harness.ReadReport(t, file))
			if untraced := harness.Run(t, append([]string{"oclgrind"}, p.words...)...); result.Out != untraced.Out {
				t.Errorf("output %q, but untraced %q", result.Out, untraced.Out)
			}
		})
	})
}

// The wrapper puts its library ahead of any other preload, so inside cltrace it hides every call.
func TestOclgrindAheadOfThePreload(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, "oclgrind", linked(t, "simple.c"))
	if result.Status != 24 || r.Verdict != report.Unknown {
		t.Errorf("%+v", result)
	}
}

func TestOclgrindVersion2(t *testing.T) {
	t.Parallel()
	t.Run("ICD", func(t *testing.T) { work.check(t, oclgrindICD, loading(t), "with_dlsym", loader) })
	t.Run("ICD with no layers", func(t *testing.T) { work.check(t, oclgrindICD, loading(t), "with_no_layers", loader) })
	t.Run("wrapper", func(t *testing.T) {
		work.check(t, "oclgrind", loading(t), "with_dlsym", "/usr/lib/oclgrind/liboclgrind-rt.so")
	})
}
