package harmless_test

import (
	"slices"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// The errors of the scenario "faults", by their calls.
var faultsInCxx = []string{"delete", "delete", "free", "munmap", "realloc", "clEnqueueWriteBuffer"}

// names expects errors in these calls. A delete that calls free passes for one.
func names(calls ...string) func(*testing.T, *report.Report) {
	return func(t *testing.T, r *report.Report) {
		t.Helper()
		var found []string
		for _, e := range r.Errors {
			found = append(found, e.Call)
			if e.Type == report.FreedWhilePending && e.Stack[0].Function != "faults" {
				t.Errorf("the stack of the %s is %q", e.Call, functionsOf(e.Stack))
			}
		}
		same := func(got, want string) bool { return got == want || got == "free" && want == "delete" }
		if slices.Sort(found); !slices.EqualFunc(found, slices.Sorted(slices.Values(calls)), same) {
			t.Errorf("errors in %q, want %q", found, calls)
		}
	}
}

func saysFreesAreUnseen(r *report.Report) bool {
	return slices.ContainsFunc(r.Notes, func(n report.Note) bool { return n.Type == report.NoteFreesUnseen })
}

func TestFreesWithEachAllocator(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{
		"glibc":                   nil,
		"jemalloc":                {"-l:libjemalloc.so.2"},
		"tcmalloc":                {"-l:libtcmalloc_minimal.so.4"},
		"tcmalloc, bound at once": {"-l:libtcmalloc_minimal.so.4", "-fno-plt", "-Wl,-z,now,-z,relro"},
		"AddressSanitizer":        {"-fsanitize=address", "--param=asan-use-after-return=0"},
	} {
		t.Run(name, func(t *testing.T) {
			program := withDriver(t, "frees.cpp", flags...)
			inEachMode(t, 23, []string{program, "faults"}, func(t *testing.T, r *report.Report) {
				if names(faultsInCxx...)(t, r); saysFreesAreUnseen(r) {
					t.Error("it says that frees are unseen")
				}
			})
			inEachMode(t, 0, []string{program, "threads"}, isClean)
		})
	}
}

// glibc's checking allocator defines only old versions of its functions, and aborts on a block of the usual one.
func TestFreesWithMallocCheck(t *testing.T) {
	t.Parallel()
	result, r := harness.Trace(t, harness.ByRun,
		"LD_PRELOAD=libc_malloc_debug.so.0", "MALLOC_CHECK_=3", withDriver(t, "frees.cpp"), "faults")
	if names(faultsInCxx...)(t, r); result.Status != 23 {
		t.Errorf("status %d\n%s", result.Status, result.Err)
	}
}

func TestSaysWhenAnAllocatorIsAhead(t *testing.T) {
	t.Parallel()
	file := t.TempDir() + "/report.json"
	result := harness.Run(t, "LD_PRELOAD=libjemalloc.so.2:"+harness.Library(), "CLTRACE_JSON="+file,
		withDriver(t, "frees.c"), "threads")
	harness.Has(t, result.Err, "calls of free are not seen")
	if r := harness.ReadReport(t, file); result.Status != 0 || !saysFreesAreUnseen(r) {
		t.Errorf("status %d\n%s", result.Status, result.Err)
	}
}

func TestAnAllocatorMayReturnPagesUnderItsLock(t *testing.T) {
	t.Parallel()
	inEachMode(t, 0, []string{withDriver(t, "own_allocator.c", "-fno-builtin")}, isClean)
}

func TestFreesBesideSignalsAndForks(t *testing.T) {
	t.Parallel()
	inEachMode(t, 0, []string{withDriver(t, "frees.c"), "storm"}, isClean)
}

func TestAddressSanitizerKeepsItsReports(t *testing.T) {
	t.Parallel()
	program := withDriver(t, "frees.c", "-fsanitize=address")
	for scenario, want := range map[string]string{"twice": "attempting double-free", "lost": "Direct leak of 333 byte"} {
		result := harness.Run(t, harness.ByRun.Words(program, scenario)...)
		harness.Has(t, result.Err, want)
		harness.Lacks(t, result.Err, "libcltrace.so+")
	}
}

func TestAPluginKeepsItsOwnDelete(t *testing.T) {
	t.Parallel()
	plugin := library(t, "own_new.cpp")
	harness.Must(t, harness.Command(t, "LD_PRELOAD="+harness.Library()+":"+plugin, "true"))
}
