package frames

import (
	"regexp"
	"slices"
	"strings"

	"cltrace/report"
)

// Blame finds the line to edit in a finding's stack: the innermost of the reader's own that no tidy site reaches
// by the same path. Tidy sites have some of its innermost frames too.
//
// Say that load and draw both call make_buffer, and that only draw forgets the release. Then tidyFrames is 1, and the
// place is the line in draw.
func Blame(stack report.Stack, tidyFrames int) report.Blame {
	return blameFrom(stack, LeadIndex(stack), tidyFrames)
}

// BlameRetain is Blame for the stack of a retain with no release.
func BlameRetain(stack report.Stack, tidyFrames int) report.Blame {
	return blameFrom(stack, retainerIndex(stack), tidyFrames)
}

func blameFrom(stack report.Stack, place, tidyFrames int) report.Blame {
	if len(stack) == 0 {
		return report.Blame{}
	}
	// The first frame that no tidy site shares.
	apart := 0
	for shared := 0; apart < len(stack)-1 && (shared < tidyFrames || stack[apart].Interpreter); apart++ {
		if !stack[apart].Interpreter {
			shared++
		}
	}
	rank := min(rankAsPlace(stack, place), bareAddress)
	for i, limit := place+1, bootstrapIndex(stack); i < limit && place < apart; i++ {
		if rankAsPlace(stack, i) <= rank {
			place = i
		}
	}
	return report.Blame{Stack: stack, At: place, End: max(place, apart) + 1}
}

// Lead is the frame by which a stack is named when no finding is blamed on it: the innermost with a line in the
// reader's own code.
func Lead(stack report.Stack) *report.Frame { return stack.At(LeadIndex(stack)) }

// LeadIndex is the position of Lead in the stack.
func LeadIndex(stack report.Stack) int {
	lead, best := 0, neverAPlace
	for i := range bootstrapIndex(stack) {
		if rank := rankAsPlace(stack, i); rank < best {
			lead, best = i, rank
		}
		if best == ownLine {
			break
		}
	}
	return lead
}

// bootstrapIndex is where the frames begin that only start a test runner, such as a `pytest` script.
// It is the stack's length if there is no runner.
func bootstrapIndex(stack report.Stack) int {
	for i := len(stack) - 1; i >= 0; i-- {
		if f := stack[i]; f.Owner == report.Runner || f.Owner == 0 && isRunner(f) {
			return i
		}
	}
	return len(stack)
}

// StartUpIndex is where, beyond a stack's leading frame, those begin that only started the program, the thread,
// the interpreter or the test runner. It is the stack's length if there are none.
func StartUpIndex(stack report.Stack, lead int) int {
	end := len(stack)
	if main := slices.IndexFunc(stack, IsMain); main >= lead {
		end = main + 1
	}
	if bootstrap := bootstrapIndex(stack); bootstrap > lead {
		end = min(end, bootstrap+1)
	}
	hasScript := stack.HasScript()
	for end > lead+1 && (IsRuntime(stack[end-1]) || hasScript && stack[end-1].Language == "") {
		end--
	}
	return end
}

// How well a frame serves as a place, the best first.
const (
	ownLine = iota
	ownFunction
	libraryScriptLine
	libraryFunction
	bareAddress
	namedGlue
	neverAPlace
)

// IsOwn reports whether the frame at a position of a stack is the reader's code.
func IsOwn(stack report.Stack, i int) bool { return ownerAt(stack, i) == report.Own }

// ownerAt tells Python that was generated and run by exec from that of `python -c`. Both are
// called "<string>", but only the first has a file among its callers.
func ownerAt(stack report.Stack, i int) report.Owner {
	hasFile := func(f *report.Frame) bool { return f.Language == "python" && !strings.HasPrefix(f.File, "<") }
	if stack[i].File == "<string>" && slices.ContainsFunc(stack[i+1:], hasFile) {
		return report.Glue
	}
	return OwnerOf(stack[i])
}

func rankAsPlace(stack report.Stack, i int) int {
	f, owner := stack[i], ownerAt(stack, i)
	switch {
	case owner == report.Own && f.Line > 0:
		return ownLine
	case owner == report.Own && f.Function != "":
		return ownFunction
	case owner == report.Library && f.Language != "":
		return libraryScriptLine
	case owner == report.Library && (f.Function != "" || f.Line > 0):
		return libraryFunction
	case owner == report.Own || owner == report.Library:
		return bareAddress
	case owner == report.Glue && f.Function != "" && !f.Interpreter && !IsRuntime(f) && !IsLoader(f):
		return namedGlue
	}
	return neverAPlace
}

// CallerIndex returns the next frame outwards from a place that would serve as well, or -1.
// It looks past a function's calls of itself.
func CallerIndex(stack report.Stack, place int) int {
	for i, end := place+1, bootstrapIndex(stack); i < end; i++ {
		if !isRecursion(stack[place], stack[i]) &&
			rankAsPlace(stack, i) <= min(rankAsPlace(stack, place), bareAddress) {
			return i
		}
	}
	return -1
}

func isRecursion(callee, caller *report.Frame) bool {
	return caller.Function != "" && caller.Function == callee.Function && caller.File == callee.File
}

// Retainer returns the frame that answers for a retain. A C++ wrapper retains for whoever
// constructs or assigns it, so then it is that caller, and isWrapped is set.
func Retainer(stack report.Stack) (lead *report.Frame, isWrapped bool) {
	if len(stack) == 0 {
		return &report.Frame{}, false
	}
	at := retainerIndex(stack)
	return stack[at], slices.ContainsFunc(stack[:at], IsWrapping) && stack[at].Language == ""
}

func retainerIndex(stack report.Stack) int {
	at := LeadIndex(stack)
	for at+1 < len(stack) && IsWrapping(stack[at]) {
		caller := at + 1 + LeadIndex(stack[at+1:])
		if stack[caller].Line == 0 {
			break
		}
		at = caller
	}
	return at
}

var templateArguments = regexp.MustCompile(`<[^<>]*>`)

// IsWrapping reports whether a frame is in a C++ constructor or assignment.
func IsWrapping(f *report.Frame) bool {
	name := f.Function
	for templateArguments.MatchString(name) {
		name = templateArguments.ReplaceAllString(name, "")
	}
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "(anonymous namespace)", ""), "(")
	parts := strings.Split(name, "::")
	n := len(parts)
	return n > 1 && (parts[n-1] == parts[n-2] || parts[n-1] == "operator=")
}
