package calls_test

import (
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

const source = "\n// filters\nkernel void blur(global int *p) { p[0]++; " +
	"} kernel void sharpen(global int *p) { p[0]--; }"

// details has a pattern for each detail of the object that a call made.
type details map[string]map[string]string

func (d details) check(t *testing.T, r *report.Report, present bool) {
	t.Helper()
	for call, patterns := range d {
		at := slices.IndexFunc(r.Leaks, func(leak *report.Finding) bool { return leak.Call == call })
		if at < 0 {
			t.Fatalf("no leak from %s", call)
		}
		object := r.Leaks[at].Objects[0]
		if object.Thread != r.Processes[0].PID || object.References != 1 {
			t.Errorf("%s: %+v", call, object)
		}
		for name, pattern := range patterns {
			got, found := object.Details[name]
			if found != present || found && !regexp.MustCompile("^"+pattern+"$").MatchString(got) {
				t.Errorf("%s: %s is %q, want %q (present: %t)", call, name, got, pattern, present)
			}
		}
	}
}

func TestDetails(t *testing.T) {
	t.Parallel()
	hash := fnv.New64a()
	hash.Write([]byte(source))
	always := details{
		"clCreateContext": {
			"devices": ".+", "platform": "Portable Computing Language", "properties": "CL_CONTEXT_PLATFORM=0x.+",
		},
		"clCreateCommandQueue": {"device": ".+", "properties": "CL_QUEUE_PROPERTIES=.*PROFILING_ENABLE"},
		"clCreateBuffer":       {"flags": `.*READ_ONLY\|.*ALLOC_HOST_PTR`},
		"clCreateSubBuffer":    {"region": "512 .* at offset 1024"},
		"clCreateImage":        {"flags": ".*WRITE_ONLY", "format": ".*RGBA .*FLOAT", "shape": "2D 16x8"},
		"clCreateProgramWithSource": {
			"context": "0x.+", "devices": ".+", "origin": "source", "source_size": fmt.Sprint(len(source), " .*"),
			"source_hash": fmt.Sprintf("%016x", hash.Sum64()), "first_line": "// filters",
			"build_options": "-DFAST", "build_result": "built", "kernels": "blur, sharpen",
		},
		"clCreateKernel":         {"kernel": "blur"},
		"clEnqueueNDRangeKernel": {"kernel": "blur", "command": ".+"},
	}
	onRequest := details{
		"clCreateContext":      {"driver_references": `\d+`},
		"clCreateCommandQueue": {"driver_references": `\d+`},
		"clCreateImage":        {"driver_references": "1"},
		"clCreateKernel":       {"driver_references": `\d+`},
		"clCreateProgramWithSource": {
			"driver_references": "2", "binary_sizes": `[1-9].*B`, "source": regexp.QuoteMeta(source),
		},
		"clEnqueueNDRangeKernel": {"driver_references": `\d+`, "status": "(?i).*complete"},
	}
	for _, mode := range harness.Modes {
		for _, asked := range []bool{false, true} {
			_, r := harness.Trace(t, mode, fmt.Sprint("CLTRACE_ASK_DRIVER=", asked),
				fmt.Sprint("CLTRACE_KEEP_SOURCE=", asked), linked(t, "details.c"), "each_kind")
			always.check(t, r, true)
			onRequest.check(t, r, asked)
		}
	}
}
