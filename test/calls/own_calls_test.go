package calls_test

import (
	"testing"

	"cltrace/test/harness"
)

func TestErrorCallbackHearsOnlyOfTheProgramsCalls(t *testing.T) {
	t.Parallel()
	finds().in(allModes...).check(t, icd(mock(t)), linked(t, "own_calls.c"), "kernel_and_large_buffer", "and ask")
}

func TestOldDriverIsAskedNothingNewer(t *testing.T) {
	t.Parallel()
	finds().check(t, icd(mock(t)), "MOCK_OLD=1", linked(t, "own_calls.c"), "kernel_and_large_buffer")
}

func TestAFaultInOurOwnCallIsCalledOurs(t *testing.T) {
	t.Parallel()
	words := []string{icd(mock(t)), "MOCK_FAULTY=1", linked(t, "own_calls.c"), "kernel_and_large_buffer"}
	harness.Must(t, harness.Command(t, words...))
	result, r := harness.Trace(t, harness.ByRun, words...)
	harness.Has(t, result.Err, "died of SIGABRT in cltrace's own clGetKernelArgInfo", "the program did not make this call")
	if calls := r.Processes[0].InCall; len(calls) != 1 || !calls[0].ByCltrace {
		t.Errorf("the calls are %+v", calls)
	}
}
