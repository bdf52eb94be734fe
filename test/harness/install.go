package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// installed returns a folder below the build folder, which is filled once for a list of packages.
func installed(t *testing.T, name string, packages []string, fill func(folder string)) string {
	t.Helper()
	folder := filepath.Join(filepath.Dir(filepath.Dir(CLI())), name)
	receipt, list := filepath.Join(folder, "installed"), strings.Join(packages, " ")
	if has, _ := os.ReadFile(receipt); string(has) != list {
		Check(t, os.RemoveAll(folder))
		fill(folder)
		Check(t, os.WriteFile(receipt, []byte(list), 0o644))
	}
	return folder
}

// Conda returns the folder of a conda environment.
func Conda(t *testing.T, name string, packages ...string) string {
	t.Helper()
	return installed(t, "conda/"+name, packages, func(folder string) {
		if _, err := exec.LookPath("micromamba"); err != nil {
			t.Fatalf("this test needs micromamba on the PATH, to install %s from conda-forge", packages)
		}
		words := append([]string{"create", "-q", "-y", "-p", folder, "-c", "conda-forge"}, packages...)
		Must(t, exec.CommandContext(t.Context(), "micromamba", words...))
	})
}

// Debian returns a folder with the files of some packages from a Debian suite. They come from the system's own
// mirror, and the system's packages and lists stay as they are.
func Debian(t *testing.T, name, suite string, packages ...string) string {
	t.Helper()
	return installed(t, "debian/"+name, packages, func(folder string) {
		sources := Must(t, Command(t, "apt-get", "indextargets", "--no-release-info",
			"--format", "$(REPO_URI)", "Identifier: Packages", "Component: main")).Out
		mirrors := strings.Fields(sources)
		at := slices.IndexFunc(mirrors, func(uri string) bool { return strings.HasSuffix(uri, "/debian/") })
		if at < 0 {
			t.Fatalf("this test needs a mirror of Debian among apt's sources, which are %q", mirrors)
		}
		work := t.TempDir()
		Check(t, os.WriteFile(work+"/sources.list",
			fmt.Appendf(nil, "deb %s %s main\n", mirrors[at], suite), 0o644))
		for _, words := range [][]string{{"update"}, append([]string{"download"}, packages...)} {
			apt := Command(t, append([]string{
				"apt-get", "-q", "-o", "Dir::Etc::SourceList=" + work + "/sources.list", "-o", "Dir::Etc::SourceParts=-",
				"-o", "Dir::State::Lists=" + work + "/lists", "-o", "Dir::Cache=" + work, "-o", "Dir::State::Status=/dev/null",
			}, words...)...)
			apt.Dir = work
			Check(t, os.MkdirAll(work+"/lists/partial", 0o755))
			Must(t, apt)
		}
		Check(t, os.MkdirAll(folder, 0o755))
		archives, err := filepath.Glob(work + "/*.deb")
		if len(archives) != len(packages) {
			t.Fatalf("for %s, apt-get downloaded %q (%v)", packages, archives, err)
		}
		for _, archive := range archives {
			Must(t, Command(t, "dpkg-deb", "-x", archive, folder))
		}
	})
}
