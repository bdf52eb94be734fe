package stacks

import (
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"cltrace/internal/frames"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
	"cltrace/report"
)

type nativeKey struct {
	module  snapshot.Module
	address uint64
}

// Peek returns the frames of the stack that the process knows by a number. They last until the next call of Peek or
// Stack, and so cost no memory.
func (p *Process) Peek(id uint32) report.Stack {
	p.words, p.peeked = p.Stacks.Get(id, p.words).Frames, p.peeked[:0]
	for _, word := range p.words {
		part, known := p.ofWord[word]
		if !known {
			part = p.symbolize(word)
			p.ofWord[word] = part
		}
		p.peeked = append(p.peeked, part...)
	}
	markCgoStubs(p.peeked)
	return withoutDotnetHost(p.peeked)
}

// symbolize returns the frames of one word of a raw stack. There are several where calls were inlined.
func (p *Process) symbolize(word uint64) report.Stack {
	set := p.set
	module, address := record.SplitFrame(word)
	if module == record.ScriptModule {
		script := p.Scripts[uint32(address)]
		if set.scripts[script] == nil {
			set.scripts[script] = report.Stack{p.scriptFrame(script)}
			set.Frames = append(set.Frames, set.scripts[script]...)
		}
		return set.scripts[script]
	}
	key := nativeKey{p.Modules[module], address}
	if set.native[key] == nil {
		set.native[key] = set.nativeFrames(key.module, address)
		set.Frames = append(set.Frames, set.native[key]...)
	}
	return set.native[key]
}

// goPlumbing matches the functions that start a goroutine or carry its call to C. They are folded away like an
// interpreter's, which also keeps them out of fingerprints: cgo's names hold a hash of the package's source.
var goPlumbing = regexp.MustCompile(`^runtime\.(asmcgocall|cgocall|main|goexit)$|^(_cgo_[0-9a-f]+|.+\.)_C2?func_`)

// markCgoStubs finds cgo's C stubs by their caller, because they have no name in a stripped program.
func markCgoStubs(stack report.Stack) {
	for i := 1; i < len(stack); i++ {
		if stub := stack[i-1]; stub.Function == "" && stack[i].Function == "runtime.asmcgocall" {
			stub.Interpreter, stub.Owner = true, report.Glue
		}
	}
}

var interpreterModule = regexp.MustCompile(`^(python[0-9.]*[dt]?|libpython[0-9].*|libjvm\.so|libjli\.so|libjava\.so)$`)

// Module is a binary as package symbols takes it.
func Module(m snapshot.Module) symbols.Module {
	buildID := hex.EncodeToString([]byte(m.BuildID))
	return symbols.Module{Path: m.Path, BuildID: buildID, Size: int64(m.Size), ModTime: int64(m.Modified), Root: m.Root}
}

func (set *Set) nativeFrames(m snapshot.Module, address uint64) report.Stack {
	module := Module(m)
	resolved := set.Resolver.Resolve(module, address)
	if len(resolved) == 0 {
		resolved = []symbols.Frame{{}}
	}
	var stack report.Stack
	for _, f := range resolved {
		stack = append(stack, &report.Frame{
			Function: f.Function, File: f.File, Line: f.Line, Inlined: f.Inlined, Module: m.Path, Offset: address,
			Symbol: f.Symbol, BuildID: module.BuildID, Source: set.Resolver.Source(module, f.File, f.Line),
			Interpreter: interpreterModule.MatchString(filepath.Base(m.Path)) || goPlumbing.MatchString(f.Function),
		})
	}
	return stack
}

func (p *Process) scriptFrame(script snapshot.Script) *report.Frame {
	if script.Language == jitLanguage {
		return jitFrame(script.Function)
	}
	const python = 1
	frame := &report.Frame{Function: script.Function, File: script.File, Line: int(int32(script.Line)), Language: "python"}
	if cell, isCell := p.Holders.Cell(script.File); isCell {
		frame.File = fmt.Sprintf("In[%d]", cell.Number)
		if frame.Line > 0 && frame.Line <= len(cell.Lines) {
			frame.Source = strings.TrimSpace(cell.Lines[frame.Line-1])
		}
		return frame
	}
	source := script.File
	if script.Language != python {
		frame.Language = "java"
		source, _ = filepath.Abs(frames.JavaSource(script.File, "."))
	}
	frame.Source = p.set.Resolver.Source(symbols.Module{}, source, frame.Line)
	return frame
}
