//go:build integration

package calls_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

// port is a build of cltrace for another C library, which has no loader and no driver but the mock.
type port struct {
	folder   string // with bin and lib, and the programs
	compiler string
}

func (p port) compile(t *testing.T, name, source string, flags ...string) string {
	t.Helper()
	out := filepath.Join(p.folder, name)
	harness.Must(t, harness.Command(t, append([]string{
		p.compiler, "-O2", "-g", "-Wall", "-Wextra", "-Werror", "-fno-optimize-sibling-calls", "-Wl,--eh-frame-hdr",
		"-isystem" + p.folder,
		"-I" + filepath.Join(harness.Root(), "test", "harness", "include"),
		"-I" + filepath.Join(harness.Root(), "shim", "include"),
		"-o", out, filepath.Join("testdata", source),
	}, flags...)...))
	return out
}

// check is want.check for a port. Every leak's stack must be whole, with lines. It returns what the program printed.
func (p port) check(t *testing.T, w want, program ...string) (output string) {
	t.Helper()
	ways := map[harness.Mode][]string{
		harness.ByRun:     {filepath.Join(p.folder, "bin", "cltrace"), "run", "--"},
		harness.ByPreload: {"LD_PRELOAD=" + filepath.Join(p.folder, "lib", "libcltrace.so"), "CLTRACE_EXIT_CODE=23"},
	}
	for mode, words := range ways {
		if w.modes != nil && !slices.Contains(w.modes, mode) {
			continue
		}
		t.Run(string(mode), func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "report.json")
			result := harness.Run(t, slices.Concat([]string{"CLTRACE_JSON=" + file}, words, program)...)
			if _, err := os.Stat(file); err != nil {
				t.Fatalf("no report: %+v", result)
			}
			r := harness.ReadReport(t, file)
			w.judge(t, result, r)
			for _, leak := range r.Leaks {
				hasMain := slices.ContainsFunc(leak.Stack, func(f *report.Frame) bool { return f.Function == "main" })
				if leak.StackCut != "" || leak.Stack[0].Line == 0 ||
					!hasMain && !slices.Contains(program, "in_a_thread") {
					t.Errorf("stack %+v %s", leak.Stack, leak.StackCut)
				}
			}
			if output != "" && result.Out != output {
				t.Errorf("printed %q in one way and %q in the other", result.Out, output)
			}
			output = result.Out
		})
	}
	return output
}

func (p port) test(t *testing.T) {
	// The rest of /usr/include is glibc's.
	if err := os.Symlink("/usr/include/CL", filepath.Join(p.folder, "CL")); err != nil {
		t.Fatal(err)
	}
	driver := p.compile(t, "libvendor.so", "mock.c", "-shared", "-fPIC")
	t.Run("linked", func(t *testing.T) {
		program := p.compile(t, "features", "features.c", driver)
		each(t, features, func(t *testing.T, scenario string, w want) { p.check(t, w, program, scenario) })
	})
	t.Run("looked up", func(t *testing.T) {
		program := p.compile(t, "loading", "loading.c")
		scenarios := map[string]want{"with_dlsym": work, "reopened": finds("buffer 3 1536 work", "event 3 0 work")}
		each(t, scenarios, func(t *testing.T, scenario string, w want) { p.check(t, w, program, scenario, driver) })
	})
	t.Run("endings", func(t *testing.T) {
		owner := p.compile(t, "libendings.so", "endings.c", "-DLIBRARY", "-shared", "-fPIC", driver)
		program := p.compile(t, "endings", "endings.c", "-Wl,--no-as-needed", owner, driver)
		leak := finds("buffer 1 8 leak")
		each(t, map[string]want{
			"clean": finds(), "returning": leak, "exiting": leak, "in_a_thread": leak,
			"failing": {findings: leak.findings, status: 7},
		}, func(t *testing.T, scenario string, w want) {
			if got, want := p.check(t, w, program, scenario), harness.Run(t, program, scenario).Out; got != want {
				t.Errorf("printed %q, but untraced %q", got, want)
			}
		})
	})
	t.Run("frees", func(t *testing.T) {
		const folder = "../../harmless/testdata/"
		program := p.compile(t, "frees", folder+"frees.c", p.compile(t, "libbuffers.so", folder+"driver.c", "-shared", "-fPIC"))
		p.check(t, finds(), program, "storm")
		result := harness.Run(t, filepath.Join(p.folder, "bin", "cltrace"), "run", "--", program, "faults")
		harness.Has(t, result.Err, "in free", "in realloc", "in munmap", report.ReturnedWhilePending)
	})
	t.Run("header", func(t *testing.T) {
		got := p.check(t, finds("buffer 1 64 main"), p.compile(t, "header", "header.c", driver))
		if got != headerAnswers {
			t.Errorf("printed %q", got)
		}
	})
}

func TestMusl(t *testing.T) {
	t.Parallel()
	p := port{folder: harness.Make(t, "CC=musl-gcc"), compiler: "musl-gcc"}
	p.test(t)

	cli := filepath.Join(p.folder, "bin", "cltrace")
	if err := os.Symlink("libvendor.so", filepath.Join(p.folder, "libOpenCL.so.1")); err != nil {
		t.Fatal(err)
	}
	harness.Must(t, harness.Command(t, "LD_LIBRARY_PATH="+p.folder, cli, "doctor"))
	result := harness.Run(t, cli, "run", "--", "/bin/true")
	if result.Status != 24 || !strings.Contains(result.Err, "built for glibc") {
		t.Errorf("a program for glibc: %+v", result)
	}
}
