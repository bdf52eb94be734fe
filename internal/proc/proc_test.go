package proc_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/proc"
)

func TestAProcessFromBirthToReaping(t *testing.T) {
	// A name can look like the fields that follow it.
	program := filepath.Join(t.TempDir(), "a) Z 1 (b")
	if err := os.Symlink("/bin/sh", program); err != nil {
		t.Fatal(err)
	}
	child, before := exec.Command(program, "-c", "echo; read x"), uint64(time.Now().Add(-2*proc.Tick).UnixNano())
	_, _ = child.StdinPipe()
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = out.Read(make([]byte, 1))
	pid := child.Process.Pid
	folder := proc.Of(pid)
	s := folder.Stat()
	if s.PID != pid || s.Parent != os.Getpid() || !s.IsAlive || s.IsCopy || !s.HasMemory || s.Birth() < before {
		t.Errorf("while it runs: %+v", s)
	}
	if !slices.Equal(folder.Command(), child.Args) || !slices.Contains(proc.Descendants(os.Getpid(), nil), s.Process) {
		t.Errorf("it is %q, among %v", folder.Command(), proc.Descendants(os.Getpid(), nil))
	}

	_ = child.Process.Kill()
	_ = unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
	if status, known := folder.ExitStatus(); !known || status.Signal() != syscall.SIGKILL || folder.IsRunning() {
		t.Errorf("as a zombie: status %v, known %v, running %v", status, known, folder.IsRunning())
	}

	_ = child.Wait()
	if folder.Exists() || folder.Stat() != (proc.Stat{}) || folder.Command() != nil || folder.Mappings() != nil {
		t.Error("something is left after it was reaped")
	}
}

func TestAFileWithSpacesInItsName(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "two  spaces"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	fd := int(file.Fd())
	pages, err := unix.Mmap(fd, 0, 3*os.Getpagesize(), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(pages)
	if !slices.ContainsFunc(proc.Self.Mappings(), func(m proc.Mapping) bool {
		return m.Name == file.Name() && m.Readable && m.High-m.Low == uint64(len(pages))
	}) {
		t.Errorf("it is not among %v", proc.Self.Mappings())
	}
	if !slices.Contains(proc.Self.Descriptors(), fd) || proc.Self.Target(fd) != file.Name() {
		t.Errorf("descriptor %d leads to %q", fd, proc.Self.Target(fd))
	}
}
