package baseline

import (
	"slices"
	"testing"

	"cltrace/report"
)

func TestStepsLeaveOutWhatVaries(t *testing.T) {
	stack := report.Stack{
		{Module: "/usr/lib/python3/_ctypes.so"},
		{Function: "call", File: "/src/cl.py", Language: "python", Source: "return  function(*arguments)"},
		{Function: "Suite.lambda$main$3", Language: "java"},
		{Function: "run", Owner: report.Runner},
		{Function: "main", File: "/src/main.c"},
	}
	want := []step{{"cl.py:call", "return function(*arguments)"}, {"Suite.lambda$main", ""}}
	for _, owner := range []report.Owner{0, report.Trampoline} {
		stack[0].Owner, stack[1].Owner = owner, owner
		if got := stepsOf(stack); !slices.Equal(got, want) {
			t.Errorf("with owner %d: got %q", owner, got)
		}
	}
}
