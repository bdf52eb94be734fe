//go:build integration

package advice

import (
	"path/filepath"
	"testing"

	"cltrace/test/harness"
)

func TestFollowingAdviceInPython(t *testing.T) {
	for _, path := range programs(t, "testdata/integration/*.py") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			follow(t, path, func(source string) []string { return []string{"/usr/bin/python3", source} })
		})
	}
}

func TestOneMissingDisposeIsOneEntry(t *testing.T) {
	folder, classes := t.TempDir(), t.TempDir()
	jar := filepath.Join(folder, "gpu.jar")
	harness.CompileTo(t, filepath.Join(folder, "libdevice.so"), "testdata/integration/jar/device.c",
		"-Itestdata/include", "-Wno-unused", "-shared", "-fPIC", "-lOpenCL")
	harness.Must(t, harness.Command(t, "javac", "-d", classes, "testdata/integration/jar/gpu/Device.java"))
	harness.Must(t, harness.Command(t, "jar", "cf", jar, "-C", classes, "."))
	follow(t, "testdata/integration/library_jar.java", func(source string) []string {
		harness.Must(t, harness.Command(t, "javac", "-cp", jar, source))
		return []string{"java", "-XX:-UsePerfData", "-Djava.library.path=" + folder, "-cp", jar + ":.", "Main"}
	})
}
