package symbols

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func run(t testing.TB, dir string, command ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, &stderr)
	}
	return string(out)
}

// program is a built fixture and the calls that it reported when run.
type program struct {
	Module
	dir, source string
	probes      []probe
}

type probe struct {
	address  uint64
	line     int
	function string
}

// build compiles by relative paths, which the resolver must make absolute.
func build(t testing.TB, source, flags string) program {
	t.Helper()
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	check(os.CopyFS(filepath.Join(dir, "src"), os.DirFS("testdata")))
	command := []string{"gcc", "-D_GNU_SOURCE", "-o", "app", "src/cgo/../" + source, "src/probe.c"}
	run(t, dir, append(command, strings.Fields(flags)...)...)
	return load(t, filepath.Join(dir, "app"), filepath.Join(dir, "src", source))
}

func load(t testing.TB, path, source string) program {
	t.Helper()
	p := program{Module: record(t, path), dir: filepath.Dir(path), source: source}
	for line := range strings.Lines(run(t, p.dir, path)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		p.probes = append(p.probes,
			probe{must(strconv.ParseUint(fields[0], 10, 64)), must(strconv.Atoi(fields[1])), fields[2]})
	}
	if len(p.probes) == 0 {
		t.Fatal("the fixture printed nothing")
	}
	return p
}

func record(t testing.TB, path string) Module {
	info := must(os.Stat(path))
	m := Module{Path: path, Size: info.Size(), ModTime: info.ModTime().UnixNano()}
	if id := regexp.MustCompile(`Build ID: (\w+)`).FindStringSubmatch(run(t, "", "readelf", "-n", path)); id != nil {
		m.BuildID = id[1]
	}
	return m
}

func (p program) run(t testing.TB, command string) {
	t.Helper()
	run(t, p.dir, "sh", "-ec", command)
}

func resolver(t testing.TB, debugDirs ...string) *Resolver {
	r := New(debugDirs)
	t.Cleanup(r.Close)
	return r
}

func (p program) wantLines(t *testing.T, r *Resolver) {
	t.Helper()
	for _, probe := range p.probes {
		frames := r.Resolve(p.Module, probe.address)
		if len(frames) == 0 ||
			frames[0] != (Frame{probe.function, p.source, probe.line, len(frames) > 1, frames[0].Symbol}) {
			t.Errorf("got %v, want %s at %s:%d", frames, probe.function, p.source, probe.line)
		}
	}
}

func (p program) wantNothing(t *testing.T, r *Resolver) {
	t.Helper()
	for _, probe := range p.probes {
		if frames := r.Resolve(p.Module, probe.address); frames != nil {
			t.Errorf("got %v, want nothing", frames)
		}
	}
}

// wantWarning takes "" to mean none.
func wantWarning(t *testing.T, r *Resolver, text string) {
	t.Helper()
	got := r.Warnings()
	if len(got) != min(len(text), 1) || !strings.Contains(fmt.Sprint(got), text) {
		t.Errorf("warnings are %q, want %q", got, text)
	}
}

func elfFile(t testing.TB, path string) *elf.File {
	f := must(elf.Open(path))
	t.Cleanup(func() { f.Close() })
	return f
}
