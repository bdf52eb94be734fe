package traces_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"cltrace/internal/trace/record"
	"cltrace/report"
	"cltrace/test/harness"
)

var update = flag.Bool("update", false, "store traces, a baseline and suppressions for the current format version")

func versionFolder(t *testing.T, version int) string {
	folder, err := filepath.Abs(fmt.Sprint("testdata/v", version))
	harness.Check(t, err)
	return folder
}

// storeVersion works in a fixed folder, renames the host and clears the boot id and the two namespaces
// after it, so that nothing of this machine is stored.
func (s *scene) storeVersion(into string) {
	const neutral = "/tmp/fixture"
	harness.Check(s, os.Mkdir(neutral, 0o700))
	defer os.RemoveAll(neutral)
	harness.Check(s, os.MkdirAll(into, 0o777))
	harness.CompileTo(s, neutral+"/stored", "testdata/stored.c",
		"-ffile-prefix-map="+harness.Root()+"=/src", "-lOpenCL")
	// The limit on size keeps the ring small, and the one on addresses keeps a follower away.
	harness.Must(s, s.command("sh", "-ec", `cd "$0"
		prlimit --fsize=300000 env LD_PRELOAD="$1" CLTRACE_TRACE_DIR=sealed ./stored
		prlimit --fsize=300000 --as=500000000 env LD_PRELOAD="$1" CLTRACE_TRACE_DIR=unsealed ./stored kill || true
		for journal in */*/*/journal; do
			printf 'fixture\0' | dd of="$journal" bs=64 seek="$4" oflag=seek_bytes conv=notrunc,sync
			dd if=/dev/zero of="$journal" bs=24 count=1 seek="$5" oflag=seek_bytes conv=notrunc
		done
		"$2" report --json "$3/baseline.json" --gen-suppressions "$3/rules.supp" sealed || true
		tar --owner=0 --group=0 --numeric-owner -czf "$3/traces.tar.gz" sealed unsealed`,
		neutral, s.library, s.cli, into,
		fmt.Sprint(unsafe.Offsetof(record.Header{}.Host)), fmt.Sprint(unsafe.Offsetof(record.Header{}.Boot))))
}

func findings(r *report.Report) []string {
	var lines []string
	for _, leak := range r.Leaks {
		lines = append(lines,
			fmt.Sprint("leak ", leak.Call, " ", leak.Amount, " in ", filepath.Base(leak.Stack[0].Module)))
	}
	for _, held := range r.Held {
		lines = append(lines, fmt.Sprint("held ", held.Call, " ", held.Amount))
	}
	for _, e := range r.Errors {
		lines = append(lines, e.Type)
	}
	slices.Sort(lines)
	return append(lines, fmt.Sprint(r.Processes[0].Created, r.Doubts))
}

func TestWhatEveryVersionStoredStillOpens(t *testing.T) {
	s := newScene(t, harness.ByRun)
	if *update {
		s.storeVersion(versionFolder(t, record.Version))
	}
	want := []string{
		"held clCreateBuffer {1 4096}", "held clCreateContext {1 0}",
		"leak clCreateBuffer {1 1000} in stored", "leak clCreateSubBuffer {3 0} in stored",
		report.StrandedUserEvent, "map[buffer:2005 context:1 event:1 queue:1] []",
	}
	program := harness.Compile(t, "testdata/stored.c", "-lOpenCL")
	for version := 1; version <= record.Version; version++ {
		folder := versionFolder(t, version)
		harness.Must(t,
			s.command("sh", "-ec", `rm -rf sealed unsealed; tar --no-same-owner -xzf "$0"`, folder+"/traces.tar.gz"))
		for name, end := range map[string]string{"sealed": report.Exited, "unsealed": report.Abrupt} {
			if r := s.report(name); !slices.Equal(findings(r), want) || r.Processes[0].End != end {
				t.Errorf("the %s trace of version %d ends as %q, with\n%s",
					name, version, r.Processes[0].End, strings.Join(findings(r), "\n"))
			}
		}
		for option, file := range map[string]string{"--baseline": "baseline.json", "--suppressions": "rules.supp"} {
			if result := s.run(s.cli, "run", option, filepath.Join(folder, file), program); result.Status != 0 {
				t.Errorf("the %s of version %d no longer matches: %+v", file, version, result)
			}
		}
	}
}
