package baseline

import (
	"regexp"
	"strings"

	"cltrace/internal/frames"
	"cltrace/report"
)

// step is the part of a frame that survives a rebuild.
type step struct {
	name   string
	source string // the text of a line of the user's own
}

// lambdaNumber changes when another Java lambda is written further up in the class.
var lambdaNumber = regexp.MustCompile(`\$\d+$`)

// stepsOf leaves out what varies with the compiler and with the way that tests are started: runtimes, installed
// headers, the test runner and its callers. Recursion counts once.
func stepsOf(stack report.Stack) []step {
	var steps []step
	for _, f := range stack {
		owner := ownerOf(f)
		if owner == report.Runner {
			break
		}
		if owner == report.Glue || f.Interpreter || frames.IsRuntime(f) {
			continue
		}
		next := step{name: asInJSON(frames.StableName(f))}
		if strings.Contains(next.name, "lambda$") {
			next.name = lambdaNumber.ReplaceAllString(next.name, "")
		}
		if owner == report.Own {
			next.source = strings.Join(strings.Fields(asInJSON(f.Source)), " ")
		}
		if next.name != "" && (len(steps) == 0 || steps[len(steps)-1].name != next.name) {
			steps = append(steps, next)
		}
	}
	return steps
}

// ownerOf looks behind a trampoline, because a shard that calls few OpenCL functions may not show it to be one.
func ownerOf(f *report.Frame) report.Owner {
	if f.Owner == report.Trampoline {
		f = new(*f)
		f.Owner = 0
	}
	return frames.OwnerOf(f)
}

// asInJSON replaces invalid UTF-8, so that a text is the same after it has been stored.
func asInJSON(text string) string { return string([]rune(text)) }

func join(words []string) string { return strings.Join(words, "\x00") }

func names(steps []step) []string {
	all := make([]string, len(steps))
	for i, s := range steps {
		all[i] = s.name
	}
	return all
}

// sources is equal for lines that differ only in their spacing.
func sources(steps []step) string {
	var text strings.Builder
	for _, s := range steps {
		text.WriteString(strings.ReplaceAll(s.source, " ", "") + "\x00")
	}
	return text.String()
}

// ownName is the function's name without its file, namespace or class.
func (s step) ownName() string { return s.name[strings.LastIndexAny(s.name, ":.")+1:] }

// calls reports whether the step's line names another's function.
func (s step) calls(callee step) bool {
	before, _, found := strings.Cut(s.source, callee.ownName()+"(")
	return found && callee.ownName() != "" && !endOfWord.MatchString(before)
}

var endOfWord = regexp.MustCompile(`\w$`)

// testFunction is a test's name without its file and its parameters. Those vary with the folder in which pytest
// is started, and with the name of the device.
func testFunction(test string) string {
	name, _, _ := strings.Cut(test, "[")
	if _, inFile, found := strings.Cut(name, "::"); found {
		return inFile
	}
	return name
}

// isBodyOf reports whether the step is a test's own function, in pytest or in GoogleTest.
func (s step) isBodyOf(test string) bool {
	return s.ownName() == "TestBody" || strings.HasSuffix("::"+testFunction(test), "::"+s.ownName())
}
