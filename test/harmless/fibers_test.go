package harmless_test

import (
	"maps"
	"testing"

	"cltrace/report"
)

func TestCallsOnFibers(t *testing.T) {
	t.Parallel()
	inEachMode(t, 23, []string{withDriver(t, "fibers.c", "-Wno-clobbered")}, func(t *testing.T, r *report.Report) {
		bytesByCaller := map[string]uint64{}
		for _, leak := range r.Leaks {
			bytesByCaller[functionsOf(leak.Stack)[1]] += leak.Bytes
		}
		if want := map[string]uint64{"odd": 50, "even": 100}; !maps.Equal(bytesByCaller, want) {
			t.Errorf("leaked %v, want %v", bytesByCaller, want)
		}
	})
}
