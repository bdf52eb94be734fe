package describe

import (
	"maps"
	"slices"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
	"cltrace/report"
)

func raw(words ...uint64) string { return string(record.Bytes(words)) }

func TestObject(t *testing.T) {
	type recorded = map[record.Key]string
	type told = map[string]string
	for _, c := range []struct {
		call   string
		kind   calls.Kind
		object snapshot.Object
		want   told
	}{
		{"clCreateContext", calls.Context, snapshot.Object{Details: recorded{
			record.KeyDevices: "a\x00b\x00", record.KeyPlatform: "p\x00",
			record.KeyProperties: raw(0x1084, 0x10, 0x9999, 1),
		}}, told{"devices": "a, b", "platform": "p", "properties": "CL_CONTEXT_PLATFORM=0x10, 0x9999=0x1"}},
		{"clCreateCommandQueue", calls.Queue, snapshot.Object{Details: recorded{
			record.KeyDevices: "a\x00", record.KeyProperties: raw(0x1093, 2, 0x1094, 64),
		}},
			told{"device": "a", "properties": "CL_QUEUE_PROPERTIES=CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_SIZE=64"}},
		{"clCreateSubBuffer", calls.Buffer,
			snapshot.Object{Flags: 1<<2 | 1<<30, Details: recorded{record.KeyRegion: raw(128, 2048)}},
			told{"flags": "CL_MEM_READ_ONLY|0x40000000", "region": "2.0 KiB at offset 128"}},
		{"clCreateImage", calls.Image,
			snapshot.Object{Details: recorded{record.KeyImage: raw(0x10b6, 0x10de, 0x10f3, 8, 4, 0, 2)}},
			told{"format": "CL_BGRA CL_FLOAT", "shape": "2D 8x4, 2 layers"}},
		{"clCreateProgramWithSource", calls.Program,
			snapshot.Object{Context: 0x20, ContextDevices: "a\x00", Details: recorded{
				record.KeyBuildResult: raw(1<<32-11, 0, 0), record.KeyKernelNames: "f;g\x00",
				record.KeyBinarySizes: raw(10, 2048),
			}}, told{
				"origin": "source", "context": "0x20", "devices": "a",
				"build_result": "failed with CL_BUILD_PROGRAM_FAILURE",
				"kernels":      "f, g", "binary_sizes": "10 B, 2.0 KiB",
			}},
		{"clEnqueueMarkerWithWaitList", calls.Event,
			snapshot.Object{Details: recorded{record.KeyEventStatus: raw(3), record.KeyDriverCount: raw(2)}},
			told{"command": "Marker", "status": "queued", "driver_references": "2"}},
		{
			"clCreateUserEvent", calls.Event, snapshot.Object{Pending: true},
			told{"command": "UserEvent", "status": "never completed"},
		},
	} {
		if got := Object(c.object, c.kind, calls.Named(c.call), ""); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.call, got, c.want)
		}
	}
}

// A damaged trace may cut a detail anywhere.
func TestAnyDetailOfAnyLengthHasAPlaceInTheOrder(t *testing.T) {
	for key := range record.Key(64) {
		for size := range 70 {
			o := snapshot.Object{Details: map[record.Key]string{key: string(slices.Repeat([]byte{0xff}, size))}}
			for name := range Object(o, calls.Program, calls.Named("clLinkProgram"), "k") {
				if !slices.Contains(report.DetailOrder, name) {
					t.Fatalf("%s would never be shown", name)
				}
			}
		}
	}
}
