//go:build integration

package stacks_test

import "testing"

// The emulated processor signs return addresses, with an algorithm that is quick to emulate.
var arm64 = target{
	arch:     "arm64",
	compiler: "aarch64-linux-gnu-gcc",
	flags:    []string{"-mbranch-protection=standard"},
	emulator: []string{"qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu"},
}

func TestArm64(t *testing.T) { arm64.test(t) }

func TestGoCallersOnArm64(t *testing.T) { arm64.testGo(t) }
