package runner

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Such a program runs only where an emulator is registered, so the tests of the CLI cannot start one.
func TestAnotherArchitectureIsNamed(t *testing.T) {
	const ours, machineOffset = "/bin/sh", 18
	binaryFile, err := os.ReadFile(ours)
	if err != nil {
		t.Fatal(err)
	}
	binary.LittleEndian.PutUint16(binaryFile[machineOffset:], uint16(elf.EM_RISCV))
	theirs := filepath.Join(t.TempDir(), "app")
	if err := os.WriteFile(theirs, binaryFile, 0o700); err != nil {
		t.Fatal(err)
	}
	if why := WhyUnseen(theirs, ours); !strings.Contains(why, "another architecture (EM_RISCV)") {
		t.Error(why)
	}
}
