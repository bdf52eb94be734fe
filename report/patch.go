package report

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// Patch is the releases that would mend a cause, or why none could be proved right.
type Patch struct {
	Edits   []Edit `json:"edits"`
	Refusal string `json:"refusal,omitempty"`
	Advice  string `json:"advice,omitempty"` // what to do by hand, after a refusal
	Left    string `json:"left,omitempty"`   // the exits after errors that the edits do not cover
}

// Note is what the reader should know besides the edits. It is empty if there is nothing, or no patch.
func (p *Patch) Note() string {
	switch {
	case p == nil:
		return ""
	case p.Refusal != "":
		return strings.TrimSuffix("not patched: "+p.Refusal+". "+p.Advice, ". ")
	}
	return p.Left
}

// Edit replaces whole lines of a source. Old and New have their line ends.
type Edit struct {
	File string `json:"file"`
	Line int    `json:"line"` // the first of Old; if that is empty, the one before which New goes
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Lines returns the edit as a diff shows it, without line ends.
func (e Edit) Lines() (lines []string) {
	for i, text := range []string{e.Old, e.New} {
		for line := range strings.Lines(text) {
			lines = append(lines, "-+"[i:i+1]+strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}

// Edits returns those of the cause's patch, if it has one.
func (c *Cause) Edits() []Edit {
	if c.Patch == nil {
		return nil
	}
	return c.Patch.Edits
}

// Patches sums up the patches of a report's causes.
type Patches struct {
	// File is what --patch was given. Without it only the worst causes are tried, and the text shows no edits.
	File           string
	Diff           string // of all the edits together
	Tried, Patched int
}

var cOrCpp = regexp.MustCompile(`(?i)\.(c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|inc|inl|ipp|tpp)$`)

// IsCOrCpp tells a source or a header by its name.
func IsCOrCpp(path string) bool { return cOrCpp.MatchString(path) }

// SourceDigest is what Report.Sources has for a file.
func SourceDigest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
