//go:build integration

package compatibility_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// installed returns a folder below the build folder, which is filled once for a list of packages.
func installed(t *testing.T, name string, packages []string, fill func(folder string)) string {
	t.Helper()
	folder := filepath.Join(filepath.Dir(filepath.Dir(harness.CLI())), name)
	receipt, list := filepath.Join(folder, "installed"), strings.Join(packages, " ")
	if has, _ := os.ReadFile(receipt); string(has) != list {
		harness.Check(t, os.RemoveAll(folder))
		fill(folder)
		harness.Check(t, os.WriteFile(receipt, []byte(list), 0o644))
	}
	return folder
}

// environment returns the folder of a conda environment.
func environment(t *testing.T, name string, packages ...string) string {
	t.Helper()
	return installed(t, "conda/"+name, packages, func(folder string) {
		if _, err := exec.LookPath("micromamba"); err != nil {
			t.Fatalf("this test needs micromamba on the PATH, to install %s from conda-forge", packages)
		}
		words := append([]string{"create", "-q", "-y", "-p", folder, "-c", "conda-forge"}, packages...)
		harness.Must(t, exec.CommandContext(t.Context(), "micromamba", words...))
	})
}

// debian returns a folder with the files of some packages from a Debian suite. They come from the system's own
// mirror, and the system's packages and lists stay as they are.
func debian(t *testing.T, name, suite string, packages ...string) string {
	t.Helper()
	return installed(t, "debian/"+name, packages, func(folder string) {
		sources := harness.Must(t, harness.Command(t, "apt-get", "indextargets", "--no-release-info",
			"--format", "$(REPO_URI)", "Identifier: Packages", "Component: main")).Out
		mirrors := strings.Fields(sources)
		at := slices.IndexFunc(mirrors, func(uri string) bool { return strings.HasSuffix(uri, "/debian/") })
		if at < 0 {
			t.Fatalf("this test needs a mirror of Debian among apt's sources, which are %q", mirrors)
		}
		work := t.TempDir()
		harness.Check(t, os.WriteFile(work+"/sources.list",
			fmt.Appendf(nil, "deb %s %s main\n", mirrors[at], suite), 0o644))
		for _, words := range [][]string{{"update"}, append([]string{"download"}, packages...)} {
			apt := harness.Command(t, append([]string{
				"apt-get", "-q", "-o", "Dir::Etc::SourceList=" + work + "/sources.list", "-o", "Dir::Etc::SourceParts=-",
				"-o", "Dir::State::Lists=" + work + "/lists", "-o", "Dir::Cache=" + work, "-o", "Dir::State::Status=/dev/null",
			}, words...)...)
			apt.Dir = work
			harness.Check(t, os.MkdirAll(work+"/lists/partial", 0o755))
			harness.Must(t, apt)
		}
		harness.Check(t, os.MkdirAll(folder, 0o755))
		for _, name := range packages {
			harness.Must(t, harness.Command(t, "dpkg-deb", "-x", only(t, work+"/"+name+"_*.deb"), folder))
		}
	})
}
