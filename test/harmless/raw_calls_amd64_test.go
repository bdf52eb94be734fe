package harmless_test

import "testing"

func TestSystemCallsPassThroughUnchanged(t *testing.T) {
	t.Parallel()
	inEachMode(t, 0, []string{withDriver(t, "raw_calls.c")}, isClean)
}
