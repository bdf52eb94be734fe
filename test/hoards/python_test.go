//go:build integration

package hoards_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

const (
	python       = "/usr/bin/python3" // the one that sees Debian's packages
	failOnGrowth = "CLTRACE_FAIL_ON=growth"
	noBytecode   = "PYTHONDONTWRITEBYTECODE=1"
)

func script(name string) []string { return []string{noBytecode, python, "testdata/scripts.py", name} }

// expectHoard wants one cause that grows, with one holder. With none named, it wants no growth.
func expectHoard(t *testing.T, mode harness.Mode, holder string, words ...string) (harness.Result, *report.Report) {
	t.Helper()
	result, r := harness.Trace(t, mode, append([]string{failOnGrowth}, words...)...)
	if holder == "" {
		if result.Status != 0 || len(r.Growth) > 0 {
			t.Errorf("status %d, want no growth:\n%s%s", result.Status, result.Out, result.Err)
		}
		return result, r
	}
	causes := slices.DeleteFunc(slices.Clone(r.Causes), func(c *report.Cause) bool { return !c.Fails })
	paths := slices.Collect(maps.Keys(held(r.Growth)))
	if result.Status != 23 || len(causes) != 1 || len(paths) != 1 || !strings.Contains(paths[0], holder) ||
		!strings.Contains(causes[0].Summary, paths[0]) {
		t.Errorf("status %d and holders %q, want one cause, held by %q:\n%s%s", result.Status, paths, holder, result.Out, result.Err)
	}
	return result, r
}

func TestScripts(t *testing.T) {
	for name, holder := range map[string]string{
		"starts_late": "KEPT (list of 150)", "few_large": "KEPT (list of 8)", "ever_larger": "volume",
		"pool": "blocks (MemoryPool)", "opencv": "KEPT (list of 60)", "with_ctypes": "KEPT (list of 60)",
		"with_cffi": "KEPT (list of 60)", "local_list": "local_list() → frames (list of 100)",
		"object_array": "grid (ndarray)", "weights": "", "late_weights": "", "latest_frames": "", "one_result": "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			variables := []string{"OPENCV_OPENCL_DEVICE=:CPU:", "CLTRACE_TRACE_DIR=" + t.TempDir()}
			expectHoard(t, harness.ByRun, holder, append(variables, script(name)...)...)
		})
	}
}

func blamesCollector(r *report.Report) bool {
	return slices.ContainsFunc(r.Notes, func(n report.Note) bool { return n.Type == report.NoteReleasedByCollector })
}

func TestTheCollectorIsBlamedOnlyForGarbage(t *testing.T) {
	t.Parallel()
	_, r := expectHoard(t, harness.ByPreload, "Store.frames (list of 100)", script("in_a_class")...)
	if blamesCollector(r) {
		t.Errorf("a class's list has the notes %+v", r.Notes)
	}
	for name, want := range map[string]bool{"collected": true, "consumer": false} {
		if result, r := expectHoard(t, harness.ByRun, "", script(name)...); blamesCollector(r) != want {
			t.Errorf("%s: a note on the collector is wanted: %v\n%s", name, want, result.Err)
		}
	}
	result, _ := expectHoard(t, harness.ByRun, "garbage in a cycle of Node", script("cycles")...)
	harness.Has(t, result.Err, "break the cycle")
}

func TestAHandleThatAScriptKeptIsNotLost(t *testing.T) {
	t.Parallel()
	for name, status := range map[string]int{"keeps_a_handle": 0, "loses_a_handle": 23} {
		result, _ := harness.Trace(t, harness.ByRun, append([]string{"CLTRACE_FAIL_ON=lost"}, script(name)...)...)
		if result.Status != status {
			t.Errorf("%s: status %d, want %d:\n%s", name, result.Status, status, result.Err)
		}
	}
}

func TestARunningProcessOpensWithItsHolders(t *testing.T) {
	t.Parallel()
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		text, r := whileItWaits(t, harness.Command(t, mode.Words(script("serves")...)...))
		want := map[string]uint64{
			"serves() → request (list of 2)": 2, "KEPT (list of 3)": 3, "device.context": 1, "device.queue": 1,
		}
		largest, next := strings.Index(text, "serves() → request"), strings.Index(text, "KEPT")
		if !maps.Equal(held(r.Leaks), want) || largest < 0 || largest > next {
			t.Errorf("the holders are %v:\n%s", held(r.Leaks), text)
		}
	})
}

func pytest(t *testing.T, chosen, seed string) []string {
	words := []string{noBytecode, python, "-m", "pytest", "-q", "-o", "cache_dir=" + t.TempDir(), "testdata/test_suite.py", "-k", chosen}
	if seed != "" {
		words = append(words, "--random-order-bucket=global", "--random-order-seed="+seed)
	}
	return words
}

func TestSuitesInAnyOrder(t *testing.T) {
	for _, seed := range []string{"", "1"} {
		t.Run("seed="+seed, func(t *testing.T) {
			t.Parallel()
			expectHoard(t, harness.ByRun, "", pytest(t, "test_", seed)...)
			for chosen, holder := range map[string]string{
				"spread or busy": "test_suite.LOADED (list of 20)", "soak or busy": "test_suite.LOADED (list of 120)",
			} {
				expectHoard(t, harness.ByRun, holder, append([]string{"FAULT=1"}, pytest(t, chosen, seed)...)...)
			}
			result, _ := harness.Trace(t, harness.ByRun, append([]string{failOnGrowth, "FAULT=1"}, pytest(t, "session or busy", seed)...)...)
			harness.Has(t, result.Err, "error: growth to")
		})
	}
}

func TestOneTestAloneIsNoGrowth(t *testing.T) {
	t.Parallel()
	for _, chosen := range []string{"batch", "fixture"} {
		expectHoard(t, harness.ByRun, "", pytest(t, chosen, "")...)
	}
}

// Without the test that uses it again, the model looks like a hoard.
func TestABaselineHoldsForASubset(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "baseline.yaml")
	expectHoard(t, harness.ByRun, "test_suite.model (lru_cache of 1)", pytest(t, "trains", "")...)
	expectHoard(t, harness.ByRun, "", append([]string{"CLTRACE_GEN_BASELINE=" + file}, pytest(t, "model or spread", "")...)...)
	for variable, status := range map[string]int{"NO_FAULT=1": 0, "FAULT=1": 23} {
		words := append([]string{failOnGrowth, "CLTRACE_BASELINE=" + file, variable}, pytest(t, "trains or spread", "2")...)
		if result, _ := harness.Trace(t, harness.ByRun, words...); result.Status != status {
			t.Errorf("%s: status %d, want %d:\n%s", variable, result.Status, status, result.Err)
		}
	}
}
