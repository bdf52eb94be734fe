//go:build integration

package programs_test

import (
	"slices"
	"testing"

	"cltrace/internal/frames"
	"cltrace/report"
	"cltrace/test/harness"
)

func TestLWJGL(t *testing.T) {
	const jar = "/usr/share/java/lwjgl.jar"
	classes := t.TempDir()
	harness.Must(t, harness.Command(t, "javac", "-cp", jar, "-d", classes, "testdata/Camera.java"))
	for _, java := range harness.Runtimes("java", "CLTEST_JAVAS") {
		command := []string{
			java, "--enable-native-access=ALL-UNNAMED", "-XX:-UsePerfData", "-Djava.library.path=/usr/lib/jni",
			"-cp", jar + ":" + classes, "Camera",
		}
		t.Run(java+"/clean", program{
			command: command,
			output:  "^64\n$",
			check:   created(map[string]uint64{"context": 1, "buffer": 4}),
		}.test)
		t.Run(java+"/leaky", program{
			command:  append(command, "leak"),
			output:   "^64\n$",
			findings: []string{"frame: 3 buffer, 3072 B", "mask: 1 buffer, 64 B", "context: 1 context"},
			check:    leadsWithCamera,
		}.test)
	}
}

func leadsWithCamera(t *testing.T, r *report.Report, _ string) {
	for _, leak := range r.Leaks {
		lead := frames.Lead(leak.Stack)
		if !slices.Contains([]string{"Camera.allocate", "Camera.main"}, lead.Function) || lead.Language != "java" ||
			lead.Line == 0 {
			t.Errorf("%s leads with %+v, want a line of Camera.java", leak.Summary, lead)
		}
	}
}

func TestAFreeHasJavaFrames(t *testing.T) {
	classes := t.TempDir()
	harness.Must(t, harness.Command(t, "javac", "-d", classes, "testdata/Upload.java"))
	methods := harness.Compile(t, "testdata/upload.c", "-shared", "-fPIC", "-lOpenCL")
	program{
		command:  []string{"java", "--enable-native-access=ALL-UNNAMED", "-XX:-UsePerfData", "-cp", classes, "Upload", methods},
		output:   "^freed\n$",
		findings: []string{"too soon: freed-while-pending of host"},
	}.test(t)
}
