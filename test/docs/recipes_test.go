//go:build integration

package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"cltrace/test/harness"
	"cltrace/test/schemas"
)

// recipe returns the blocks under a heading of docs/gate.md. TestCommands runs those that need only ./app.
func recipe(t *testing.T, heading string, count int) (texts []string) {
	t.Helper()
	for _, b := range readPage(t, filepath.Join(harness.Root(), "docs", "gate.md")).blocks {
		if b.heading == heading {
			texts = append(texts, b.text)
		}
	}
	if len(texts) != count {
		t.Fatalf("%s has %d blocks, want %d", heading, len(texts), count)
	}
	return texts
}

func matches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no match for %q in:\n%s", pattern, text)
		}
	}
}

// adopt tries a job on a checkout with a baseline: it passes, and after a new leak it fails.
func adopt(t *testing.T, job func(s *shell, status int)) *shell {
	s := newShell(t)
	s.run(`mkdir .git third_party; ln -s "$CLTEST_ROOT" third_party/cltrace; cp "$CLTEST_ROOT/examples/leaky.c" app.c
		printf 'LDLIBS = -lOpenCL\napp:\n' >Makefile; make CFLAGS=-g`, 0)
	s.run(recipe(t, "Start from today's leaks", 1)[0]+"rm app", 0)
	// The job has to bring its own cltrace.
	s.variables[0] = strings.Replace(s.variables[0], filepath.Dir(harness.CLI())+":", "", 1)
	job(s, 0)
	s.run(`rm app; sed -i '/clReleaseCommandQueue/d' app.c`, 0)
	job(s, 23)
	return s
}

func TestGitHubActions(t *testing.T) {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Run  string
				With map[string]string
			}
		}
	}
	harness.Check(t, yaml.Unmarshal([]byte(recipe(t, "GitHub Actions", 1)[0]), &workflow))
	steps, temporary := workflow.Jobs["leaks"].Steps, t.TempDir()
	s := adopt(t, func(s *shell, status int) {
		script := fmt.Sprintf("export RUNNER_TEMP=%q GITHUB_PATH=%q; : >\"$GITHUB_PATH\"\n",
			temporary, filepath.Join(temporary, "path"))
		for _, step := range steps {
			if step.Run != "" {
				script += "(\n" + step.Run + "\n)\n" + `PATH=$(tr '\n' : <"$GITHUB_PATH")$PATH` + "\n"
			}
		}
		s.run(script, status)
	})
	uploaded := harness.Read(t, s.path(steps[len(steps)-1].With["sarif_file"]))
	harness.Check(t, schemas.CheckSARIF([]byte(uploaded)))
	matches(t, uploaded, `"text": ?"new leak: 1 queue`, `"uri": ?"app.c"`)
}

func TestGitLabCI(t *testing.T) {
	var jobs map[string]struct {
		Script    []string
		Artifacts struct {
			Paths   []string
			Reports struct{ JUnit string }
		}
	}
	harness.Check(t, yaml.Unmarshal([]byte(recipe(t, "GitLab CI", 1)[0]), &jobs))
	job := jobs["opencl-leaks"]
	s := adopt(t, func(s *shell, status int) { s.run("CI_PROJECT_DIR=$PWD\n"+strings.Join(job.Script, "\n"), status) })
	matches(t, harness.Read(t, s.path(job.Artifacts.Reports.JUnit)), `failures="1"`, `message="new leak: 1 queue`)
	matches(t, harness.Read(t, s.path(job.Artifacts.Paths[0])), `The gate failed: 1 new leak\.`)
}

func TestCTest(t *testing.T) {
	s, blocks := newShell(t), recipe(t, "CTest", 2)
	harness.Check(t, os.CopyFS(s.folder, os.DirFS("testdata/cmake")))
	if !strings.Contains(s.run("cmake --help-variable-list", 0), "CMAKE_TEST_LAUNCHER") {
		blocks[0] = strings.ReplaceAll(blocks[0], "CMAKE_TEST_LAUNCHER", "CMAKE_CROSSCOMPILING_EMULATOR")
	}
	const testsFailed = 8
	matches(t, s.run(blocks[0], testsFailed), `2 tests failed out of 5`, `leak-1 \(Failed\)`,
		`leak-2 \(Failed\)`, `check\.c:8`)
	matches(t, s.run(blocks[1], 23), `1 leak in 4 processes: 2 contexts`)
	matches(t, harness.Read(t, s.path("leaks.sarif")), `"uri": ?"check.c"`, `1 in leak-1, 1 in leak-2`)
}

func TestPytest(t *testing.T) {
	s, blocks := newShell(t), recipe(t, "pytest", 1)
	harness.Check(t, os.CopyFS(s.folder, os.DirFS("testdata/pytest")))
	// The distribution's Python is the one with its PyOpenCL.
	command := "PATH=/usr/bin:$PATH; " + strings.TrimSpace(blocks[0])
	matches(t, s.run(command+" -k clean", 0), `1 passed`, `gate passed`)
	matches(t, s.run(command, 23), `2 passed`, `test_buffers\.py:22: .*1 buffer`)
	matches(t, harness.Read(t, s.path("leaks.xml")),
		`name="leak: buffer in test_leaky`, `name="test_buffers.py::test_leaky"`)
}
