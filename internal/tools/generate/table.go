package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

const tablePath = "internal/trace/calls/calls.txt"

// An operation is what a call does to ownership. Handler is the C function that records it.
type operation struct{ Name, Handler, Doc string }

var operations = []operation{
	{"create", "on_create", "returns a new reference"},
	{"import", "on_create", "returns a new reference to memory that another API owns"},
	{"clone", "on_create", "returns a copy of its parent, which shares the parent's parent"},
	{"link", "on_link", "returns a program, even with an error, and may show it to a callback first"},
	{"array", "on_array", "fills an array with new references"},
	{"retain", "on_count", "takes a reference"},
	{"release", "on_count", "gives a reference up"},
	{"free", "on_free", "frees a pointer"},
	{"enqueue", "on_enqueue", "enqueues a command"},
	{"enqueue-free", "on_enqueue", "enqueues a command that frees pointers, unless it has a callback"},
	{"map", "on_enqueue", "enqueues a command that opens a mapping"},
	{"unmap", "on_enqueue", "enqueues a command that closes a mapping"},
	{"observe", "on_observe", "shows that the program uses OpenCL"},
	{"build", "on_build", "builds a program"},
	{"compile", "on_build", "compiles a program, which then has no kernels yet"},
	{"wait", "on_wait", "waits for a queue or for events"},
	{"complete", "on_complete", "sets a user event's status"},
	{"lookup", "on_lookup", "returns a pointer to an extension function"},
	{"query", "on_query", "answers a question, perhaps with a handle that the program only borrows"},
	{"set-argument", "on_set_argument", "sets a kernel's argument to a handle or a number"},
	{"set-pointer", "on_set_pointer", "sets a kernel's argument to a pointer"},
	{"set-pointers", "on_set_pointers", "may give a kernel a list of pointers that are not arguments"},
	{"callback", "on_callback", "registers a function that the driver calls with the object"},
	{"record", "on_record", "puts a command in a command buffer, which then keeps the command's objects alive"},
	{"use", "on_use", "only uses its handles"},
	{"none", "", "takes and gives no counted handle, and is not wrapped"},
}

// A role is what a parameter means to cltrace. Type matches its declaration in the registry.
type role struct{ Name, Type, Doc string }

var roles = []role{
	{"object", `^(cl_\w+|void\*)$`, "the handle or pointer that the call acts on"},
	{"parent", `^cl_(context|program|kernel|mem|device_id|command_queue)$`, "what the new object keeps alive"},
	{"errcode", `^cl_int\*$`, "where the error goes"},
	{"flags", `^cl_\w*mem_flags\w*$`, "memory flags"},
	{"size", `^(size_t|cl_uint)$`, "requested bytes; for a pipe, those of one packet; or the size of value"},
	{"properties", `_properties\w*\*$`, "pairs of name and value, ended by 0"},
	{"bits", `^cl_command_queue_properties$`, "a queue's properties as one bit field"},
	{"device", `^cl_device_id$`, "a queue's device"},
	{"name", `^char\*$`, "a kernel's or a function's name"},
	{"format", `^cl_image_format\*$`, "an image's format"},
	{"shape", `^cl_image_desc\*$`, "an image's description"},
	{"width", `^size_t$`, "an image's width"},
	{"height", `^size_t$`, "an image's height"},
	{"depth", `^size_t$`, "an image's depth"},
	{"region", `^void\*$`, "a sub-buffer's origin and size"},
	{"count", `^cl_uint$`, "the length of list or strings, or a pipe's packets"},
	{"list", `\*$`, "handles or pointers"},
	{"made", `^cl_uint\*$`, "where the number of new references goes"},
	{"strings", `^char\*\*$`, "a program's source"},
	{"lengths", `^size_t\*$`, "the lengths of strings"},
	{"options", `^char\*$`, "build options"},
	{"callback", `CL_CALLBACK`, "a function for the driver to call"},
	{"data", `^void\*$`, "the callback's argument"},
	{"queue", `^cl_command_queue$`, "a command's queue"},
	{"kernel", `^cl_kernel$`, "the kernel launched"},
	{"blocking", `^cl_bool$`, "whether the call waits"},
	{"source", `^void\*$`, "the memory that a transfer reads"},
	{"target", `^void\*$`, "the memory that it writes"},
	{"length", `^size_t$`, "its bytes, if they are in one piece"},
	{"origin", `^size_t\*$`, "where its rectangle starts in the host's memory"},
	{"extent", `^size_t\*$`, "the width, height and depth of its rectangle or image"},
	{"row-pitch", `^size_t$`, "the bytes from row to row in the host's memory"},
	{"slice-pitch", `^size_t$`, "and from slice to slice"},
	{"host", `^void\*$`, "the memory that a new memory object may be made over"},
	{"access", `^cl_map_flags$`, "what a memory object is mapped for"},
	{"pointer", `^void\*$`, "a mapping's address"},
	{"waits", `^cl_uint$`, "the length of waitlist"},
	{"waitlist", `^cl_event\*$`, "the events that a command waits for"},
	{"event", `^cl_event\*$`, "where a command's event goes"},
	{"status", `^cl_int$`, "a user event's new status"},
	{"platform", `^cl_platform_id$`, "the platform that is asked"},
	{"what", `^cl_\w+_info\w*$`, "the name of what is asked for or set"},
	{"room", `^size_t$`, "the size of answer"},
	{"answer", `^void\*$`, "where a query's answer goes"},
	{"answered", `^size_t\*$`, "where its size goes"},
	{"index", `^cl_uint$`, "which argument of a kernel is set"},
	{"value", `^void\*$`, "what it is set to"},
	{"added", `^cl_command_properties_khr\*$`, "properties that earlier versions of the call do not have"},
}

