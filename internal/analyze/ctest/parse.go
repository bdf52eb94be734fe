package ctest

import (
	"regexp"
	"strings"
)

// invocation is one command of a CMake script.
type invocation struct {
	name      string
	arguments []string
}

var (
	// token matches a comment, the start of a bracket argument, a quoted argument, a parenthesis or a word.
	token   = regexp.MustCompile(`(?s)^\s*(#[^\n]*|\[=*\[|"(?:[^"\\]|\\.)*"|[()]|(?:[^\s()\\]|\\.)+)`)
	bracket = regexp.MustCompile(`^\[=*\[$`)
	escape  = regexp.MustCompile(`(?s)\\.`)
)

// parse reads the part of CMake's language that its generated files use. It evaluates nothing.
func parse(text string) []invocation {
	var all []invocation
	name, depth := "", 0
	for {
		match := token.FindStringSubmatch(text)
		if match == nil {
			return all
		}
		word := match[1]
		text = text[len(match[0]):]
		switch {
		case word[0] == '#':
		case word == "(":
			depth++
			if depth == 1 {
				all = append(all, invocation{name: strings.ToLower(name)})
			}
		case word == ")":
			depth = max(0, depth-1)
		case depth == 0:
			name = word
		default:
			if bracket.MatchString(word) {
				word, text, _ = strings.Cut(text, strings.ReplaceAll(word, "[", "]"))
			} else {
				word = unquote(word)
			}
			last := &all[len(all)-1]
			last.arguments = append(last.arguments, word)
		}
	}
}

func unquote(word string) string {
	if len(word) >= 2 && word[0] == '"' {
		word = word[1 : len(word)-1]
	}
	return escape.ReplaceAllStringFunc(word, func(escaped string) string {
		if at := strings.Index("nrt", escaped[1:]); at >= 0 {
			return "\n\r\t"[at : at+1]
		}
		return escaped[1:]
	})
}
