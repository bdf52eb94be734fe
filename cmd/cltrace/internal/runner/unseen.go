package runner

import (
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// WhyUnseen gives the likeliest reason why a command made no OpenCL call that the library saw.
func WhyUnseen(path, library string) string {
	info, err := os.Stat(path)
	capabilities, _ := unix.Getxattr(path, "security.capability", nil)
	name, program, ours := filepath.Base(path), inspect(path), inspect(library)
	isELF := program.Class != elf.ELFCLASSNONE
	switch {
	case err == nil && info.Mode()&(os.ModeSetuid|os.ModeSetgid) != 0:
		return path + " is set-id, so the dynamic linker may ignore LD_PRELOAD"
	case capabilities > 0:
		return path + " has file capabilities, so the dynamic linker may ignore LD_PRELOAD"
	case slices.Contains([]string{"sudo", "su", "doas", "ssh", "docker", "podman"}, name):
		return name + " starts the program with the environment cleared; put `cltrace run` after it"
	case name == "oclgrind":
		return "oclgrind preloads its own OpenCL ahead of the library; put `cltrace run` after it"
	case isELF && (program.Machine != ours.Machine || program.Class != ours.Class):
		return path + " is built for another architecture (" + program.Machine.String() + ") than the library"
	case isELF && program.linker == nil:
		return path + " is statically linked, so nothing can be preloaded into it"
	}
	return cmp.Or(libcMismatch(path, library), "the program did not use OpenCL, or used it in a process that is "+
		"static or set-id, that lost LD_PRELOAD or that was under another `cltrace run`")
}
