package baseline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/report"
)

// This file tells a library's own leak from an object that the library gave to the user, who then lost it. The first
// gets an entry with no limit, so in doubt a leak is the user's.

// inLibrary is the steps up to the first frame of a library that no tidy site has too. It is nil if the user's code
// comes first: the library's path then ends well for other callers, so the fault is this caller's.
func (s *sighting) inLibrary() []step {
	if s.rule != report.ClassLeak {
		return nil
	}
	shared := s.tidyFrames
	for i, f := range s.blame.Stack {
		switch owner := ownerOf(f); {
		case f.Interpreter:
		case owner == report.Own, owner == report.Runner:
			return nil
		case shared > 0:
			shared--
		case owner == report.Library:
			return stepsOf(s.blame.Stack[:i+1])
		}
	}
	return nil
}

// isLibraryFault reports whether the user's code can do nothing about a leak.
func (s *sighting) isLibraryFault() bool {
	stack := s.blame.Stack
	caller := frames.LeadIndex(stack)
	if s.inLibrary() == nil || s.finding.Live || ownerOf(stack[caller]) != report.Own {
		return false
	}
	if s.hasSpareRetain() {
		return true
	}
	isUsedDirectly := !s.isRetain && s.finding.LastUse != nil && isDirect(s.finding.LastUse.Stack)
	return !isUsedDirectly && !asksFor(stack[caller].Source, calledBy(stack, caller), s.kind)
}

// hasSpareRetain reports whether the library retained the objects in the call that made them, and later gave up only
// one of its two references. PyOpenCL's all_kernels does that.
func (s *sighting) hasSpareRetain() bool {
	f := s.finding
	isLibraryRelease := func(r report.Reference) bool {
		return strings.HasPrefix(r.Call, "clRelease") && !isDirect(r.Stack)
	}
	return s.isRetain && !isDirect(f.Stack) && f.References <= f.Count &&
		slices.ContainsFunc(f.History, isLibraryRelease) &&
		frames.CompareFrames(frames.Lead(f.Stack), frames.Lead(s.blame.Stack)) == 0
}

// isDirect reports whether the user's code made an OpenCL call with no library in between.
func isDirect(stack report.Stack) bool {
	at := slices.IndexFunc(stack, func(f *report.Frame) bool { return ownerOf(f) != report.Glue })
	return at >= 0 && ownerOf(stack[at]) == report.Own
}

// calledBy is the name of the library's function that a frame of the user's calls, or "" if it has no symbol.
func calledBy(stack report.Stack, caller int) string {
	for _, f := range slices.Backward(stack[:caller]) {
		if ownerOf(f) == report.Library {
			return step{name: f.Function}.ownName()
		}
	}
	return ""
}

var (
	betweenStatements = regexp.MustCompile(`[;{}]|: `)
	// keepsResult matches `x = f()`, `return f()` and `f(&x)`.
	keepsResult = regexp.MustCompile(`^[^(]*[^=!<>(]=[^=]|\breturn\b|[(,]\s*&`)
	// openCall matches the text before f in `list.append(f())`, and checksResult the calls that keep nothing.
	openCall     = regexp.MustCompile(`(\w+)\s*\((?:[^()]|\([^()]*\))*$`)
	checksResult = regexp.MustCompile(`(?i)^(if|while|ok)$|check|assert|expect|require|verify`)

	word = regexp.MustCompile(`[A-Z]?[a-z]+`)
	// A function with one of these words in its name gives its caller something to release.
	givingWords = []string{
		"new", "make", "create", "alloc", "allocate", "malloc", "init", "open", "load", "get", "retain", "acquire",
	}
)

// asksFor reports whether a line of the user's may be handed an object by the function that it calls. Either may
// be unknown, and then empty.
func asksFor(line, function, kind string) bool {
	// Libraries compile programs for themselves in calls of every sort, such as `status = gemm(&queue)`.
	if kind == "program" {
		name := cmp.Or(line, function)
		if function != "" && strings.Contains(line, function+"(") {
			name = function
		}
		return name == "" || hasWord(name, kind, "build", "compile")
	}
	if function == "" || !strings.Contains(line, function+"(") { // as with a macro or a property
		return true
	}
	for _, statement := range betweenStatements.Split(line, -1) {
		before, _, isCall := strings.Cut(statement, function+"(")
		outer := openCall.FindStringSubmatch(before)
		if isCall && (keepsResult.MatchString(statement) || outer != nil && !checksResult.MatchString(outer[1])) {
			return true
		}
	}
	return hasWord(function, kind, kind+"s") || hasWord(function, givingWords...)
}

// hasWord reports whether any of some words is in a name such as make_mask or libCreateMask.
func hasWord(name string, wanted ...string) bool {
	return slices.ContainsFunc(word.FindAllString(name, -1), func(w string) bool {
		return slices.Contains(wanted, strings.ToLower(w))
	})
}
