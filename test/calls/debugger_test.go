//go:build integration

package calls_test

import (
	"regexp"
	"testing"

	"cltrace/test/harness"
)

// These are the two ways of docs/errors.md. The driver still has the buffer, so the program goes on to its end.
func TestStopOnErrorInGDB(t *testing.T) {
	each(t, map[string][]string{
		"run": {harness.CLI(), "run", "--stop-on-error", "--", "gdb"},
		"preload": {
			"gdb", "-ex", "set environment LD_PRELOAD " + harness.Library(), "-ex",
			"set environment CLTRACE_STOP_ON_ERROR 1",
		},
	}, func(t *testing.T, _ string, words []string) {
		result := harness.Run(t,
			append(words, "-nx", "-batch", "-ex", "run", "-ex", "frame function clEnqueueNDRangeKernel",
				"-ex", "up", "-ex", "continue", "--args", usesProgram(t), "stale_argument")...)
		if !regexp.MustCompile(`(?s)received signal SIGTRAP.* in launch \(.*exited normally`).MatchString(result.Out) {
			t.Errorf("%s\n%s", result.Out, result.Err)
		}
	})
}
