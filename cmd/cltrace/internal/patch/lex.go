package patch

import (
	"regexp"
	"slices"
	"strings"
)

// token is a word or a sign of C or C++, or a whole directive of the preprocessor.
type token struct {
	text   string
	span            // in the source. A token that a macro made has the span of that macro's whole use
	words  []token  // of a directive, whose own text is "#"
	within []string // the macros that made it. They do not expand it again
}

// span is a range of bytes.
type span struct{ start, end int }

func (s span) has(offset int) bool { return s.start <= offset && offset < s.end }

// directive returns "define", "ifdef" and so on, or "" for a token that is none.
func (t token) directive() string {
	if len(t.words) == 0 {
		return ""
	}
	return t.words[0].text
}

func (t token) isName() bool { return t.text != "" && isLetter(t.text[0]) }

func isLetter(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z'
}
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

var longSigns = strings.Fields(`<<= >>= ... ->* <=> :: -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ## .*`)

// lex splits a source into tokens. Every string becomes "", since none of them matters here.
func lex(text string) []token {
	var tokens []token
	startsLine, inDirective := true, false
	afterMark := len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	for at := skipBlank(text, afterMark); at < len(text); at = skipBlank(text, at) {
		if text[at] == '\n' {
			startsLine, inDirective, at = true, false, at+1
			continue
		}
		t := tokenAt(text, at)
		if inDirective {
			last := &tokens[len(tokens)-1]
			last.words, last.end = append(last.words, t), t.end
		} else {
			tokens, inDirective = append(tokens, t), startsLine && t.text == "#"
		}
		startsLine, at = false, t.end
	}
	return tokens
}

// skipBlank passes spaces, comments and escaped line ends. It stops at a token or at the end of the line.
func skipBlank(text string, at int) int {
	for inComment := false; at < len(text) && text[at] != '\n'; {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "\\\r\n"):
			at += strings.IndexByte(rest, '\n') + 1
		case inComment, strings.IndexByte(" \t\r\f\v", rest[0]) >= 0:
			at++
		case strings.HasPrefix(rest, "//"):
			inComment = true
		case strings.HasPrefix(rest, "/*"):
			at = after(text, at+2, "*/")
		default:
			return at
		}
	}
	return at
}

// after returns the offset that follows the next mark, or the text's end.
func after(text string, at int, mark string) int {
	if i := strings.Index(text[at:], mark); i >= 0 {
		return at + i + len(mark)
	}
	return len(text)
}

// A literal that is not closed ends with its line, as an apostrophe under #if 0 may.
var (
	quoted    = regexp.MustCompile(`^(?s:"(?:\\\r\n|\\.|[^"\n])*"?|'(?:\\\r\n|\\.|[^'\n])*'?)`)
	numeral   = regexp.MustCompile(`^\.?\d(?:[eEpP][+-]|[\w.'])*`)
	encodings = []string{"", "L", "u", "U", "u8"} // that may stand before a quote
)

func tokenAt(text string, start int) token {
	end := start
	for end < len(text) && (isLetter(text[end]) || end > start && isDigit(text[end])) {
		end++
	}
	encoding, isRaw := strings.CutSuffix(text[start:end], "R")
	rest, mayBeLiteral := text[end:], slices.Contains(encodings, encoding)
	switch {
	case mayBeLiteral && isRaw && strings.HasPrefix(rest, `"`):
		delimiter, _, _ := strings.Cut(rest[1:], "(")
		return token{text: `""`, span: span{start, after(text, end, ")"+delimiter+`"`)}}
	case mayBeLiteral && strings.HasPrefix(rest, `"`):
		return token{text: `""`, span: span{start, end + len(quoted.FindString(rest))}}
	case mayBeLiteral && strings.HasPrefix(rest, "'"):
		return token{text: "'c'", span: span{start, end + len(quoted.FindString(rest))}}
	case end > start: // a name
	case isDigit(rest[0]) || rest[0] == '.' && numeral.MatchString(rest):
		end += len(numeral.FindString(rest))
	default:
		end++
		if i := slices.IndexFunc(longSigns, func(sign string) bool { return strings.HasPrefix(rest, sign) }); i >= 0 {
			end = start + len(longSigns[i])
		}
	}
	return token{text: text[start:end], span: span{start, end}}
}

// spell joins the tokens' texts with spaces.
func spell(tokens []token) string {
	texts := make([]string, len(tokens))
	for i, t := range tokens {
		texts[i] = t.text
	}
	return strings.Join(texts, " ")
}

// mentions reports whether a token is one of some words.
func mentions(tokens []token, words ...string) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return slices.Contains(words, t.text) })
}

// closer returns the index of the bracket that closes the one at open, or len(tokens).
func closer(tokens []token, open int) int {
	opening, depth := tokens[open].text, 0
	closing := map[string]string{"(": ")", "{": "}"}[opening]
	for i := open; i < len(tokens); i++ {
		switch tokens[i].text {
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(tokens)
}
