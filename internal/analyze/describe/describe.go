// Package describe puts what the shim recorded of an object into words. It knows
// OpenCL's constants, and is the reading side of shim/internal/call/describe.c.
package describe

import (
	"encoding/binary"
	"fmt"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// Object returns the details of an object that a call made. Kernel is its kernel's name, if it has one.
func Object(o snapshot.Object, kind calls.Kind, call calls.ID, kernel string) map[string]string {
	details := map[string]string{}
	put := func(name, value string) {
		if value != "" {
			details[name] = value
		}
	}
	put("kernel", kernel)
	for key, raw := range o.Details {
		putRecorded(put, key, raw, kind)
	}
	switch kind {
	case calls.Buffer, calls.Image, calls.Pipe, calls.SVM:
		put("flags", bitNames(uint64(o.Flags), memoryFlags))
	case calls.Event:
		put("command", commandOf(call))
		if o.Pending {
			put("status", "never completed")
		}
	case calls.Program:
		put("origin", origins[call.String()])
		put("devices", names(o.ContextDevices))
		if o.Context != 0 {
			put("context", fmt.Sprintf("%#x", o.Context))
		}
	}
	return details
}

func putRecorded(put func(name, value string), key record.Key, raw string, kind calls.Kind) {
	w := words(raw, 7)
	switch key {
	case record.KeyDevices:
		if kind == calls.Context {
			put("devices", names(raw))
		} else {
			put("device", names(raw))
		}
	case record.KeyPlatform:
		put("platform", record.Trim(raw))
	case record.KeyProperties:
		put("properties", properties(w[:len(raw)/16*2]))
	case record.KeyImage:
		put("format", nameOf(w[0], channelOrders)+" "+nameOf(w[1], channelTypes))
		put("shape", shape(w[2], w[3], w[4], w[5], w[6]))
	case record.KeyRegion:
		put("region", fmt.Sprintf("%s at offset %d", plain.Bytes(w[1]), w[0]))
	case record.KeySourceSummary:
		put("source_size", plain.Bytes(w[0]))
		put("source_hash", fmt.Sprintf("%016x", w[1]))
	case record.KeyFirstLine:
		put("first_line", raw)
	case record.KeySource:
		put("source", raw)
	case record.KeyBuildOptions:
		put("build_options", raw)
	case record.KeyBuildResult:
		put("build_result", buildResult(int32(w[0]), w[1], w[2] != 0))
	case record.KeyKernelNames:
		put("kernels", strings.ReplaceAll(record.Trim(raw), ";", ", "))
	case record.KeyDriverCount:
		put("driver_references", fmt.Sprint(uint32(w[0])))
	case record.KeyBinarySizes:
		var sizes []string
		for _, size := range w[:len(raw)/8] {
			sizes = append(sizes, plain.Bytes(size))
		}
		put("binary_sizes", strings.Join(sizes, ", "))
	case record.KeyEventStatus:
		put("status", eventStatus(int32(w[0])))
	}
}

// words reads a detail as words, padded with zeros to a least number.
func words(raw string, least int) []uint64 {
	out := make([]uint64, max(least, (len(raw)+7)/8))
	padded := append([]byte(raw), make([]byte, 8*len(out)-len(raw))...)
	for i := range out {
		out[i] = binary.LittleEndian.Uint64(padded[8*i:])
	}
	return out
}

func names(raw string) string { return strings.ReplaceAll(record.Trim(raw), "\x00", ", ") }

func nameOf(value uint64, known map[uint64]string) string {
	if name, found := known[value]; found {
		return name
	}
	return fmt.Sprintf("%#x", value)
}

func bitNames(bits uint64, known map[uint64]string) string {
	var set []string
	for bit := uint64(1); bit != 0; bit <<= 1 {
		if bits&bit != 0 {
			set = append(set, nameOf(bit, known))
		}
	}
	return strings.Join(set, "|")
}

func properties(pairs []uint64) string {
	var list []string
	for ; len(pairs) > 0; pairs = pairs[2:] {
		name, value := nameOf(pairs[0], propertyNames), fmt.Sprintf("%#x", pairs[1])
		switch name {
		case "CL_QUEUE_PROPERTIES":
			if pairs[1] != 0 {
				value = bitNames(pairs[1], queueFlags)
			}
		case "CL_QUEUE_SIZE":
			value = fmt.Sprint(pairs[1])
		}
		list = append(list, name+"="+value)
	}
	return strings.Join(list, ", ")
}

func shape(imageType, width, height, depth, layers uint64) string {
	switch imageType {
	case 0x10f1:
		return fmt.Sprintf("2D %dx%d", width, height)
	case 0x10f2:
		return fmt.Sprintf("3D %dx%dx%d", width, height, depth)
	case 0x10f3:
		return fmt.Sprintf("2D %dx%d, %s", width, height, plain.Count(layers, "layer"))
	case 0x10f5:
		return fmt.Sprintf("1D %d, %s", width, plain.Count(layers, "layer"))
	}
	return fmt.Sprintf("1D %d", width)
}

func buildResult(code int32, call uint64, hasCallback bool) string {
	switch {
	case code != 0:
		return "failed with " + calls.Status(code).String()
	case hasCallback:
		return "started; the result went to a callback"
	case call == uint64(calls.Named("clCompileProgram")):
		return "compiled"
	}
	return "built"
}

func eventStatus(status int32) string {
	if status < 0 || status > 3 {
		return calls.Status(status).String()
	}
	return [...]string{"complete", "running", "submitted", "queued"}[status]
}

func commandOf(call calls.ID) string {
	if command, isCommand := strings.CutPrefix(call.String(), "clEnqueue"); isCommand {
		return strings.TrimSuffix(command, "WithWaitList")
	}
	return strings.TrimPrefix(call.String(), "clCreate")
}
