package calls_test

import (
	"maps"
	"strings"
	"testing"

	"cltrace/test/harness"
)

var features = map[string]want{
	"usm":                 finds("usm 1 10 usm", "usm 1 20 usm", "usm 1 30 usm"),
	"semaphores":          finds("semaphore 1 0 semaphores", "event 1 0 semaphores"),
	"failed_link":         finds("program 1 0 failed_link", "build-failed", "build-failed"),
	"link_callbacks":      finds("program 1 0 link_callbacks", "program 1 0 link_callbacks"),
	"default_queues":      finds("queue 1 0 default_queue"),
	"two_platforms":       finds("buffer 2 300 two_platforms"),
	"import_and_pipe":     finds("buffer 1 48 import_and_pipe", "pipe 1 64 import_and_pipe"),
	"refused_retain":      finds("failed-call"),
	"refused_late_retain": finds("retain-after-release buffer refused_late_retain"),
	"crashing_retain": {
		findings: []string{"retain-after-release context crashing_retain"}, status: 134,
		modes: []harness.Mode{harness.ByRun},
	},
	"crashing_use": {
		findings: []string{"use-after-release context new_buffer"}, status: 134, modes: []harness.Mode{harness.ByRun},
	},
	"borrowed_sub_device":        finds("device 1 0 borrowed_sub_device"),
	"unknown_creator":            finds("unknown-function"),
	"unknown_command":            finds("unknown-function", "unknown-handle"),
	"unknown_handle":             finds("unknown-handle"),
	"missing_extensions":         finds("buffer 1 24 missing_extensions"),
	"many_arguments":             finds("event 1 0 many_arguments"),
	"drivers_own_calls":          {created: map[string]uint64{"context": 1, "queue": 1, "event": 1}},
	"tail_calling_callbacks":     finds(),
	"address_reused_in_callback": {created: map[string]uint64{"context": 1, "buffer": 2}},
}

func TestFeaturesThroughTheLoader(t *testing.T) {
	each(t, features, func(t *testing.T, scenario string, w want) {
		if w.modes == nil {
			w.modes = allModes
		}
		w.check(t, icd(mock(t)), build(t, "features.linked", "features.c", "-O2", "-lOpenCL"), scenario)
	})
}

func TestFeaturesWithNoLoader(t *testing.T) {
	each(t, features, func(t *testing.T, scenario string, w want) {
		w.in(harness.ByRun).check(t, build(t, "features.direct", "features.c", "-O2", looseMock(t)), scenario)
	})
}

func TestImportedBytesAreNotFreedByAFix(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, icd(mock(t)),
		build(t, "features.linked", "features.c", "-O2", "-lOpenCL"), "import_and_pipe")
	got := map[string][2]uint64{}
	for _, leak := range r.Leaks {
		got[leak.Kind] = [2]uint64{leak.ImportedBytes, leak.Frees}
	}
	want := map[string][2]uint64{"buffer": {48, 0}, "pipe": {0, 64}}
	if !maps.Equal(got, want) || !strings.Contains(result.Err, "48 B imported") {
		t.Errorf("imported and freed bytes are %v, want %v\n%s", got, want, result.Err)
	}
}

func TestOwnCallsOfADriverThatIsNoICD(t *testing.T) {
	t.Parallel()
	driver := library(t, "libvendor.so", "mock.c", "-DNOT_AN_ICD", "-O2")
	features["drivers_own_calls"].check(t, build(t, "features.vendor", "features.c", driver), "drivers_own_calls")
}

func TestLinkCallbacksOnPoCL(t *testing.T) {
	t.Parallel()
	finds("build-failed", "program 1 0 link_source").check(t, linked(t, "details.c"), "links")
}
