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
