package cli

import (
	"bufio"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

// onTerminal starts a line in the foreground of a new terminal.
func (d desk) onTerminal(line string) *talk {
	cmd := d.command(line)
	terminal, err := pty.StartWithAttrs(cmd, nil, &syscall.SysProcAttr{Setsid: true, Setctty: true})
	d.must(err)
	d.Cleanup(func() { terminal.Close() })
	return &talk{desk: d, cmd: cmd, in: terminal, out: bufio.NewReader(terminal)}
}

func TestCtrlCReachesTheProgramOnce(t *testing.T) {
	d := newDesk(t)
	c := d.onTerminal("exec env --default-signal cltrace run ./actor leak catch 2")
	c.pid("ready")
	c.send("\x03")
	c.pid("caught")
	c.send("\n")
	d.has(c.finish(23), "times 1", "1 buffer")
}

func TestReportFollowsCtrlC(t *testing.T) {
	d := newDesk(t)
	c := d.onTerminal("exec env --default-signal cltrace run ./actor leak wait")
	c.pid("ready")
	c.send("\x03")
	d.has(c.finish(130), "1 buffer", "was killed by SIGINT")
}

func TestProgramHasTheTerminal(t *testing.T) {
	d := newDesk(t)
	c := d.onTerminal(`cltrace run --allow-no-opencl sh -c 'test -t 0 && test -t 1 && test -t 2 && read x </dev/tty && echo "got $x"'`)
	c.send("keys\n")
	d.has(c.finish(0), "got keys")
}

func TestColor(t *testing.T) {
	for line, want := range map[string]bool{
		"cltrace run ./actor leak":                                         true,
		"LD_PRELOAD=$LIBRARY ./actor leak":                                 true,
		"NO_COLOR=1 cltrace run ./actor leak":                              false,
		"NO_COLOR=1 LD_PRELOAD=$LIBRARY ./actor leak":                      false,
		"TERM=dumb cltrace run ./actor leak":                               false,
		"cltrace run --color never ./actor leak":                           false,
		"cltrace run ./actor leak 2>&1 | cat":                              false,
		"cltrace run --text out ./actor leak; cat out":                     false,
		"NO_COLOR=1 cltrace run --color always ./actor leak 2>&1 | cat":    true,
		"cltrace run --trace-dir t ./actor leak 2>out; cltrace report t":   true,
		"cltrace run --trace-dir t ./actor leak 2>o; cltrace report t|cat": false,
	} {
		t.Run(line, func(t *testing.T) {
			d := newDesk(t)
			text := d.onTerminal(line + "; true").finish(0)
			d.has(text, "1 buffer")
			if strings.Contains(text, "\x1b[0m") != want {
				t.Errorf("colour should be %v in %q", want, text)
			}
		})
	}
}

func TestHostileNamesCannotSteerTheTerminal(t *testing.T) {
	d := newDesk(t)
	const name = "\x1b]0;x\a\r\ncltrace: clean\u202e\xff%s"
	result := d.expect(23, `ln -s actor "$1"; cltrace run --json r.json "./$1" name "$1"`, name)
	d.has(result.Err, `named "\x1b]0;x\x07\x0d\x0acltrace: clean\u202e\xff%s"`)
	d.lacks(result.Err, "\x1b", "\a", "\r", "\ncltrace: clean", "\u202e", "\xff")
	if got := d.report("r.json").Leaks[0].Objects[0].Name; got != strings.ToValidUTF8(name, "\ufffd") {
		t.Errorf("the JSON has the name %q", got)
	}
}
