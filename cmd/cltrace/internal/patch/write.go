package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// insertion is text to put into a file. No edit removes anything, so those of different causes always combine.
type insertion struct {
	offset int
	// nesting and then part order the insertions at one offset. What ends a statement comes first, from the inside out,
	// so it has minus the statement's offset. Anything else has its gap's.
	nesting, part int
	text          string
}

// The parts of what goes into a gap. The releases are ordered by their kind's rank, which is added.
const (
	partOpen = 100 * iota
	partRelease
	partCopy
	partLateRelease // this and the next go after the gap's statement
	partClose
)

// insertInto returns a text with some insertions, each of them once.
func insertInto(text string, insertions []insertion) string {
	insertions = slices.Clone(insertions)
	slices.SortFunc(insertions, func(a, b insertion) int {
		return cmp.Or(a.offset-b.offset, a.nesting-b.nesting, a.part-b.part, strings.Compare(a.text, b.text))
	})
	var out strings.Builder
	done := 0
	for _, in := range slices.Compact(insertions) {
		out.WriteString(text[done:in.offset] + in.text)
		done = in.offset
	}
	return out.String() + text[done:]
}

// insertions words a plan in its file's style.
func (p *plan) insertions() []insertion {
	w := newWriter(p.function)
	of := families[rank(p.kind)]
	release := func(name string) string { return of.release + "(" + name + ");" }
	slices.SortFunc(p.edits, func(a, b edit) int { return a.offset - b.offset })
	for _, e := range p.edits {
		g, held := e.gap, p.after.holdings[e.spot]
		if held.has(unset) {
			w.initialize(p.trackers[0].variable)
		}
		switch {
		case e.keepsOld:
			old := w.newName(p.name)
			w.put(g, partCopy, "", fmt.Sprintf("%s %s = %s;", of.typeName, old, p.name))
			guard := old + " != " + p.name
			if held.has(unset, null, failed) {
				guard = old + " && " + guard
			}
			w.putAfter(g, guard, release(old))
		case held.has(unset, null):
			w.put(g, partRelease+rank(p.kind), p.name, release(p.name))
		default:
			w.put(g, partRelease+rank(p.kind), "", release(p.name))
		}
	}
	return w.insertions
}

// writer puts statements into a function, with its indentation, braces and line ends.
type writer struct {
	*file
	unit, lineEnd string
	bracesAlone   bool // an opening brace has a line of its own
	insertions    []insertion
	names         []string // that they declare
}

func newWriter(fn *function) *writer {
	w := &writer{file: fn.file, unit: "    ", lineEnd: "\n"}
	tokens := w.tokensIn(fn.block)
	if strings.Contains(w.text[fn.block.start:fn.block.end], "\r\n") {
		w.lineEnd = "\r\n"
	}
	if i := slices.IndexFunc(tokens[1:], func(t token) bool { return t.text != "#" && w.startsLine(t.start) }); i >= 0 {
		w.unit = cmp.Or(strings.TrimPrefix(w.indentAt(tokens[1+i].start), w.indentAt(fn.block.end-1)), w.unit)
	}
	// The function's own blocks set the style, or if it has none, the file's.
	for _, sample := range [][]token{w.tokens, tokens} {
		var alone, beside int
		for i, t := range sample {
			if t.text != "{" || i == 0 || sample[i-1].text != ")" && sample[i-1].text != "else" || w.indentAt(t.start) == "" {
				continue
			}
			if w.startsLine(t.start) {
				alone++
			} else {
				beside++
			}
		}
		if alone+beside > 0 {
			w.bracesAlone = alone > beside
		}
	}
	return w
}

func (f *file) lineStart(offset int) int { return f.lineStarts[f.line(offset)-1] }

