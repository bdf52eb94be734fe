//go:build integration

package hoards_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// recipe returns the first block of code under a heading of the manual's page on languages.
func recipe(t *testing.T, heading string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "languages.md"))
	harness.Check(t, err)
	found := regexp.MustCompile("(?s)### " + heading + "\n.*?```[a-z]*\n(.*?)```").FindSubmatch(page)
	if found == nil {
		t.Fatalf("the manual has no recipe for %s", heading)
	}
	return string(found[1])
}

// inFolder runs a script as a reader would, with cltrace and Debian's Python on the PATH.
func inFolder(t *testing.T, folder, script string) *exec.Cmd {
	t.Helper()
	cmd := harness.Command(t, "PATH="+filepath.Dir(harness.CLI())+":/usr/bin:/bin", "HOME="+folder, "sh", "-ec", script)
	cmd.Dir = folder
	return cmd
}

func project(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	harness.Check(t, os.CopyFS(folder, os.DirFS("testdata")))
	return folder
}

func TestRecipesForASuite(t *testing.T) {
	t.Parallel()
	folder := project(t)
	commands := strings.ReplaceAll(recipe(t, "A pytest suite"), "$ ", "")
	harness.Must(t, inFolder(t, folder, commands))

	settings := "[tox]\nskipsdist = true\n" + recipe(t, "tox") + "sitepackages = true\nsetenv = FAULT = {env:FAULT}\n"
	harness.Check(t, os.WriteFile(filepath.Join(folder, "tox.ini"), []byte(settings), 0o600))
	result := harness.Wait(t, inFolder(t, folder, "FAULT=1 tox"))
	if result.Status == 0 {
		t.Error("tox passed a hoard")
	}
	harness.Has(t, result.Out+result.Err, "held by test_suite.LOADED (list of 140)")
}

func TestRecipeForANotebook(t *testing.T) {
	t.Parallel()
	cmd := inFolder(t, project(t), `exec cltrace run -- python3 kernel.py "$CELL"`)
	cmd.Env = append(cmd.Env, "CELL="+recipe(t, "A notebook"))
	result := harness.Wait(t, cmd)
	harness.Has(t, result.Out, "Out (dict of 5)", "In[6]:2")
}
