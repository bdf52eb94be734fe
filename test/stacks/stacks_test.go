// Package stacks_test checks the shim's stack walker against glibc's backtrace. The cases are C programs in
// testdata; this package builds them with the walker's sources and runs each in a process of its own.
package stacks_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// target is a way to build the cases and run them.
type target struct {
	arch, compiler string
	flags          []string // for the walker and the cases; the links have their own
	emulator       []string
}

var native = target{arch: runtime.GOARCH, compiler: "gcc"}

func command(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// sources makes paths absolute. It reads each file, so that the test cache notices when one changes.
func sources(t testing.TB, patterns ...string) []string {
	t.Helper()
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join(here, pattern))
		if len(matches) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, path := range matches {
			if _, err := os.ReadFile(path); err != nil {
				t.Fatal(err)
			}
		}
		paths = append(paths, matches...)
	}
	return paths
}

// compile runs the compiler in dir, on files that are named from this package's folder.
func (tg target) compile(t testing.TB, dir, flags string, files ...string) {
	t.Helper()
	shim := filepath.Dir(sources(t, "../../shim/internal/unwind/unwind.h", "testdata/harness.h")[0])
	common := []string{
		tg.compiler, "-std=gnu11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-O2", "-fPIC", "-I" + shim,
	}
	command(t, dir, slices.Concat(common, tg.flags, sources(t, files...), strings.Fields(flags))...)
}

func (tg target) buildWalker(t testing.TB, dir string) {
	t.Helper()
	tg.compile(t, dir, "-shared -Wl,-z,now -pthread -o libwalker.so",
		"testdata/walker.c", "../../shim/internal/unwind/*.c", "../../shim/internal/base/*.c")
}

// build returns a function that runs the program of cases with some arguments.
func (tg target) build(t testing.TB) func(testing.TB, ...string) string {
	t.Helper()
	dir := t.TempDir()
	tg.buildWalker(t, dir)
	protection := map[string]string{"amd64": "-fcf-protection", "arm64": "-mbranch-protection=standard"}[tg.arch]
	objects := ""
	for name, flags := range map[string]string{
		"unoptimized": "-O0",
		"optimized":   "-fomit-frame-pointer",
		"framed":      "-fno-omit-frame-pointer",
		"hardened":    "-Os -fexceptions -fstack-protector-all -fstack-clash-protection " + protection,
		"tableless":   "-fno-asynchronous-unwind-tables -fno-unwind-tables -fno-omit-frame-pointer",
	} {
		tg.compile(t, dir, flags+" -c -DLINKS="+name+" -o "+name+".o", "testdata/links.c")
		objects += name + ".o "
	}
	for name, size := range map[string]string{"small.so": "16", "large.so": "80", "libearly.so": "16"} {
		tg.compile(t, dir, "-shared -DFRAME_SIZE="+size+" -o "+name, "testdata/plugin.c")
	}
	tg.compile(t, dir,
		objects+"-o cases -rdynamic -pthread -Wl,-z,now,-rpath,$ORIGIN,--no-as-needed -L. -lwalker -learly -ldl",
		"testdata/cases.c", "testdata/jit.c", "testdata/cache.c", "testdata/harness.c", "testdata/frames.S",
		"../../shim/internal/unwind/cache.c", "../../shim/internal/unwind/twins.c", "../../shim/internal/base/intern.c",
		"../../shim/internal/base/system.c", "../../shim/internal/base/checkers.c")
	return func(t testing.TB, args ...string) string {
		t.Helper()
		return command(t, dir, slices.Concat(tg.emulator, []string{"./cases"}, args)...)
	}
}

// test runs the named cases, or all of them.
func (tg target) test(t *testing.T, names ...string) {
	t.Parallel()
	run := tg.build(t)
	if names == nil {
		names = strings.Fields(run(t))
	}
	if len(names) == 0 {
		t.Fatal("the program listed no cases")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { t.Log(run(t, name)) })
	}
}

func TestNative(t *testing.T) { native.test(t) }

// The cases left out measure the stack, or switch it behind the sanitizer's back.
func TestSanitized(t *testing.T) {
	sanitized := native
	sanitized.flags = []string{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}
	sanitized.test(t, "chains", "checks", "threads", "signals", "reload", "remembered_state")
}

// testGo runs a Go program that compares its walks with what its own runtime says.
func (tg target) testGo(t *testing.T) {
	dir := t.TempDir()
	tg.buildWalker(t, dir)
	// A flag that names the new folder keeps Go from reusing a build with older headers.
	command(t, ".", "env", "GOARCH="+tg.arch, "CC="+tg.compiler, "CGO_ENABLED=1",
		"go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s", "-gcflags=-I="+dir, "-o",
		dir, "./testdata/gohost")
	got := command(t, dir, append(tg.emulator, "./gohost")...)
	if want := "plain moved nested many deep\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGoCallers(t *testing.T) { native.testGo(t) }

func BenchmarkWalk(b *testing.B) {
	run := native.build(b)
	var output string
	for b.Loop() {
		output = run(b, "benchmark")
	}
	for line := range strings.Lines(output) {
		unit, figure, _ := strings.Cut(strings.TrimSpace(line), " ")
		value, err := strconv.ParseFloat(figure, 64)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(value, unit)
	}
}
