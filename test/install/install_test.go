//go:build integration

// Package install_test gets cltrace as users do, and runs the main job outside the checkout
// as a user who is not root. The test of the .deb needs root or sudo.
package install_test

import (
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cltrace/internal/base/version"
	"cltrace/internal/trace/record"
	"cltrace/test/harness"
)

// home is a folder outside the checkout, with the example built as ./app, and a user who is not root.
type home struct {
	*testing.T
	folder string
}

func newHome(t *testing.T) home {
	folder, err := os.MkdirTemp("/tmp", "cltrace-home-") // another user cannot enter t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(folder) })
	h := home{t, folder}
	h.must("chmod", "1777", folder)
	h.must("cp", filepath.Join(harness.Root(), "examples", "leaky.c"), folder)
	harness.CompileTo(t, h.path("app"), h.path("leaky.c"), "-lOpenCL")
	return h
}

func (h home) path(names ...string) string { return filepath.Join(h.folder, filepath.Join(names...)) }

// must runs a step of the set-up, as whoever runs the tests.
func (h home) must(words ...string) string {
	h.Helper()
	// An outer make's BUILD must not steer ours.
	cmd := harness.Command(h, append([]string{"MAKEFLAGS=", "SUDO_USER="}, words...)...)
	result := harness.Must(h, cmd)
	return result.Out + result.Err
}

func (h home) make(source string, arguments ...string) string {
	h.Helper()
	return h.must(append([]string{"make", "-C", source, "BUILD=build"}, arguments...)...)
}

// asUser returns the words that run a command in the home, with little in its environment.
func (h home) asUser(isRoot bool, words ...string) []string {
	words = append([]string{
		"env", "-i", "-C", h.folder, "PATH=/usr/bin:/bin", "HOME=" + h.folder, "TMPDIR=" + h.folder,
		"OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd",
	}, words...)
	if isRoot {
		return append([]string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}, words...)
	}
	return words
}

func (h home) expect(status int, pattern string, words ...string) string {
	h.Helper()
	result := harness.Run(h, h.asUser(os.Geteuid() == 0, words...)...)
	if result.Status != status || !regexp.MustCompile(pattern).MatchString(result.Out+result.Err) {
		h.Fatalf("%q: status %d, want %d and %q\n%s%s", words, result.Status, status, pattern, result.Out, result.Err)
	}
	return result.Out
}

const leakyReport = `(?s)3 leaks in.*top_row +leaky.c:\d+ +cl_mem part = clCreateSubBuffer.*brighten +leaky.c:\d+` +
	`.*leaky.c:\d+: error: leak: 1 kernel`

// mainJob traces the example in both ways, with the LD_PRELOAD that the doctor recommends.
func (h home) mainJob(cli string) {
	h.Helper()
	h.expect(23, leakyReport, cli, "run", "--", "./app")
	advice := h.expect(0, `caught(?s:.*)LD_PRELOAD=`, cli, "doctor")
	preload := regexp.MustCompile(`LD_PRELOAD=\S+`).FindString(advice)
	h.expect(0, leakyReport, preload, "./app")
	h.expect(23, leakyReport, preload, cli, "run", "--", "./app")
}

func filesBelow(folder string) (names []string) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

var installed = []string{
	"bin/cltrace", "include/cltrace.h", "lib/libcltrace.so", "share/bash-completion/completions/cltrace",
	"share/fish/vendor_completions.d/cltrace.fish", "share/man/man1/cltrace.1", "share/zsh/site-functions/_cltrace",
}

// pack returns the package with a suffix, made from the build under test.
func (h home) pack(suffix string) string {
	h.must("mkdir", h.path("build"))
	h.must("cp", "-r", filepath.Dir(harness.CLI()), filepath.Dir(harness.Library()), h.path("build"))
	for line := range strings.Lines(h.must(filepath.Join(harness.Root(), "scripts", "dist"), h.path("build"))) {
		if path := strings.TrimSpace(line); strings.HasSuffix(path, suffix) {
			h.must("rm", "-r", h.path("build", "bin"), h.path("build", "lib"))
			return path
		}
	}
	h.Fatalf("no %s was made", suffix)
	return ""
}

