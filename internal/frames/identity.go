package frames

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/report"
)

// Identity is what tells frames apart. The address counts only where there is no line,
// so that an unrolled loop is one site.
func Identity(f *report.Frame) report.Frame {
	id := report.Frame{
		Function: f.Function, File: f.File, Line: f.Line, Module: f.Module, BuildID: f.BuildID, Language: f.Language,
	}
	if f.Line <= 0 {
		id.Offset = f.Offset
	}
	return id
}

// Numbers gives a small number to each Identity.
type Numbers struct {
	ofIdentity map[report.Frame]uint32
	ofFrame    map[*report.Frame]uint32
}

// NewNumbers starts with none.
func NewNumbers() *Numbers { return &Numbers{map[report.Frame]uint32{}, map[*report.Frame]uint32{}} }

// Of returns the number of a frame's Identity.
func (numbers *Numbers) Of(f *report.Frame) uint32 {
	number, known := numbers.ofFrame[f]
	if known {
		return number
	}
	if number, known = numbers.ofIdentity[Identity(f)]; !known {
		number = uint32(len(numbers.ofIdentity))
		numbers.ofIdentity[Identity(f)] = number
	}
	numbers.ofFrame[f] = number
	return number
}

// Key is equal for stacks that are the same but for the interpreter's frames.
func (numbers *Numbers) Key(stack report.Stack) string {
	key := make([]byte, 0, 64)
	for _, f := range stack {
		if !f.Interpreter {
			key = binary.AppendUvarint(key, uint64(numbers.Of(f)))
		}
	}
	return string(key)
}

// CompareStacks orders stacks by their files and lines.
func CompareStacks(a, b report.Stack) int { return slices.CompareFunc(a, b, CompareFrames) }

// CompareFrames orders frames by their files and lines.
func CompareFrames(a, b *report.Frame) int {
	if a == b {
		return 0
	}
	order := cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Module, b.Module))
	if order == 0 && a.Line == 0 {
		return cmp.Compare(a.Offset, b.Offset)
	}
	return order
}

// StableName is the part of a frame that survives a rebuild. Code with no names counts by its module.
func StableName(f *report.Frame) string {
	switch {
	case f.Interpreter || IsRuntime(f):
		return noName
	case f.Language == "python":
		return filepath.Base(f.File) + ":" + f.Function
	case f.Function == "":
		name, _, _ := strings.Cut(filepath.Base(f.Module), ".")
		return name
	}
	return f.Function
}

// IsNative reports whether a frame takes its name from the symbols of a binary, and that name counts.
func IsNative(f *report.Frame) bool {
	return f.Module != "" && f.Language == "" && !f.Interpreter && !IsRuntime(f)
}

// noName stands for a frame that a hash leaves out. The empty name is that of an unknown module.
const noName = "\x00"

// Hash is a fingerprint without its number: that of some words and of the stable names of a stack's
// frames, in which recursion counts once. Stored baselines depend on it: it must not change.
func Hash(words, names []string) string {
	names = slices.Compact(slices.DeleteFunc(names, func(name string) bool { return name == noName }))
	sum := sha256.Sum256([]byte(strings.Join(slices.Concat(words, names), "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

// StableNames remembers each frame's StableName, which is slow to find.
type StableNames map[*report.Frame]string

// Hash is that of some words and a stack.
func (known StableNames) Hash(words []string, stack report.Stack) string {
	names := make([]string, 0, 64)
	for _, f := range stack {
		if known[f] == "" {
			known[f] = StableName(f)
		}
		names = append(names, known[f])
	}
	return Hash(words, names)
}

// NumberAlike makes equal hashes differ, by adding "-2", "-3" and so on in the order that compare gives.
func NumberAlike(hashes []string, compare func(a, b int) int) {
	alike := map[string][]int{}
	for i, hash := range hashes {
		alike[hash] = append(alike[hash], i)
	}
	for hash, group := range alike {
		slices.SortFunc(group, func(a, b int) int { return cmp.Or(compare(a, b), a-b) })
		for n, i := range group[1:] {
			hashes[i] = fmt.Sprintf("%s-%d", hash, n+2)
		}
	}
}
