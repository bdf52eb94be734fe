package calls_test

import "testing"

func TestErrorCallbackHearsOnlyOfTheProgramsCalls(t *testing.T) {
	t.Parallel()
	finds().in(allModes...).check(t, icd(mock(t)), linked(t, "own_calls.c"), "kernel_and_large_buffer", "and ask")
}

func TestOldDriverIsAskedNothingNewer(t *testing.T) {
	t.Parallel()
	finds().check(t, icd(mock(t)), "MOCK_OLD=1", linked(t, "own_calls.c"), "kernel_and_large_buffer")
}
