package suppress

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/internal/symbols"
	"cltrace/report"
)

// This file says whether one pattern matches one frame. match_index.go finds the pairs that are worth asking about,
// and match_chains.go follows the rules along each stack.

// spelling is the texts of a frame that a pattern is compared with.
type spelling struct {
	names []string // the function, the file and the module
	// signatures has the full C++ names of each instance of the function. A pattern must match every instance.
	signatures  [][]string
	location    string
	interpreter bool
	matchedBy   []string // the texts of the patterns that have been found to match
}

func spell(f *report.Frame) *spelling {
	s := &spelling{names: []string{f.Function, f.File, f.Module}, location: f.Brief(), interpreter: f.Interpreter}
	for symbol := range strings.FieldsSeq(f.Symbol) {
		s.signatures = append(s.signatures, symbols.Signatures(symbol))
	}
	// GCC's LeakSanitizer knows a function with internal linkage by its own name alone.
	if at := strings.LastIndex(f.Function, "::"); at >= 0 {
		if own := f.Function[at+len("::"):]; hasInternalLinkage(f.Symbol, own) {
			s.names = append(s.names, own)
		}
	}
	return s
}

// hasInternalLinkage reads the marks of the Itanium C++ ABI. An inlined copy of such a function has no symbol.
func hasInternalLinkage(symbol, ownName string) bool {
	isLocal := strings.HasPrefix(symbol, "_ZZ")
	isAnonymous := strings.Contains(symbol, "_GLOBAL__N")
	isStatic := strings.Contains(symbol, fmt.Sprintf("L%d%s", len(ownName), ownName))
	return symbol == "" || isLocal || isAnonymous || isStatic
}

// texts lists everything in which a pattern could be found.
func (s *spelling) texts() []string {
	return slices.Concat(s.names, slices.Concat(s.signatures...), []string{s.location})
}

func (p pattern) matchesFrame(s *spelling) bool {
	if slices.ContainsFunc(s.names, p.Matches) || p.location == s.location {
		return true
	}
	for _, instance := range s.signatures {
		if !slices.ContainsFunc(instance, p.Matches) {
			return false
		}
	}
	return len(s.signatures) > 0
}
