package calls_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// makers are calls that make an object of each kind that a call can be given, and then release it.
var makers = map[string][2]string{
	"context": {"clCreateContextFromType", "clReleaseContext"},
	"queue":   {"clCreateCommandQueue", "clReleaseCommandQueue"},
	"buffer":  {"clCreateBuffer", "clReleaseMemObject"}, "sampler": {"clCreateSampler", "clReleaseSampler"},
	"program": {"clCreateProgramWithIL", "clReleaseProgram"}, "kernel": {"clCreateKernel", "clReleaseKernel"},
	"event": {"clCreateUserEvent", "clReleaseEvent"}, "device": {"clCreateSubDevices", "clReleaseDevice"},
	"svm": {"clSVMAlloc", "clSVMFree"}, "command-buffer": {"clCreateCommandBufferKHR", "clReleaseCommandBufferKHR"},
	"semaphore":    {"clCreateSemaphoreWithPropertiesKHR", "clReleaseSemaphoreKHR"},
	"accelerator":  {"clCreateAcceleratorINTEL", "clReleaseAcceleratorINTEL"},
	"recording":    {"clNewRecordingQCOM", "clReleaseRecordingQCOM"},
	"counter":      {"clCreatePerfCounterAMD", "clReleasePerfCounterAMD"},
	"thread-trace": {"clCreateThreadTraceAMD", "clReleaseThreadTraceAMD"},
}

// callText is a call whose arguments are 0, but for those given by their index.
func callText(call row, given map[int]string) string {
	arguments := slices.Repeat([]string{"0L"}, len(call.parameters))
	for index, text := range given {
		arguments[index] = text
	}
	return fmt.Sprintf("%s(%s);", call.name, strings.Join(arguments, ", "))
}

// handleKind reads the kind that a parameter of the table takes, and where the length of a list is.
func handleKind(parameter string) (kind string, lengthOffset int) {
	_, kind, _ = strings.Cut(parameter, "@")
	switch parameter {
	case "queue", "kernel", "device":
		kind = parameter
	case "waitlist":
		kind = "event[]"
	}
	kind, brackets, _ := strings.Cut(strings.Replace(kind, "address", "svm", 1), "[")
	return kind, map[string]int{"]": -1, "+]": 1}[brackets]
}

// No driver has all of the table, so this one does nothing: its functions return a variable. The handles are
// addresses of no memory. scripts/check-calls holds the table itself to the registry.
func TestEveryHandleOfEveryCall(t *testing.T) {
	t.Parallel()
	var driver, declarations, body strings.Builder
	byName := map[string]row{}
	for _, call := range tableOfCalls(t) {
		byName[call.name] = call
		fmt.Fprintf(&driver, "long %s(void) { return result; }\n", call.name)
		fmt.Fprintf(&declarations, "long %s(%s);\n",
			call.name, strings.TrimPrefix(strings.Repeat(", long", len(call.parameters)), ", "))
	}
	address := 0
	deadHandle := func(kind string) string {
		address += 1 << 12
		handle, create, release := fmt.Sprintf("%#xL", address), byName[makers[kind][0]], byName[makers[kind][1]]
		if kind == "device" {
			body.WriteString(callText(create,
				map[int]string{2: "1", 3: "(long)&(long){" + handle + "}", 4: "(long)&(int){1}"}))
		} else {
			fmt.Fprintf(&body, "result = %s; %s result = 0;", handle, callText(create, nil))
		}
		body.WriteString(callText(release, map[int]string{len(release.parameters) - 1: handle}) + "\n")
		return handle
	}
	missing := map[string]int{}
	for _, call := range tableOfCalls(t) {
		for index, parameter := range call.parameters {
			kind, lengthOffset := handleKind(parameter)
			if kind == "" {
				continue
			}
			handle := deadHandle(kind)
			given := map[int]string{index: handle}
			if lengthOffset != 0 {
				given = map[int]string{index: "(long)(long[]){0, " + handle + "}", index + lengthOffset: "2"}
			}
			body.WriteString(callText(call, given) + "\n")
			missing[call.name+" "+kind]++
		}
	}

	folder := t.TempDir()
	compile := func(name, text string, flags ...string) string {
		if err := os.WriteFile(filepath.Join(folder, name+".c"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		harness.CompileTo(t, filepath.Join(folder, name), filepath.Join(folder, name+".c"), append(flags, "-O0")...)
		return filepath.Join(folder, name)
	}
	library := compile("libidle.so", "long result;\n"+driver.String(), "-shared", "-fPIC")
	program := compile("every",
		"extern long result;\n"+declarations.String()+"int main(void) {\n"+body.String()+"}\n", library)
	_, r := harness.Trace(t, harness.ByRun, program)
	for _, e := range r.Errors {
		if e.Type != "use-after-release" || e.Count != 1 {
			t.Errorf("%s: %s", e.Call, e.Summary)
		}
		missing[e.Call+" "+e.Kind]--
	}
	maps.DeleteFunc(missing, func(_ string, count int) bool { return count == 0 })
	if len(r.Errors) < 400 || len(missing) > 0 {
		t.Errorf("%d errors; missing or surplus: %v", len(r.Errors), missing)
	}
}
