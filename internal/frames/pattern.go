package frames

import "strings"

// Pattern names code, in suppressions and in --own-code and --library-code. The syntax is LeakSanitizer's: it
// matches any part of a name, "*" stands for any text, and "^" and "$" tie it to the ends.
type Pattern struct {
	Pieces     []string // the text between the stars
	start, end bool
}

// ParsePattern reads a pattern. Every text is one.
func ParsePattern(text string) Pattern {
	var p Pattern
	text, p.start = strings.CutPrefix(text, "^")
	text, p.end = strings.CutSuffix(text, "$")
	p.Pieces = strings.Split(text, "*")
	return p
}

// Unanchored is the pattern's text without "^" and "$".
func (p Pattern) Unanchored() string { return strings.Join(p.Pieces, "*") }

// Matches is false for an empty name, which stands for one that is not known.
func (p Pattern) Matches(name string) bool {
	if name == "" {
		return false
	}
	pieces, ok := p.Pieces, true
	if p.start {
		name, ok = strings.CutPrefix(name, pieces[0])
		pieces = pieces[1:]
		if !ok || len(pieces) == 0 {
			return ok && (!p.end || name == "")
		}
	}
	if p.end {
		if name, ok = strings.CutSuffix(name, pieces[len(pieces)-1]); !ok {
			return false
		}
		pieces = pieces[:len(pieces)-1]
	}
	for _, piece := range pieces {
		if _, name, ok = strings.Cut(name, piece); !ok {
			return false
		}
	}
	return true
}
