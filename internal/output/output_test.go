package output

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writes(text string, then error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, then)
	}
}

func TestFileIsWrittenWholeOrNotAtAll(t *testing.T) {
	folder := t.TempDir()
	path, target := filepath.Join(folder, "r"), Streams{}.Target("r", folder)
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	must(t, target.Check())
	if err := target.Write(writes(string(make([]byte, 1<<20)), io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	text, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(folder); string(text) != "old" || len(entries) != 1 {
		t.Errorf("a failure left %.10q and %v", text, entries)
	}
}

func TestLinkAndPermissionsAreKept(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "r")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	must(t, os.Symlink("r", filepath.Join(folder, "link")))
	must(t, Streams{}.Target("link", folder).Write(writes("new", nil)))
	text, _ := os.ReadFile(path)
	if info, err := os.Stat(path); err != nil || string(text) != "new" || info.Mode() != 0o600 {
		t.Errorf("got %q, %v, %v", text, info, err)
	}
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, unix.Mkfifo(path, 0o600))
	target := Streams{}.Target(path, "/")
	must(t, target.Check())
	reader, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	must(t, target.Write(writes("new", nil)))
	if text, err := io.ReadAll(reader); string(text) != "new" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestNamesOfStreams(t *testing.T) {
	var out, errOut bytes.Buffer
	for _, name := range []string{"-", "/dev/stdout", "/dev/stderr"} {
		must(t, Streams{&out, &errOut}.Target(name, "/").Write(writes(name, nil)))
	}
	if out.String() != "-/dev/stdout" || errOut.String() != "/dev/stderr" {
		t.Errorf("got %q and %q", &out, &errOut)
	}
}

func TestCheckFindsWhatWriteWouldRefuse(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{".", "new/", "no/r", "/dev/fd/999"} {
		target := Streams{}.Target(name, folder)
		if target.Check() == nil || target.Write(writes("x", nil)) == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
