package scan_test

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

func TestPlaces(t *testing.T) {
	program := harness.Compile(t, "testdata/places.cpp", "-lOpenCL")
	containers := answers{31: "lost"}
	for size := range uint64(7) {
		containers[1+size], containers[11+size], containers[21+size] = "singleton::cache", "lost", "lost"
	}
	for _, c := range []struct {
		scenario string
		status   int
		want     answers
	}{
		{"containers", 23, containers},
		{"kept_arenas", 0, answers{
			1: "arenas", 2: "shared_pages", 3: "aligned_block", 4: "moved_block", 5: "own_break", 6: "arenas",
		}},
		{"lost_arenas", 23, answers{1: "lost", 2: "lost", 3: "arenas", 4: "lost"}},
		{"guard_pages", 23, answers{1: "past_guard", 2: "lost", 3: "large_stack"}},
		{"split_mapping", 0, answers{1: "split"}},
		{"restored_at_exit", 0, answers{1: "table"}},
		{"pool", 23, answers{1: "scratch", 2: "lost", 3: "lost"}},
		{"fiber", 0, answers{1: "fiber"}},
		{"fiber_with_leftovers", 23, answers{1: "fiber", 2: "lost"}},
		{"busy", 23, answers{1: "table", 2: "lost"}},
		{"lent_blocks", 23, answers{1: report.HolderStack, 2: report.HolderStack, 3: "lost"}},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
				result, r := harness.Trace(t, mode, failOnLost, program, c.scenario)
				expect(t, result, r, c.status, c.want)
			})
		})
	}

	for scenario, want := range map[string]answers{
		"forked_workers": {1: "table", 2: "lost"},
		"forked_late":    {1: report.HolderStack, 2: "table", 3: "lost"},
	} {
		t.Run(scenario+"/run", func(t *testing.T) {
			result, r := harness.Trace(t, harness.ByRun, failOnLost, program, scenario)
			expect(t, result, r, 23, want)
		})
		t.Run(scenario+"/preload", func(t *testing.T) {
			folder := t.TempDir()
			gate := harness.ByPreload.Words(failOnLost, "CLTRACE_JSON="+folder+"/%p.json", program, scenario)
			result := harness.Run(t, gate...)
			files, _ := filepath.Glob(folder + "/*.json")
			got := answers{}
			for _, file := range files {
				maps.Copy(got, answersOf(harness.ReadReport(t, file)))
			}
			// The parent prints each child's status, and fails the gate because a child did.
			wantOut := map[string]string{"forked_workers": "0\n23\n", "forked_late": "23\n"}[scenario]
			if !maps.Equal(got, want) || result.Out != wantOut || result.Status != 23 {
				t.Errorf("got %v, want %v; status %d\n%s%s", got, want, result.Status, result.Out, result.Err)
			}
		})
	}
}

func TestCompilersDanglingPointersMisleadNoScan(t *testing.T) {
	program := harness.Compile(t, "testdata/places.cpp", "-lOpenCL")
	for scenario, want := range map[string]struct{ fewestLost, mostLost uint64 }{
		"list_after_build":         {0, 0},
		"forward_list_after_build": {0, 0},
		"lost_after_build":         {4900, 5000}, // the stack has stale copies of a few handles
	} {
		t.Run(scenario, func(t *testing.T) {
			emptyCache := "POCL_CACHE_DIR=" + t.TempDir()
			result, r := harness.Trace(t, harness.ByRun, failOnLost, emptyCache, program, scenario)
			i := slices.IndexFunc(r.Leaks, func(leak *report.Finding) bool { return leak.Count == 5000 })
			if i < 0 || r.Leaks[i].Lost == nil || *r.Leaks[i].Lost < want.fewestLost || *r.Leaks[i].Lost > want.mostLost {
				t.Errorf("want %+v\n%s", want, result.Err)
			}
		})
	}
}

func TestWorkerThatRunsOnThroughTheScanLosesNothing(t *testing.T) {
	program := harness.Compile(t, "testdata/places.cpp", "-lOpenCL")
	harness.EachMode(t, func(t *testing.T, mode harness.Mode) {
		if result, _ := harness.Trace(t, mode, failOnLost, program, "worker_at_exit"); result.Status != 0 {
			t.Errorf("%+v", result)
		}
	})
}
