//go:build integration

package cli

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"cltrace/test/harness"
)

func TestTopInTmux(t *testing.T) {
	d := newDesk(t)
	c := d.start(tracers["run"] + " ./actor serve")
	pid := c.pid("served")

	tmux := func(arguments string) string { return d.expect(0, "tmux -u -f /dev/null -S socket "+arguments).Out }
	await := func(text string) {
		t.Helper()
		var screen string
		if !harness.Eventually(50*time.Millisecond, func() bool {
			screen = tmux("capture-pane -p")
			return strings.Contains(screen, text)
		}) {
			t.Fatalf("%q never showed on\n%s", text, screen)
		}
	}
	tmux(fmt.Sprintf(`new-session -d -x 120 -y 30 'cltrace top --interval 0.1 %d; echo "status $?"; read line'`, pid))
	defer tmux("kill-server")
	await("10.0 KiB")
	c.send("\n")
	await("20.0 KiB")
	for _, size := range []string{"-x 10 -y 3", "-x 200 -y 50"} {
		tmux("resize-window " + size)
	}
	await("actor.c:")
	tmux("send-keys Enter")
	await("return clCreateBuffer(")
	tmux("send-keys Escape")

	d.must(syscall.Kill(pid, syscall.SIGKILL))
	c.finish(137)
	await("The process has ended.")
	await("20.0 KiB")
	tmux("send-keys q")
	await("status 0")
}