func TestTarball(t *testing.T) {
	h := newHome(t)
	prefix := h.path("my tools: $1")
	h.expect(0, "", "mkdir", prefix, "links")
	h.expect(0, "", "tar", "-xf", h.pack(".tar.gz"), "-C", prefix, "--strip-components=1")
	for _, name := range installed {
		h.expect(0, "", "test", "-s", filepath.Join(prefix, name))
	}
	h.expect(0, "", "ln", "-s", "../my tools: $1/bin/cltrace", "links/first")
	h.expect(0, "", "ln", "-s", "first", "links/cltrace")
	h.mainJob("links/cltrace")

	h.expect(0, "", "mv", prefix, "moved")
	h.expect(23, leakyReport, "PATH="+h.path("moved", "bin")+":/usr/bin", "cltrace", "run", "--", "./app")
	h.expect(0, `(?s)^CLTRACE\(1\).*--trace-dir.*EXIT STATUS`, "man", "--warnings", "-l",
		"moved/share/man/man1/cltrace.1")
	h.expect(0, "__start_cltrace", "bash", "-c",
		". moved/share/bash-completion/completions/cltrace && complete -p cltrace")
	h.expect(0, "", "cc", "-fsyntax-only", "-x", "c", "moved/include/cltrace.h")

	other := h.path("format")
	h.must("sh", "-c", fmt.Sprintf(`printf '\%03o\0\0\0\0\0\0\0' > "$0"`, record.Version+1), other)
	h.must("objcopy", "--update-section", ".cltrace.format="+other, h.path("moved", "lib", "libcltrace.so"))
	h.expect(125, fmt.Sprintf(`^cltrace: .* writes trace format %d, .*install both from one release\n$`,
		record.Version+1), "moved/bin/cltrace", "run", "--", "./app")
}

func TestDeb(t *testing.T) {
	h := newHome(t)
	script, err := filepath.Abs("testdata/with-deb.sh")
	if err != nil {
		t.Fatal(err)
	}
	words := slices.Concat([]string{"unshare", "--mount", script, t.TempDir(), h.pack(".deb")}, h.asUser(true, "sh", "-ec", `
		cltrace run --text run.txt -- ./app || test $? -eq 23
		LD_PRELOAD=libcltrace.so ./app 2> bare.txt
		cltrace doctor
		man -w cltrace
		echo '#include <cltrace.h>' | cc -fsyntax-only -x c -`))
	if os.Geteuid() != 0 {
		words = append([]string{"sudo"}, words...)
	}
	h.must(words...)
	h.expect(0, leakyReport, "cat", "run.txt")
	h.expect(0, leakyReport, "cat", "bare.txt")
}

// TestClone tests the last commit, not the working tree.
func TestClone(t *testing.T) {
	h := newHome(t)
	clone, prefix := h.path("my clone"), h.path("my prefix")
	h.must("git", "clone", "--quiet", "file://"+harness.Root(), clone)
	if out := h.make(clone, "demo"); !strings.Contains(out, "3 leaks in") {
		t.Errorf("make demo shows no report:\n%s", out)
	}
	h.expect(23, leakyReport, "my clone/build/bin/cltrace", "run", "--", "./app")
	commit := strings.TrimSpace(h.must("git", "-C", clone, "rev-parse", "--short=12", "HEAD"))
	h.expect(0, `^cltrace `+version.Number+` \(commit `+commit+`\)\n$`, "my clone/build/bin/cltrace", "--version")

	for folder, where := range map[string][]string{
		h.path("my stage", "usr"): {"DESTDIR=" + h.path("my stage"), "PREFIX=/usr"},
		prefix:                    {"PREFIX=" + prefix},
	} {
		h.make(clone, append(where, "install")...)
		if got := filesBelow(folder); !slices.Equal(got, installed) {
			t.Errorf("make install %q made %q", where, got)
		}
		h.make(clone, append(where, "uninstall")...)
		if got := filesBelow(folder); len(got) > 0 {
			t.Errorf("make uninstall %q left %q", where, got)
		}
	}

	h.make(clone, "install", "PREFIX="+prefix)
	h.make(clone, "clean")
	if left := h.must("git", "-C", clone, "status", "--short", "--ignored"); left != "" {
		t.Errorf("make clean left\n%s", left)
	}
	h.must("rm", "-r", clone)
	h.mainJob("my prefix/bin/cltrace")
}