// kinds are numbered from 1 in traces, so new ones go at the end.
var kinds = strings.Fields(`context queue buffer image pipe sampler program kernel event device svm usm mapping
	command-buffer semaphore accelerator recording counter thread-trace`)

type row struct {
	Name      string
	Operation operation
	Kind      string // "none" for a call that makes and frees nothing
	Slot      int    // -1 for a call with no dispatch slot
	Roles     []string
	Uses      []use
}

// Position is that of the parameter with a role, from 1, or 0 if there is none.
func (r row) Position(role string) int { return slices.Index(r.Roles, role) + 1 }

// Plain reports whether no parameter has a role.
func (r row) Plain() bool {
	return !slices.ContainsFunc(r.Roles, func(name string) bool { return name != "_" })
}

// Shortcut names the function in shim/internal/call/shortcut.h that the exported symbol calls, if there is one.
func (r row) Shortcut() string {
	if r.Operation.Handler == "on_count" {
		return "shortcut_" + r.Operation.Name
	}
	return map[string]string{
		"clCreateBuffer": "shortcut_buffer", "clSetKernelArg": "shortcut_argument",
		"clEnqueueReadBuffer": "shortcut_transfer", "clEnqueueWriteBuffer": "shortcut_transfer",
	}[r.Name]
}

func readTable(path string) ([]row, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var rows []row
	for i, line := range strings.Split(string(text), "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		next, err := parseRow(fields)
		if err == nil && slices.ContainsFunc(rows, func(r row) bool { return r.Name == next.Name }) {
			err = fmt.Errorf("%s has a row already", next.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		rows = append(rows, next)
	}
	return rows, nil
}

func parseRow(fields []string) (row, error) {
	if len(fields) < 4 {
		return row{}, fmt.Errorf("a row needs a name, an operation, a kind, a slot and its parameters")
	}
	r := row{Name: fields[0], Kind: fields[2], Slot: -1}
	at := slices.IndexFunc(operations, func(o operation) bool { return o.Name == fields[1] })
	if at < 0 {
		return r, fmt.Errorf("unknown operation %q", fields[1])
	}
	r.Operation = operations[at]
	if r.Kind == "-" {
		r.Kind = "none"
	} else if !slices.Contains(kinds, r.Kind) {
		return r, fmt.Errorf("unknown kind %q", r.Kind)
	}
	if fields[3] != "-" {
		var err error
		r.Slot, err = strconv.Atoi(fields[3])
		if err != nil {
			return r, fmt.Errorf("the slot %q is not a number", fields[3])
		}
	}
	err := r.readParameters(fields[4:])
	return r, err
}

func findRole(name string) (role, bool) {
	at := slices.IndexFunc(roles, func(r role) bool { return r.Name == name })
	if at < 0 {
		return role{}, false
	}
	return roles[at], true
}

func sortedByName(rows []row) []row {
	return slices.SortedFunc(slices.Values(rows), func(a, b row) int { return strings.Compare(a.Name, b.Name) })
}
