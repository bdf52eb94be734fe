package calls_test

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

type row struct {
	name, operation, slot string
	parameters            []string
}

func tableOfCalls(t *testing.T) []row {
	text, err := os.ReadFile(filepath.Join(harness.Root(), "internal", "trace", "calls", "calls.txt"))
	if err != nil {
		t.Fatal(err)
	}
	var rows []row
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); strings.HasPrefix(line, "cl") {
			rows = append(rows, row{fields[0], fields[1], fields[3], fields[4:]})
		}
	}
	return rows
}

// Every further symbol could take the place of one of the program's.
func TestExports(t *testing.T) {
	t.Parallel()
	wanted := []string{
		"dlsym", "dlvsym", "dlclose", "on_exit", "quick_exit", "__cxa_at_quick_exit", "__asan_default_options",
		"execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe", "fexecve", "posix_spawn", "posix_spawnp",
		"execveat", "popen", "system", "dup2", "dup3", "freopen", "freopen64", "prctl", "syscall",
		"exit", "_exit", "_Exit",
		"clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer",
		"cltrace_api_name", "cltrace_api_intend", "cltrace_api_count", "cltrace_api_checkpoint",
		"cltrace_api_leaks_since",
		"cltrace_api_scope_begin", "cltrace_api_scope_end", "setenv", "unsetenv", "putenv",
		"free", "realloc", "munmap",
	}
	for _, call := range tableOfCalls(t) {
		if call.operation != "none" {
			wanted = append(wanted, call.name)
		}
	}
	file, err := elf.Open(harness.Library())
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, symbol := range symbols {
		at := slices.Index(wanted, symbol.Name)
		if symbol.Section == elf.SHN_UNDEF || elf.ST_BIND(symbol.Info) == elf.STB_LOCAL {
			continue
		} else if at < 0 {
			t.Errorf("%s is exported", symbol.Name)
		} else {
			wanted = slices.Delete(wanted, at, at+1)
		}
	}
	if len(wanted) > 0 {
		t.Errorf("not exported: %v", wanted)
	}
	if needed, err := file.ImportedLibraries(); err != nil || slices.ContainsFunc(needed, func(name string) bool {
		return strings.Contains(name, "OpenCL")
	}) {
		t.Errorf("it needs %v (%v)", needed, err)
	}
}

// The compiler is the judge: a slot must be the member's place, and a call with no slot must not be a member.
func TestDispatchSlots(t *testing.T) {
	t.Parallel()
	var slots, others strings.Builder
	for _, call := range tableOfCalls(t) {
		switch {
		case call.slot == "-":
			fmt.Fprintf(&others, "char %s;\n", call.name)
		case call.name == "clGetKernelSuggestedLocalWorkSize":
			// Headers before OpenCL 3.1 lack it. It follows the last member of 3.0.
			fmt.Fprintf(&slots, "_Static_assert(offsetof(cl_icd_dispatch, clSetContextDestructorCallback) == "+
				"(%s - 1) * sizeof(void *), %q);\n", call.slot, call.name)
		default:
			fmt.Fprintf(&slots, "_Static_assert(offsetof(cl_icd_dispatch, %s) == %s * sizeof(void *), %[1]q);\n",
				call.name, call.slot)
		}
	}
	source := filepath.Join(t.TempDir(), "slots.c")
	text := lines("#define CL_TARGET_OPENCL_VERSION 300", "#include <CL/cl_icd.h>",
		"#include <stddef.h>", slots.String(),
		"struct distinct { struct _cl_icd_dispatch;", others.String(), "};")
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	harness.Compile(t, source, "-fsyntax-only", "-fms-extensions")
}
