package tracker

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

// define keeps a stack, a module or a script frame for the report.
func (t *Table) define(r record.Record) bool {
	switch r.Type() {
	case record.TypeStack:
		stack := r.AsStack()
		if stack.ID >= record.MaxID {
			return false
		}
		t.stacks.Set(uint32(stack.ID), snapshot.Stack{Frames: r.Tail(), End: record.End(stack.End)})
	case record.TypeModule:
		module := r.AsModule()
		buildID, path := split(r.Text(module.Bytes), module.Split)
		t.modules[uint32(module.ID)] = snapshot.Module{
			Path: path, BuildID: buildID, Size: module.Size, Modified: module.Modified,
		}
	case record.TypeScript:
		script := r.AsScript()
		function, file := split(r.Text(script.Bytes), script.Split)
		t.scripts[uint32(script.ID)] = snapshot.Script{
			Language: script.Language, Function: function, File: file, Line: script.Line,
		}
	default:
		return false
	}
	return true
}

func split(text string, at uint64) (first, second string) {
	at = min(at, uint64(len(text)))
	return text[:at], text[at:]
}
