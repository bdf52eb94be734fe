package patch

import (
	"slices"
	"strings"

	"cltrace/internal/trace/calls"
)

// function is a definition in a source. It is only parsed if a proof needs it.
type function struct {
	name     string // without its class or namespace
	file     *file
	isMethod bool
	heading  []token // what stands before the name
	params   span    // with the parentheses
	block    span    // with the braces
	// initializers is what stands between the two, such as a constructor's list.
	initializers []token

	bodies    []*body                // one for each way to preprocess it
	failure   error                  // why there are none
	factories map[calls.Kind]factory // what its result is, as far as that has been asked
}

func (fn *function) isMain() bool { return fn.name == "main" && !fn.isMethod }

// outline finds the functions by their brackets alone. A parser could not, before the macros are expanded.
func outline(f *file) []*function {
	var functions []*function
	var isClass []bool // for each namespace or class that is open
	tokens, start := oneBracketing(f.tokens), 0
	for i := 0; i < len(tokens); i++ {
		switch tokens[i].text {
		case "(":
			i = closer(tokens, i)
		case ";":
			start = i + 1
		case "}":
			isClass, start = isClass[:max(0, len(isClass)-1)], i+1
		case "{":
			heading := tokens[start:i]
			fn := headed(heading)
			if fn == nil && !mentions(heading[max(0, len(heading)-1):], "=") &&
				mentions(heading, "namespace", "extern", "class", "struct", "union") {
				isClass, start = append(isClass, !mentions(heading, "namespace", "extern")), i+1
				continue
			}
			open := i
			if i = closer(tokens, i); i == len(tokens) {
				break
			}
			if fn != nil && mentions(fn.initializers, ":") && tokens[open-1].isName() {
				continue // the braces of a member's initializer
			}
			if start = i + 1; fn != nil {
				fn.file, fn.block, fn.factories = f, span{tokens[open].start, tokens[i].end}, map[calls.Kind]factory{}
				fn.isMethod = fn.isMethod || slices.Contains(isClass, true)
				functions = append(functions, fn)
			}
		}
	}
	return functions
}

var notFunctionNames = strings.Fields("__attribute__ __declspec alignas decltype noexcept throw requires")

// headed returns the function that has a heading, or nil if it is the heading of something else.
func headed(heading []token) *function {
	var fn *function
	for i := 1; i < len(heading) && (fn == nil || heading[i].text != ":"); i++ {
		if heading[i].text == "=" && !mentions(heading, "operator", "template") {
			return nil
		}
		if heading[i].text != "(" {
			continue
		}
		at, end := nameBefore(heading, i), closer(heading, i)
		if end == len(heading) {
			return nil
		}
		if name := heading[at].text; !slices.Contains(notFunctionNames, name) {
			fn = &function{
				name: name, isMethod: at > 0 && heading[at-1].text == "::", heading: heading[:at],
				params: span{heading[i].start, heading[end].end}, initializers: heading[end+1:],
			}
		}
		i = end
	}
	if fn != nil && mentions(fn.initializers, "namespace", "class", "struct", "extern") {
		return nil // the parentheses were those of a macro that needs no semicolon
	}
	return fn
}

// nameBefore returns the index of the name before a parenthesis, past the <float> of a template's specialization.
func nameBefore(heading []token, open int) int {
	for i, depth := open-1, 0; i >= 0; i-- {
		if depth == 0 && !strings.HasPrefix(heading[i].text, ">") {
			return i
		}
		depth += strings.Count(heading[i].text, ">") - strings.Count(heading[i].text, "<")
	}
	return open - 1
}

// oneBracketing drops the directives, what is under #if 0, and any #else that would repeat a brace of its #if.
func oneBracketing(tokens []token) []token {
	type conditional struct {
		depth int
		drops bool
	}
	var kept []token
	var open []conditional
	depth := 0
	for _, t := range tokens {
		switch last := len(open) - 1; t.directive() {
		case "if", "ifdef", "ifndef":
			open = append(open, conditional{depth, spell(t.words) == "if 0"})
		case "else", "elif", "elifdef", "elifndef":
			if last >= 0 {
				open[last].drops = open[last].depth != depth
			}
		case "endif":
			open = open[:max(0, last)]
		case "":
			if slices.ContainsFunc(open, func(c conditional) bool { return c.drops }) {
				continue
			}
			switch kept = append(kept, t); t.text {
			case "{":
				depth++
			case "}":
				depth--
			}
		}
	}
	return kept
}