func (f *file) indentAt(offset int) string {
	line := f.text[f.lineStart(offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (f *file) startsLine(offset int) bool {
	return len(f.indentAt(offset)) == offset-f.lineStart(offset)
}

// nextLine returns the start of the next line if only comments follow an offset on its own, and else 0.
func (f *file) nextLine(offset int) int {
	if end := skipBlank(f.text, offset); end < len(f.text) && f.text[end] == '\n' {
		return end + 1
	}
	return 0
}

// endBefore returns the end of the token or the directive that comes before an offset.
func (f *file) endBefore(offset int) int { return f.tokens[f.index(offset)-1].end }

func (w *writer) add(g *gap, offset, part int, text string) {
	nesting := g.offset
	if g.form == noElse {
		nesting = -g.model - 1 // an else is inside its if
	} else if part >= partLateRelease {
		nesting = -g.offset
	}
	w.insertions = append(w.insertions, insertion{offset, nesting, part, text})
}

// initialize makes a variable NULL from its declaration on.
func (w *writer) initialize(v *variable) {
	text := " = NULL"
	if v.isArray {
		text = " = {NULL}"
	}
	w.insertions = append(w.insertions, insertion{offset: v.blank.span().end, text: text})
}

// newName returns a name for a handle's old value that is not in use.
func (w *writer) newName(handle string) string {
	base := "previous_" + strings.NewReplacer("[", "_", "]", "").Replace(handle)
	name := base
	for n := 2; strings.Contains(w.text, name) || slices.Contains(w.names, name); n++ {
		name = fmt.Sprint(base, "_", n)
	}
	w.names = append(w.names, name)
	return name
}

func (w *writer) asLine(indent, guard, statement string) string {
	if guard != "" {
		statement = "if (" + guard + ") " + statement
	}
	return indent + statement + w.lineEnd
}

// asWords is for the middle of a line, where a guard without braces would mislead.
func asWords(guard, statement string) string {
	if guard != "" {
		return "if (" + guard + ") { " + statement + " }"
	}
	return statement
}

// put writes a statement into a gap, under a condition if there is one.
func (w *writer) put(g *gap, part int, guard, statement string) {
	outer, opener := w.indentAt(g.model), w.endBefore(g.offset)
	switch line := w.nextLine(opener); {
	case g.form == noElse:
		line = w.nextLine(g.end)
		if w.bracesAlone {
			w.add(g, line, partOpen, w.asLine(outer, "", "else")+w.asLine(outer, "", "{"))
		} else if w.text[g.offset] == '}' {
			w.add(g, g.end, partOpen, " else {")
		} else {
			w.add(g, line, partOpen, w.asLine(outer, "", "else {"))
		}
		w.add(g, line, part, w.asLine(outer+w.unit, guard, statement))
		w.add(g, line, partClose, w.asLine(outer, "", "}"))
	case line == 0 || g.form == braceless && w.nextLine(g.end) == 0:
		w.add(g, g.offset, part, asWords(guard, statement)+" ")
		if g.form == braceless {
			w.add(g, g.offset, partOpen, "{ ")
			w.add(g, g.end, partClose, " }")
		}
	case g.form == braceless:
		if w.bracesAlone {
			w.add(g, line, partOpen, w.asLine(outer, "", "{"))
		} else {
			w.add(g, opener, partOpen, " {")
		}
		w.add(g, line, part, w.asLine(w.indentAt(g.offset), guard, statement))
		w.add(g, w.nextLine(g.end), partClose, w.asLine(outer, "", "}"))
	default:
		// A release joins the lines before it, unless others follow. A copy joins the call that follows.
		if (g.beforeRelease != 0 || part == partCopy) && w.startsLine(g.offset) {
			line = w.lineStart(g.offset)
		}
		if w.text[g.model] == '}' {
			outer += w.unit // the block is empty
		}
		w.add(g, line, part, w.asLine(outer, guard, statement))
	}
}

// putAfter writes a statement after the one that follows a gap, and after the check of its status.
func (w *writer) putAfter(g *gap, guard, statement string) {
	if line := w.nextLine(g.end); line != 0 && (g.form == inBlock || w.nextLine(w.endBefore(g.offset)) != 0) {
		w.add(g, line, partLateRelease, w.asLine(w.indentAt(g.offset), guard, statement))
	} else {
		w.add(g, g.end, partLateRelease, " "+asWords(guard, statement))
	}
}
