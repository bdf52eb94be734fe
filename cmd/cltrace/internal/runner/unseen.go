package runner

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// WhyUnseen gives the likeliest reason why a command made no OpenCL call that the library saw.
func WhyUnseen(path, library string) string {
	if info, err := os.Stat(path); err == nil && info.Mode()&(os.ModeSetuid|os.ModeSetgid) != 0 {
		return path + " is set-id, so the dynamic linker may ignore LD_PRELOAD"
	}
	if size, _ := unix.Getxattr(path, "security.capability", nil); size > 0 {
		return path + " has file capabilities, so the dynamic linker may ignore LD_PRELOAD"
	}
	name := filepath.Base(path)
	if slices.Contains([]string{"sudo", "su", "doas", "ssh", "docker", "podman"}, name) {
		return name + " starts the program with the environment cleared; put `cltrace run` after it"
	}
	if name == "oclgrind" {
		return "oclgrind preloads its own OpenCL ahead of the library; put `cltrace run` after it"
	}
	if reason := whyNotLoaded(path, library); reason != "" {
		return reason
	}
	return "the program did not use OpenCL, or used it in a process that is static or set-id, that lost " +
		"LD_PRELOAD or that was under another `cltrace run`"
}

func whyNotLoaded(path, library string) string {
	program, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer program.Close()
	if ours, err := elf.Open(library); err == nil {
		defer ours.Close()
		if ours.Machine != program.Machine || ours.Class != program.Class {
			return path + " is built for another architecture (" + program.Machine.String() + ") than the library"
		}
	}
	if !slices.ContainsFunc(program.Progs, isInterpreter) {
		return path + " is statically linked, so nothing can be preloaded into it"
	}
	return libcMismatch(path, library)
}

func isInterpreter(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }

// isText tells a script with no #! line, which shells run with sh, from a binary for another machine.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256)) // what was read is enough to tell
	return !bytes.Contains(head, []byte{0})
}
