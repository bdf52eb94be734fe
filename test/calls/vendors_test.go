package calls_test

import (
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

func TestVendors(t *testing.T) {
	each(t, map[string]want{
		"vendor_creators": finds(
			"image 1 64 vendor_creators", "image 1 0 vendor_creators", "buffer 1 0 vendor_creators",
			"buffer 1 0 vendor_creators",
			"program 1 0 vendor_creators", "queue 1 0 vendor_creators", "pipe 1 32 vendor_creators",
			"recording 1 0 vendor_creators"),
		"vendor_commands":                finds(slices.Repeat([]string{"event 1 0 vendor_commands"}, 9)...),
		"same_sub_devices_released":      finds(),
		"same_sub_devices_leaked":        finds("device 2 0 partition_twice"),
		"dead_argument_fails_the_launch": finds("use-after-release buffer launch_after_release"),
		"argument_cleared_with_no_bytes": finds(),
		"quiet_creators":                 finds("unknown-handle"),
		"error_after_a_quiet_creator": {
			findings: []string{"over-release buffer error_after_a_quiet_creator"}, status: 134,
			modes: []harness.Mode{harness.ByRun},
		},
	}, func(t *testing.T, scenario string, w want) {
		w.check(t, icd(mock(t)), linked(t, "vendors.c"), scenario)
	})
}

func TestAnUnknownCommandHidesNoLaterError(t *testing.T) {
	t.Parallel()
	const scenario = "error_beside_an_unknown_command"
	misuse, program := "use-after-release event "+scenario, linked(t, "features.c")
	finds(misuse).check(t, icd(mock(t)), program, scenario)
	finds(misuse, "unknown-function").check(t, icd(mock(t)), program, scenario, "and call it")
}

func TestALinkedUnknownCreatorCausesNoError(t *testing.T) {
	t.Parallel()
	finds("unknown-function", "unknown-handle").check(t, build(t, "linked_unknown", "linked_unknown.c", mock(t)))
}

func TestAMappingHoldsItsBufferOnlyWhereThatIsKnown(t *testing.T) {
	each(t, map[string]uint64{"mock": 0, "PoCL": 4096}, func(t *testing.T, driver string, frees uint64) {
		words := []string{linked(t, "vendors.c"), "mapping_holds_nothing"}
		if driver == "mock" {
			words = append([]string{icd(mock(t))}, words...)
		}
		result, r := harness.Trace(t, harness.ByRun, words...)
		finds("mapping 1 0 mapping_holds_nothing").judge(t, result, r)
		if r.Leaks[0].Frees != frees || strings.Contains(result.Err, "alive") != (frees > 0) {
			t.Errorf("the fix frees %d bytes, want %d\n%s", r.Leaks[0].Frees, frees, result.Err)
		}
	})
}

func TestReleaseAfterTheLoaderHasShutDownCameTooLate(t *testing.T) {
	t.Parallel()
	program := build(t, "late", "late.c", newerLoader(t))
	for _, mode := range harness.Modes {
		result, r := harness.Trace(t, mode, "MOCK_DRIVER="+mock(t), program)
		finds("buffer 1 8 new_buffer", "context 1 0 new_context").judge(t, result, r)
		buffer, context := r.Leaks[0], r.Leaks[1]
		if buffer.LateRelease == nil || innermost(buffer.LateRelease.Stack) != "clean_up" ||
			context.LateRelease != nil ||
			!strings.Contains(result.Err, "released too late") || strings.Contains(buffer.Fix, "clReleaseMemObject") {
			t.Errorf("%s: %s", mode, result.Err)
		}
		harness.Has(t, buffer.Fix, "before main returns")
		harness.Must(t, harness.Command(t, mode.Words("MOCK_DRIVER="+mock(t), program, "in time")...))
	}
}
