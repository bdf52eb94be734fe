package pyheap

import (
	"fmt"
	"regexp"
	"strings"
)

// This file spells the steps of a path in Python's words.

func (w *walk) rootPath(n int32) string {
	if name, isModule := w.rootNames[n]; isModule && w.nodes[n].step.kind == attributesStep {
		return name
	}
	return w.extend("", nil, w.nodes[n].step)
}

// extend adds a step from a branch to that branch's path.
func (w *walk) extend(path string, from *branch, how step) string {
	switch how.kind {
	case attributeStep:
		return strings.TrimPrefix(path+"."+w.text(how.name), ".")
	case memberStep:
		if name := w.cString(how.name); name != "tb_frame" && name != "tb_next" {
			return path + "." + name
		}
	case localStep:
		if path == "" {
			return w.functionName(how.code) + "() → " + w.text(how.name)
		}
		return path + " → " + w.functionName(how.code) + " → " + w.text(how.name)
	case indexStep:
		if from.step.kind == closureStep {
			return path + " → " + w.closureName(from, how.name)
		}
		return fmt.Sprintf("%s[%d]", path, how.name)
	case valueStep:
		return path + "[" + w.keyText(how.name) + "]"
	case memberOfStep:
		return path + "[…]"
	case defaultsStep:
		return path + ".__defaults__"
	case classStep:
		return path + ".__class__"
	case globalsStep:
		if path != "" {
			return path + ".__globals__"
		}
	}
	return path
}

// closureName names a cell of a closure, whose variables are the last of its function's.
func (w *walk) closureName(closure *branch, index uint64) string {
	names := w.variables(closure.step.code)
	if at := uint64(len(names)) - w.length(closure.object, tupleShape) + index; at < uint64(len(names)) {
		return w.text(names[at])
	}
	return "closure"
}

// keyText shows a key that is a small number or looks like a name. Others may be the user's data, and stay out of
// reports.
func (w *walk) keyText(key uint64) string {
	if w.is(key, intShape) && w.number(key) != 0 && w.number(key) < 1<<30 {
		return fmt.Sprint(w.number(key))
	}
	if text := w.text(key); looksLikeName.MatchString(text) {
		return "'" + text + "'"
	}
	return "…"
}

var looksLikeName = regexp.MustCompile(`^[\w.-]{1,32}$`)
