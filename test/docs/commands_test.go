//go:build integration

package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// dryRuns checks the commands that work on the source tree, and does not run them.
const dryRuns = `
make() { command make -n -C "$CLTEST_ROOT" "$@" >/dev/null; }
go() { if [ "$1" = test ]; then shift; command go test -C "$CLTEST_ROOT" -n "$@" 2>/dev/null; else command go "$@"; fi; }
sudo() { "$@"; }
`

var statusComment = regexp.MustCompile(`\s+# status (\d+).*`)

// TestCommands runs each page's sh blocks in order, in one folder. Every command must
// exit with 0, or with the status in a "# status N" comment after it.
func TestCommands(t *testing.T) {
	harness.Pprof(t) // so that `go tool pprof` finds it built
	eachPage(t, func(t *testing.T, p page) {
		s := newShell(t)
		example := filepath.Join(harness.Root(), "examples")
		harness.CompileTo(t, s.path("app"), filepath.Join(example, "leaky.c"), "-lOpenCL")
		harness.Check(t, os.CopyFS(s.path("examples"), os.DirFS(example)))
		harness.Check(t, os.Symlink(filepath.Dir(filepath.Dir(harness.CLI())), s.path("build")))
		for _, b := range p.blocks {
			if b.language == "sh" {
				s.run(dryRuns+statusComment.ReplaceAllString(b.text,
					` && status=0 || status=$$?; [ $$status = $1 ] || { echo "status $$status, not $1"; exit 1; }`), 0)
			}
		}
	})
}

// shell is a scratch folder, with cltrace on the PATH and libcltrace.so loadable by name.
type shell struct {
	t         *testing.T
	folder    string
	variables []string
}

func newShell(t *testing.T) *shell {
	standIns, err := filepath.Abs("testdata/bin")
	harness.Check(t, err)
	return &shell{t, t.TempDir(), []string{
		"PATH=" + standIns + ":" + filepath.Dir(harness.CLI()) + ":" + os.Getenv("PATH"),
		"LD_LIBRARY_PATH=" + filepath.Dir(harness.Library()), "TMPDIR=" + t.TempDir(), "CLTEST_ROOT=" + harness.Root(),
	}}
}

func (s *shell) path(name string) string { return filepath.Join(s.folder, name) }

// run returns all that a script printed.
func (s *shell) run(script string, status int) string {
	s.t.Helper()
	cmd := harness.Command(s.t, "bash", "-e", "-c", script)
	cmd.Dir, cmd.Env = s.folder, append(cmd.Env, s.variables...)
	result := harness.Wait(s.t, cmd)
	if result.Status != status {
		s.t.Fatalf("status %d, want %d, from\n%s\n%s%s",
			result.Status, status, strings.TrimPrefix(script, dryRuns), result.Out, result.Err)
	}
	return result.Out + result.Err
}
