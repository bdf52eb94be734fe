package analyze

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

// frameID is a position in a frameTable.
type frameID uint32

// frameTable symbolizes each address once, for all stacks and processes.
type frameTable struct {
	resolver *symbols.Resolver
	all      []*report.Frame
	// identities is equal for the frames that are one line, such as the copies in an unrolled loop.
	identities []uint32
	numbers    *frames.Numbers
	native     map[nativeKey][]frameID
	scripts    map[snapshot.Script][]frameID
}

type nativeKey struct {
	module  snapshot.Module
	address uint64
}

func newFrameTable(resolver *symbols.Resolver) *frameTable {
	return &frameTable{
		resolver: resolver, numbers: frames.NewNumbers(),
		native: map[nativeKey][]frameID{}, scripts: map[snapshot.Script][]frameID{},
	}
}

// appendStack appends the frames of the stack that a process knows by a number.
func (t *frameTable) appendStack(ids []frameID, p *traced, stack uint32) []frameID {
	p.words = p.Stacks.Get(stack, p.words).Frames
	for _, word := range p.words {
		part, known := p.frames[word]
		if !known {
			part = t.ofWord(p, word)
			p.frames[word] = part
		}
		ids = append(ids, part...)
	}
	t.markCgoStubs(ids)
	return t.withoutDotnetHost(ids)
}

// ofWord returns the frames of one word of a raw stack. There are several where calls were inlined.
func (t *frameTable) ofWord(p *traced, word uint64) []frameID {
	module, address := record.SplitFrame(word)
	if module == record.ScriptModule {
		script := p.Scripts[uint32(address)]
		if t.scripts[script] == nil {
			t.scripts[script] = t.add(t.scriptFrame(p, script))
		}
		return t.scripts[script]
	}
	key := nativeKey{p.Modules[module], address}
	if t.native[key] == nil {
		t.native[key] = t.add(t.nativeFrames(key.module, address)...)
	}
	return t.native[key]
}

func (t *frameTable) add(added ...*report.Frame) (ids []frameID) {
	for _, f := range added {
		ids = append(ids, frameID(len(t.all)))
		t.all, t.identities = append(t.all, f), append(t.identities, t.numbers.Of(f))
	}
	return ids
}

func (t *frameTable) sameLine(a, b frameID) bool { return t.identities[a] == t.identities[b] }

var interpreterModule = regexp.MustCompile(`^(python[0-9.]*[dt]?|libpython[0-9].*|libjvm\.so|libjli\.so|libjava\.so)$`)

func symbolsModule(m snapshot.Module) symbols.Module {
	buildID := hex.EncodeToString([]byte(m.BuildID))
	return symbols.Module{Path: m.Path, BuildID: buildID, Size: int64(m.Size), ModTime: int64(m.Modified), Root: m.Root}
}

func (t *frameTable) nativeFrames(m snapshot.Module, address uint64) report.Stack {
	module := symbolsModule(m)
	resolved := t.resolver.Resolve(module, address)
	if len(resolved) == 0 {
		resolved = []symbols.Frame{{}}
	}
	var stack report.Stack
	for _, f := range resolved {
		stack = append(stack, &report.Frame{
			Function: f.Function, File: f.File, Line: f.Line, Inlined: f.Inlined, Module: m.Path, Offset: address,
			Symbol:      f.Symbol,
			BuildID:     module.BuildID,
			Source:      t.resolver.Source(module, f.File, f.Line),
			Interpreter: interpreterModule.MatchString(filepath.Base(m.Path)) || goPlumbing.MatchString(f.Function),
		})
	}
	return stack
}

func (t *frameTable) scriptFrame(p *traced, script snapshot.Script) *report.Frame {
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
	frame.Source = t.resolver.Source(symbols.Module{}, source, frame.Line)
	return frame
}