func TestGoInstallSaysHowToGetTheLibrary(t *testing.T) {
	h := newHome(t)
	h.must("GOBIN="+h.path("go", "bin"), "go", "install", "-C", harness.Root(), "-trimpath", "./cmd/cltrace")
	h.expect(0, `^cltrace `+version.Number+` \(commit \w+\)\n$`, "go/bin/cltrace", "--version")
	advice := regexp.QuoteMeta(fmt.Sprintf("make install PREFIX=%q", h.path("go")))
	h.expect(125, `^cltrace: .*`+advice+`.*CLTRACE_LIBRARY.*\n$`, "go/bin/cltrace", "run", "--", "./app")
	h.expect(1, `FAIL +library .*`+advice, "go/bin/cltrace", "doctor")

	h.must("cp", harness.Library(), h.folder)
	h.expect(23, leakyReport, "CLTRACE_LIBRARY=libcltrace.so", "go/bin/cltrace", "run", "--", "./app")
}

func TestOtherPlatformsAreRefused(t *testing.T) {
	for variable, want := range map[string]string{
		"GOOS=darwin": "it runs on Linux", "GOOS=windows": "it runs on Linux", "GOARCH=386": "x86-64 and arm64",
		"CC=no-such-cc": "no-such-cc, is missing", "SYSROOT=/dev": "not a system's root folder",
	} {
		result := harness.Run(t, variable, "make", "-C", harness.Root(), "BUILD="+t.TempDir())
		if result.Status == 0 || !strings.Contains(result.Err, want) {
			t.Errorf("%s make: status %d, want %q\n%s", variable, result.Status, want, result.Err)
		}
	}
	result := harness.Run(t, "GOOS=windows", "go", "build", "-C", harness.Root(), "-o", os.DevNull, "./cmd/cltrace")
	if result.Status == 0 || !strings.Contains(result.Err, "linuxonly") {
		t.Errorf("go build for Windows: status %d\n%s", result.Status, result.Err)
	}
}

func TestTheDebDependsOnTheGlibcThatItNeeds(t *testing.T) {
	h := newHome(t)
	symbols := h.must("objdump", "-T", harness.CLI(), harness.Library())
	newest := slices.Max(regexp.MustCompile(`GLIBC_2\.\d\d`).FindAllString(symbols, -1))
	want := "libc6 (>= " + strings.TrimPrefix(newest, "GLIBC_") + ")\n"
	if got := h.must("dpkg-deb", "--field", h.pack(".deb"), "Depends"); got != want {
		t.Errorf("it depends on %q, want %q", got, want)
	}
}

// The modules are read from the binaries, which is not how the notices are gathered.
func TestPackagesHaveTheNoticeOfEveryModule(t *testing.T) {
	want := []string{"==== Go 1.", "Redistribution and use in source and binary forms", "src/unicode/LICENSE"}
	for _, binary := range []string{harness.CLI(), harness.Library()} {
		info, err := buildinfo.ReadFile(binary)
		if err != nil || len(info.Deps) == 0 {
			t.Fatalf("%s lists no modules: %v", binary, err)
		}
		for _, module := range info.Deps {
			want = append(want, "==== "+module.Path+" "+module.Version+": ")
		}
	}
	for suffix, unpack := range map[string]string{".tar.gz": `zcat "$0"`, ".deb": `dpkg-deb --fsys-tarfile "$0"`} {
		h := newHome(t)
		notices := h.must("sh", "-c", unpack+` | tar -xO --wildcards '*/THIRD-PARTY-NOTICES'`, h.pack(suffix))
		for _, text := range want {
			if !strings.Contains(notices, text) {
				t.Errorf("the notices in the %s lack %q", suffix, text)
			}
		}
	}
}
