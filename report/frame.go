package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Frame is one function of a stack. A report stores each frame once, however many stacks pass through it.
type Frame struct {
	Function string `json:"function"`           // empty when unknown
	File     string `json:"file"`               // empty when unknown
	Line     int    `json:"line"`               // 0 when unknown
	Module   string `json:"module"`             // the binary's path; empty for Python and Java
	BuildID  string `json:"build_id,omitempty"` // of the binary, in hex
	Offset   uint64 `json:"offset,omitempty"`
	Language string `json:"language,omitempty"` // "python", "java", "dotnet" or "jit"; empty for native code
	Source   string `json:"source,omitempty"`   // the line's text, trimmed
	Inlined  bool   `json:"inlined,omitempty"`
	// Symbol is the mangled name of a C++ or Rust function. Where one site has several instances of a
	// template, it has them all, with spaces between.
	Symbol string `json:"symbol,omitempty"`
	// Interpreter marks the native frames of CPython and the JVM, and the stubs of cgo and .NET. Readers fold them
	// away.
	Interpreter bool  `json:"interpreter,omitempty"`
	Owner       Owner `json:"owner,omitempty"`
	// Opens is the name under which File opens from the reader's folder. File stands in if it is empty.
	Opens string `json:"-"`
}

// Stack refers to frames of Report.Frames, from the innermost outwards.
type Stack []*Frame

// At returns the frame at a position, or an empty one if the stack has none there.
func (s Stack) At(position int) *Frame {
	if position < 0 || position >= len(s) {
		return &Frame{}
	}
	return s[position]
}

// HasScript reports whether any frame is of a language that is interpreted or compiled as it runs.
func (s Stack) HasScript() bool {
	return slices.ContainsFunc(s, func(f *Frame) bool { return f.Language != "" })
}

// WithoutInterpreter leaves out the interpreter's frames, which vary as that warms up. It copies only if there are any.
func (s Stack) WithoutInterpreter() Stack {
	isInterpreter := func(f *Frame) bool { return f.Interpreter }
	if !slices.ContainsFunc(s, isInterpreter) {
		return s
	}
	return slices.DeleteFunc(slices.Clone(s), isInterpreter)
}

// location words where a frame is, given the form in which to show its file. It alone chooses between a line and an
// address.
func (f *Frame) location(file string) string {
	switch {
	case f.File != "" && f.Line > 0:
		return fmt.Sprintf("%s:%d", file, f.Line)
	case f.Language != "" && f.File == "" && f.Function != "":
		return f.Function // JIT-compiled code has no lasting address
	case f.Module != "":
		return fmt.Sprintf("%s+%#x", filepath.Base(f.Module), f.Offset)
	case f.File != "":
		return filepath.Base(f.File)
	}
	return "unknown code"
}

// Brief is the frame in a few characters: "train.py:41", or "libfoo.so+0x1a2b" with no line.
func (f *Frame) Brief() string { return f.location(filepath.Base(f.File)) }

// Title is Brief for a heading, where a function's name says more than an offset.
func (f *Frame) Title() string {
	if f.Line <= 0 && f.Function != "" && f.Module != "" {
		return f.Function + " (" + filepath.Base(f.Module) + ")"
	}
	return f.Brief()
}

// Opened is Brief with a path that an editor can open: "src/train.py:41".
func (f *Frame) Opened() string { return f.location(cmp.Or(f.Opens, f.File)) }

// Where is Opened, or Title for a frame with no line.
func (f *Frame) Where() string {
	if f.File != "" && f.Line > 0 {
		return f.Opened()
	}
	return f.Title()
}

// Path is Brief with the file's whole path.
func (f *Frame) Path() string { return f.location(f.File) }

// Label is the frame's function and Path.
func (f *Frame) Label() string { return strings.TrimSpace(f.Function + " " + f.Path()) }

// Owner says whose code a frame is. The zero value means that it has not been decided.
type Owner uint8

// The owners. Only Own and Library code can be a place.
const (
	Own        Owner = iota + 1 // the reader can edit it
	Library                     // an installed package
	Glue                        // a runtime, an interpreter, the ICD loader, an installed header or generated code
	Trampoline                  // a binding's line through which different OpenCL functions are reached
	Runner                      // a test runner or a launcher of workers, whose callers only start it
)

var ownerNames = []string{"", "own", "library", "glue", "trampoline", "runner"}

func (o Owner) String() string { return ownerNames[o] }

// MarshalText gives the owner's name in the JSON document.
func (o Owner) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText leaves a name of a later release undecided.
func (o *Owner) UnmarshalText(name []byte) error {
	*o = Owner(max(0, slices.Index(ownerNames, string(name))))
	return nil
}
