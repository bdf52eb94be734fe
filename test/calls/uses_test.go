package calls_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// usesProgram keeps each function's own frame.
func usesProgram(t *testing.T) string { return build(t, "uses", "uses.c", "-O0", "-lOpenCL") }

func TestUsesAfterReleaseOnPoCL(t *testing.T) {
	each(t, map[string]want{
		"copy_to_stale_buffer":               finds("use-after-release buffer copy_to_stale_buffer").in(allModes...),
		"stale_wait_list":                    finds("use-after-release event stale_wait_list"),
		"stale_argument":                     finds("use-after-release buffer launch").in(allModes...),
		"stale_argument -DOPTION":            finds("use-after-release buffer launch"),
		"set_stale_argument":                 finds("use-after-release buffer set_buffer"),
		"set_stale_argument_of_unknown_type": finds("use-after-release buffer set_stale_argument_of_unknown_type"),
		"argument_whose_address_is_reused":   finds("use-after-release buffer refused_launch"),
		"dead_sampler":                       finds("use-after-release sampler refused_launch"),
		"clone_with_stale_argument":          finds("use-after-release buffer clone_with_stale_argument"),
		"pointer_into_freed_block":           finds("use-after-release svm refused_launch"),
		"copy_from_freed_block":              finds("use-after-release svm copy_from_freed_block"),
		"callback_is_no_excuse_outside_it":   finds("use-after-release event callback_is_no_excuse_outside_it"),
		"run_recorded_stale_argument":        finds("use-after-release buffer run_recorded_stale_argument"),
		"record_stale_buffer":                finds("use-after-release buffer record_stale_buffer"),
	}, func(t *testing.T, words string, w want) {
		w.check(t, append([]string{usesProgram(t)}, strings.Fields(words)...)...)
	})
}

func properProgram(t *testing.T) string { return build(t, "proper_uses", "proper_uses.c", "-lOpenCL") }

func TestProperUsesOnPoCL(t *testing.T) {
	each(t, map[string]want{
		"host_memory_where_a_block_was":        finds(),
		"number_that_equals_a_handle":          finds(),
		"number_that_equals_a_handle -DOPTION": finds(),
		"block_address_as_a_number -DOPTION":   finds(),
		"block_whose_free_is_waiting":          finds(),
		"argument_replaced_or_held":            finds(),
		"clone_with_its_own_argument":          finds(),
		"callback_uses_its_event":              finds().in(allModes...),
		"callback_retains_its_event":           finds(),
		"queue_released_during_a_callback":     finds(),
		"threads_that_share_addresses":         finds(),
	}, func(t *testing.T, words string, w want) {
		w.check(t, append([]string{properProgram(t)}, strings.Fields(words)...)...)
	})
}

func TestUseAfterReleaseIsExplainedInEveryFormat(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	words, files := []string{harness.CLI(), "run"}, map[string]string{}
	for _, format := range []string{"json", "sarif", "junit", "html"} {
		files[format] = filepath.Join(folder, format)
		words = append(words, "--"+format, files[format])
	}
	result := harness.Run(t, append(words, "--", usesProgram(t), "stale_argument")...)
	for _, want := range []string{
		`a buffer is used after its last release, as argument 0 (tags) of kernel "tag"`,
		"was set to it by clSetKernelArg",
		"after the last release, by clReleaseMemObject", "created by clCreateBuffer", "or set the argument again",
	} {
		if !strings.Contains(strings.Join(strings.Fields(result.Err), " "), want) {
			t.Errorf("the text lacks %q:\n%s", want, result.Err)
		}
	}
	for _, format := range []string{"sarif", "junit", "html"} {
		text, err := os.ReadFile(files[format])
		for _, want := range []string{"use-after-release", "was set to it by clSetKernelArg", "make_stale"} {
			if err != nil || !strings.Contains(string(text), want) {
				t.Errorf("the %s report lacks %q (%v)", format, want, err)
			}
		}
	}
	e := harness.ReadReport(t, files["json"]).Errors[0]
	if a := e.Argument; *a.Index != 0 || a.Name != "tags" || innermost(a.Set.Stack) != "set_buffer" ||
		innermost(e.LastRelease.Stack) != "make_stale" || innermost(e.Created.Stack) != "new_buffer" {
		text, _ := json.Marshal(e)
		t.Errorf("the error is %s", text)
	}

	rules := filepath.Join(folder, "rules")
	if err := os.WriteFile(rules, []byte("use-after-release:stale_argument\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for scenario, status := range map[string]int{"stale_argument": 0, "stale_wait_list": 23} {
		for flag, file := range map[string]string{"--suppressions": rules, "--baseline": files["json"]} {
			got := harness.Run(t, harness.CLI(), "run", flag, file, "--", usesProgram(t), scenario)
			if got.Status != status {
				t.Errorf("%s with %s: status %d, want %d\n%s", scenario, flag, got.Status, status, got.Err)
			}
		}
	}
}

func TestLastUseIsThatOfMostObjects(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, usesProgram(t), "last_uses")
	finds("buffer 5 40 new_buffer", "event 1 0 last_uses").judge(t, result, r)
	buffers, event := r.Leaks[0].LastUse, r.Leaks[1].LastUse
	if buffers == nil || buffers.Call != "clEnqueueNDRangeKernel" || innermost(buffers.Stack) != "launch" ||
		event != nil {
		t.Errorf("the buffers were last used by %+v, and the event by %+v", buffers, event)
	}
}

func TestLastUseFindsTheHoarderBehindAPool(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, usesProgram(t), "hoarder_behind_a_pool")
	if len(r.Leaks) > 0 || len(r.Growth) != 1 || r.Growth[0].LastUse == nil ||
		innermost(r.Growth[0].LastUse.Stack) != "hoard" {
		t.Error(result.Err)
	}
}

// The mock driver aborts on a dead object, so a death by SIGTRAP shows that it did not see the call.
func TestStopOnError(t *testing.T) {
	const trapped = 128 + int(syscall.SIGTRAP)
	each(t, map[string]string{
		"crashing_use":     report.UseAfterRelease,
		"crashing_release": report.OverRelease,
		"crashing_retain":  "clRetainContext shows an error",
	}, func(t *testing.T, scenario, text string) {
		for _, mode := range harness.Modes {
			result := harness.Run(t,
				mode.Words("CLTRACE_STOP_ON_ERROR=1", icd(mock(t)), linked(t, "features.c"), scenario)...)
			before, _, stopped := strings.Cut(result.Err, "raises SIGTRAP")
			if result.Status != trapped || !stopped || !strings.Contains(before, text) ||
				strings.Contains(result.Err, "mock:") {
				t.Errorf("%s: status %d\n%s", mode, result.Status, result.Err)
			}
		}
	})
}

// PoCL's compiler has a handler for SIGTRAP.
func TestStopOnErrorAfterABuild(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun, "CLTRACE_STOP_ON_ERROR=1", usesProgram(t), "stale_argument")
	if r.Processes[0].Signal != "SIGTRAP" || len(r.Errors) != 1 {
		t.Error(result.Err)
	}
}

func TestStopOnErrorLeavesARightProgramAlone(t *testing.T) {
	each(t, map[string]want{"callback_uses_its_event": finds(), "argument_replaced_or_held": finds()},
		func(t *testing.T, scenario string, w want) {
			w.check(t, "CLTRACE_STOP_ON_ERROR=1", properProgram(t), scenario)
		})
}
