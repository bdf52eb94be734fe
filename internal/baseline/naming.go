package baseline

import (
	"fmt"
	"path/filepath"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

// Naming is how much the symbols of one binary tell. 0 means that no stack has the binary.
type Naming uint8

const (
	noNames Naming = iota + 1
	namesOnly
	namesAndLines // and so the names of inlined functions
)

var namingWords = []string{"", "none", "names", "lines"}

// MarshalText gives the word in the small file.
func (n Naming) MarshalText() ([]byte, error) { return []byte(namingWords[n]), nil }

// UnmarshalText reads that word.
func (n *Naming) UnmarshalText(word []byte) error {
	at := slices.Index(namingWords, string(word))
	if at < 0 {
		return fmt.Errorf("symbols has %.40q: use none, names or lines", word)
	}
	*n = Naming(at)
	return nil
}

// Namings returns the best that a report's frames show of each binary, by its file name.
func Namings(r *report.Report) map[string]Naming {
	best := map[string]Naming{}
	for _, f := range r.Judged() {
		for _, frame := range f.Stack {
			level := noNames
			if frame.Line > 0 {
				level = namesAndLines
			} else if frame.Function != "" {
				level = namesOnly
			}
			if name := filepath.Base(frame.Module); frames.IsNative(frame) {
				best[name] = max(best[name], level)
			}
		}
	}
	return best
}
