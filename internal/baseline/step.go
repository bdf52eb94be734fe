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
		next := step{name: strings.ReplaceAll(asInJSON(frames.StableName(f)), beforeSource, "|")}
		if strings.Contains(next.name, "lambda$") {
			next.name = lambdaNumber.ReplaceAllString(next.name, "")
		}
		if owner == report.Own {
			next.source = strings.Join(strings.Fields(asInJSON(f.Source)), " ")
		}
		if next.name != "" && next.name != outermost(steps).name {
			steps = append(steps, next)
		}
	}
	return steps
}

// ownerOf ignores that a frame was found to be a trampoline. That takes calls of several OpenCL functions through it,
// so a small shard would have other steps than the whole suite.
func ownerOf(f *report.Frame) report.Owner {
	if f.Owner == report.Trampoline {
		f = new(*f)
		f.Owner = 0
	}
	return frames.OwnerOf(f)
}

// asInJSON replaces invalid UTF-8, so that a text is the same after it has been stored.
func asInJSON(text string) string { return string([]rune(text)) }

// beforeSource parts a step's function from the text of its line, in the file.
const beforeSource = " | "

func (s step) String() string { return strings.TrimSuffix(s.name+beforeSource+s.source, beforeSource) }

// parseStep reads what String wrote.
func parseStep(written text) step {
	name, source, _ := strings.Cut(string(written), beforeSource)
	return step{name, source}
}

// outermost is the last of some steps, or zero if there are none.
func outermost(steps []step) step {
	if len(steps) == 0 {
		return step{}
	}
	return steps[len(steps)-1]
}

// unspaced is equal for steps whose lines differ only in their spacing.
func (s step) unspaced() step { return step{s.name, strings.ReplaceAll(s.source, " ", "")} }

func keyOf(steps []step) string {
	var key strings.Builder
	for _, s := range steps {
		key.WriteString(s.name + "\x00" + s.unspaced().source + "\x00")
	}
	return key.String()
}

func withoutText(steps []step) (bare []step) {
	for _, s := range steps {
		bare = append(bare, step{name: s.name})
	}
	return bare
}

// ownName is the function's name without its file, namespace or class.
func (s step) ownName() string { return s.name[strings.LastIndexAny(s.name, ":.")+1:] }

// body is the text of the line without the function's own name, which it has if the function is all on one line.
func (s step) body() string { return strings.Replace(s.unspaced().source, s.ownName()+"(", "(", 1) }

// bodies is the text of some steps' lines without the names of their functions, also where one calls the next.
func bodies(steps []step) (lines []string) {
	for i, s := range steps {
		lines = append(lines, strings.Replace(s.body(), outermost(steps[:i]).ownName()+"(", "(", 1))
	}
	return lines
}

// calls reports whether the step's line names another's function.
func (s step) calls(callee step) bool {
	before, _, found := strings.Cut(s.source, callee.ownName()+"(")
	return found && s.name != callee.name && callee.ownName() != "" && !endOfWord.MatchString(before)
}

var endOfWord = regexp.MustCompile(`\w$`)
