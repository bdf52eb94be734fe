//go:build integration

package cli

import (
	"path/filepath"
	"testing"
)

func TestMuslProgramRunsUntracedWithNoVerdict(t *testing.T) {
	d := newDesk(t)
	source, err := filepath.Abs("testdata/nothing.c")
	d.must(err)
	d.has(d.expect(24, `musl-gcc -o app "$1" && cltrace run ./app`, source).Err, "built for musl")
}

func TestMuslChildStartsAsItWouldUntraced(t *testing.T) {
	d := newDesk(t)
	source, err := filepath.Abs("testdata/nothing.c")
	d.must(err)
	d.expect(0, `musl-gcc -o app "$1" && printf '#!./app\n' >script && chmod +x script`, source)
	for _, gate := range []string{byRun, byPreload} {
		for _, start := range []string{"./app; env -i ./app; PATH=.:$PATH env app; ./script", "setpriv --no-new-privs ./app"} {
			d.lacks(d.expect(0, gate+"sh -ec './actor clean; "+start+"'").Err, "Error")
		}
	}
}
