// Package patch tests --patch with real programs. The prover's rules have their examples beside it.
package patch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cltrace/test/harness"
)

// project is a folder with one source, in which commands run.
type project struct {
	t              *testing.T
	folder, source string
}

func newProject(t *testing.T, source, text string) project {
	p := project{t, t.TempDir(), source}
	p.write(source, text)
	return p
}

func (p project) path(name string) string { return filepath.Join(p.folder, name) }

func (p project) write(name, text string) {
	harness.Check(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	harness.Check(p.t, os.WriteFile(p.path(name), []byte(text), 0o666))
}

// build compiles the source into ./app, with every warning that an edit could cause as an error.
func (p project) build(flags ...string) {
	p.t.Helper()
	harness.CompileTo(p.t, p.path("app"), p.path(p.source), slices.Concat([]string{
		"-O0", "-Wno-unused", "-Wno-unused-parameter", "-I" + filepath.Join(harness.Root(), "test/patch/testdata"),
	}, flags, []string{"-lOpenCL"})...)
}

func (p project) run(status int, words ...string) harness.Result {
	p.t.Helper()
	cmd := harness.Command(p.t, words...)
	cmd.Dir = p.folder
	result := harness.Wait(p.t, cmd)
	if result.Status != status {
		p.t.Fatalf("%s: status %d instead of %d\n%s%s", words, result.Status, status, result.Out, result.Err)
	}
	return result
}

func (p project) cltrace(status int, words ...string) harness.Result {
	p.t.Helper()
	return p.run(status, append([]string{harness.CLI()}, words...)...)
}
