// Package plain words values for people: users' text made harmless, sizes and counts.
package plain

import (
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Text returns s as one line of valid UTF-8 that cannot steer a terminal and is
// legal in XML. Whatever could is spelled as an escape, such as \x1b.
func Text(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, width := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && width == 1, unsafe(r) && width == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case unsafe(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		s = s[width:]
	}
	return out.String()
}

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == 0xfffe || r == 0xffff || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Bytes words a size: "640 B", "64.0 MiB".
func Bytes(n uint64) string {
	if n < 1024 {
		return fmt.Sprintf("%d B", n)
	}
	value, unit := float64(n)/1024, 0
	for ; value >= 1023.95; value /= 1024 {
		unit++
	}
	return fmt.Sprintf("%.1f %ciB", value, "KMGTPE"[unit])
}

// Number words a count: "20,000".
func Number[N int | uint64](n N) string {
	if n < 0 {
		return humanize.Comma(int64(n))
	}
	return humanize.BigComma(new(big.Int).SetUint64(uint64(n)))
}

// Count words a number of things: "1 leak", "2 processes".
func Count[N int | uint64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Command words a command line, shortened to fit in a sentence.
func Command(arguments []string) string {
	const longest = 60
	if len(arguments) == 0 {
		return "an unnamed program"
	}
	line := arguments[0]
	for _, argument := range arguments[1:] {
		if len(line)+len(argument) >= longest {
			return line + " …"
		}
		line += " " + argument
	}
	return line
}

// Cause drops the path from an error, for a message that names the file as the user did.
func Cause(err error) error {
	if pathError, is := errors.AsType[*fs.PathError](err); is {
		return pathError.Err
	}
	return err
}

// Some lists the first few names, and counts the rest: "a, b, c and 2 more".
func Some(names []string) string {
	const shown = 3
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and " + Number(len(names)-shown) + " more"
	}
	return strings.Join(names, ", ")
}
