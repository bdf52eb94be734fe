//go:build integration

package compatibility_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// oldSystem is glibc 2.28, with a loader and a PoCL that run on it.
type oldSystem struct{ prefix, sysroot string }

func (s oldSystem) linker() string { return filepath.Join(s.sysroot, "lib64", "ld-2.28.so") }

func (s oldSystem) libraries() string {
	return filepath.Join(s.sysroot, "lib64") + ":" + filepath.Join(s.prefix, "lib")
}

// compilerIn writes a cc whose programs run on the old system.
func (s oldSystem) compilerIn(t *testing.T, folder string) string {
	compiler := harness.Must(t,
		harness.Command(t, filepath.Join(harness.Root(), "scripts", "sysroot-compiler"), s.sysroot, "gcc")).Out
	script := fmt.Sprintf("#!/bin/sh\nexec %s -DCL_ENABLE_BETA_EXTENSIONS -isystem '%[2]s/include' -L'%[2]s/lib' \"$@\" "+
		"-Wl,--dynamic-linker='%s',--disable-new-dtags,-rpath,'%s'\n",
		strings.TrimSpace(compiler), s.prefix, s.linker(), s.libraries())
	path := filepath.Join(folder, "cc")
	if err := os.WriteFile(path, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOldestGlibcAndKernel(t *testing.T) {
	t.Setenv("CONDA_OVERRIDE_GLIBC", "2.28")
	prefix := harness.Conda(t, "old-glibc", "sysroot_linux-64=2.28", "pocl-cpu=7.1", "ocl-icd", "opencl-headers")
	s := oldSystem{prefix, only(t, filepath.Join(prefix, "*-conda-linux-gnu", "sysroot"))}
	build, unpacked := harness.Make(t, "dist", "SYSROOT="+s.sysroot), t.TempDir()
	depends := harness.Must(t, harness.Command(t, "dpkg-deb", "--field", only(t, build+"/dist/*.deb"), "Depends")).Out
	var minor int
	if _, err := fmt.Sscanf(depends, "libc6 (>= 2.%d)", &minor); err != nil || minor > 28 {
		t.Errorf("the .deb depends on %s", depends)
	}

	harness.Must(t,
		harness.Command(t, "tar", "-xf", only(t, build+"/dist/*.tar.gz"), "-C", unpacked, "--strip-components=1"))
	cli, icd := filepath.Join(unpacked, "bin", "cltrace"), filepath.Join(prefix, "etc", "OpenCL", "vendors", "pocl.icd")
	harness.Must(t, harness.Command(t, "patchelf", "--set-interpreter", s.linker(), "--force-rpath",
		"--set-rpath", s.libraries(), cli))
	oldKernel := harness.Compile(t, "testdata/old_kernel.c")
	doctor := harness.Must(t, harness.Command(t, "OCL_ICD_VENDORS="+icd, oldKernel, cli, "doctor")).Out
	if !strings.Contains(doctor, "glibc 2.28") {
		t.Errorf("the doctor ran on another glibc:\n%s", doctor)
	}

	tools := t.TempDir()
	compiler := s.compilerIn(t, tools)
	t.Run("header", func(t *testing.T) {
		// There is no -ldl.
		for _, flags := range []string{"-std=c99 -fno-PIE -no-pie", "-xc++ -fPIE -pie"} {
			program := filepath.Join(t.TempDir(), "header")
			words := append(append([]string{compiler},
				strings.Fields(flags+" -O2 -pedantic -Wall -Wextra -Wconversion -Wshadow -Werror")...),
				"-I"+filepath.Join(unpacked, "include"), "-o", program, "testdata/header.c", "-lOpenCL")
			harness.Must(t, harness.Command(t, words...))
			expect := func(want string, way ...string) {
				got := harness.Must(t, harness.Command(t,
					slices.Concat([]string{"OCL_ICD_VENDORS=" + icd}, way, []string{program})...)).Out
				if got != want {
					t.Errorf("with %s and %q it printed %q, want %q", flags, way, got, want)
				}
			}
			expect("glibc 2.28, count -1\n")
			expect("glibc 2.28, count 1\n", cli, "run", "--")
			expect("glibc 2.28, count 1\n", "LD_PRELOAD="+filepath.Join(unpacked, "lib", "libcltrace.so"))
		}
	})
	t.Run("mcheck", func(t *testing.T) {
		t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
		driver := harness.Compile(t, "../harmless/testdata/driver.c", "-shared", "-fPIC") // PoCL aborts under mcheck
		harness.Must(t,
			harness.Command(t, cli, "run", "--", harness.Compile(t, "testdata/hooked_malloc.c", "-lmcheck", driver)))
	})
	t.Run("cases", func(t *testing.T) {
		runCases(t, []string{
			"CLTEST_BUILD=" + unpacked, "CLTEST_ICD=" + icd, "PATH=" + tools + ":" + os.Getenv("PATH"),
		},
			"-exec="+oldKernel, "-run=TestCases/(leaks|calls)")
	})
}
