//go:build integration

package hoards_test

import (
	"testing"

	"cltrace/test/harness"
)

func TestAdviceCanBeFollowed(t *testing.T) {
	for _, c := range []struct{ name, holder, fix string }{
		{"raises_again", "NOT_READY → job → scratch", "many calls of job each keep their own: `del scratch`"},
		{"waiting_tasks", "client() → frame", "many calls of client each keep their own: `del frame`"},
		{"registers", "an unnamed partial", "unregister or remove each"},
		{"finalizes", "weakref.finalize._registry", "no method of that object"},
		{"mocks", "display.method_calls", "reset_mock()"},
		{"several_lists", "tracks['camera0']", "tracks['camera0'] and the other holders"},
		{"closures", "undo (chain of function)", "each link of undo keeps the next"},
		{"on_self", "pytest's session.items (list of 20)", "teardown_method"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			words := []string{noBytecode, python, "testdata/mended.py", c.name}
			if c.name == "on_self" {
				words = append(words[:2], "-m", "pytest", "-o", "cache_dir="+t.TempDir(), "testdata/on_self.py")
			}
			result, _ := harness.Trace(t, harness.ByRun, words...)
			harness.Has(t, result.Err, "held by "+c.holder, c.fix)
			expectHoard(t, harness.ByRun, "", append([]string{"FOLLOW=1"}, words...)...)
		})
	}
}
