//go:build integration

package languages_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

func javas() []string { return harness.Runtimes("java", "CLTEST_JAVAS") }

// buildJava returns the harness, and the command that runs Frames.java with it, less the scenario.
func buildJava(t testing.TB, java string) (reader string, command []string) {
	t.Helper()
	path, err := exec.LookPath(java)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	home, classes := filepath.Dir(filepath.Dir(path)), t.TempDir()
	reader = buildHarness(t, "testdata/jni.c", "-I"+home+"/include", "-I"+home+"/include/linux")
	t.Setenv("LC_ALL", "C.UTF-8") // a class name becomes a file name
	run(t, home+"/bin/javac", "-encoding", "UTF-8", "-d", classes, "testdata/Frames.java")
	return reader, []string{java, "--enable-native-access=ALL-UNNAMED", "-Xmx64m", "-XX:-UsePerfData", "-cp", classes,
		"demo.Frames", reader}
}

func TestJava(t *testing.T) {
	scenarios := map[string]string{
		"calls": "", "room": "", "exception": "", "references": "", "critical": "", "threads": "", "fork": "",
		"return": "at exit: none\n", "exit": "at exit: none\n", "native-exit": "at exit: frames\n",
	}
	for _, java := range javas() {
		t.Run(java, func(t *testing.T) {
			reader, command := buildJava(t, java)
			for _, option := range []string{"-XX:+UseSerialGC", "-Xcheck:jni"} {
				for scenario, want := range scenarios {
					t.Run(scenario+option, func(t *testing.T) {
						expect(t, want, slices.Concat([]string{java, option}, command[1:], []string{scenario})...)
					})
				}
			}
			t.Run("downcall", func(t *testing.T) {
				program, want := []string{"testdata/Foreign.java"},
					"Foreign.capture|Foreign.java|8\nForeign.main|Foreign.java|14\n"
				if strings.Contains(run(t, java, "--list-modules"), "jdk.incubator.foreign") {
					program = []string{"--add-modules=jdk.incubator.foreign", "testdata/Incubator.java"}
					want = "Incubator.main|Incubator.java|10\n"
				}
				got := run(t, slices.Concat(command[:2], program, []string{reader})...)
				if !strings.Contains(got, want) {
					t.Errorf("printed %q, want it to contain %q", got, want)
				}
			})
		})
	}
}

func BenchmarkJava(b *testing.B) {
	for _, java := range javas() {
		_, command := buildJava(b, java)
		benchmark(b, java, command...)
	}
}
