package calls_test

import (
	"path/filepath"
	"testing"

	"cltrace/test/harness"
)

var (
	headerAnswers = lines("before OpenCL 0", "at the checkpoint 0", "count 2, of an unknown handle -1",
		"since the checkpoint 1, named", "since the start 2, in 7 bytes", "released 0")
	headerSilence = lines("before OpenCL -1", "at the checkpoint -1", "count -1, of an unknown handle -1",
		"since the checkpoint -1, no text", "since the start -1, in 0 bytes", "released -1")
)

func TestHeader(t *testing.T) {
	each(t, map[string][]string{
		"C99":         {"cc", "-std=c99", "-fPIE", "-pie"},
		"C99, no PIE": {"cc", "-std=c99", "-fno-PIE", "-no-pie"},
		"C++":         {"c++", "-xc++", "-std=c++11", "-fPIE", "-pie"},
		"TSan":        {"cc", "-std=c99", "-fsanitize=thread"},
		"C++, no PIE": {"c++", "-xc++", "-std=c++20", "-fno-PIE", "-no-pie"},
	}, func(t *testing.T, _ string, compiler []string) {
		program := filepath.Join(t.TempDir(), "header")
		harness.Must(t, harness.Command(t,
			append(compiler, "-g", "-O2", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror",
				"-I"+filepath.Join(harness.Root(), "shim", "include"), "-o", program,
				"testdata/header.c", "-lOpenCL")...))
		untraced := harness.Run(t, icd(mock(t)), "setarch", "-R", program)
		if untraced != (harness.Result{Out: headerSilence}) {
			t.Errorf("untraced: %+v", untraced)
		}
		for _, mode := range harness.Modes {
			result, r := harness.Trace(t, mode, icd(mock(t)), "setarch", "-R", program)
			finds("buffer 1 64 main").judge(t, result, r)
			if result.Out != headerAnswers || len(r.Suppressed) != 1 || len(r.Leaks) != 1 ||
				r.Leaks[0].Objects[0].Name != "weights" {
				t.Errorf("%s: %+v", mode, result)
			}
		}
	})
}

func TestHeaderDisabled(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, build(t, "header.disabled", "header.c", "-DCLTRACE_DISABLE", mock(t)))
	finds("buffer 1 64 main", "context 1 0 main").judge(t, result, r)
	if result.Out != headerSilence {
		t.Errorf("output %q", result.Out)
	}
}
