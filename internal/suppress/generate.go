package suppress

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/report"
)

const (
	// callersNamed is how far a rule goes past the line to edit: enough to tell apart the callers of a factory.
	callersNamed = 6
	longestName  = 200 // in characters; C++ templates run to thousands
)

const rulesHeader = `# Suppressions written by cltrace. Use them with --suppressions FILE.
# "A <- B" matches a frame A that was called from B. Drop the end of a chain to
# widen its rule, and delete the rule once the finding is fixed.
`

// WriteRules writes rules that, used alone, hide every finding of a judged
// report: one for each that is left, and those that hid the others.
func WriteRules(w io.Writer, r *report.Report) error {
	var rules []string
	comments := map[string][]string{}
	note := func(rule, comment string) {
		if comments[rule] == nil {
			rules = append(rules, rule)
		}
		comments[rule] = append(comments[rule], plain.Text(comment))
	}
	for _, rule := range Used(r) {
		note(rule.text, fmt.Sprintf("Kept from %s:%d", rule.file, rule.line))
	}
	for _, f := range report.Shown(r.Leaks, r.Errors, r.Growth) {
		note(ruleFor(f), fmt.Sprintf("%s at %s: %s", f.ClassOrType(), f.Blame.Place().Brief(), cmp.Or(f.Summary, f.Kind)))
	}

	out := bufio.NewWriter(w)
	fmt.Fprint(out, rulesHeader)
	for _, rule := range rules {
		fmt.Fprintf(out, "\n# %s\n%s\n", strings.Join(comments[rule], "\n# "), rule)
	}
	return out.Flush()
}

func ruleFor(f *report.Finding) string {
	kind := narrowKind(f)
	if !slices.Contains(ruleKinds, kind) {
		kind = f.Class // the report is of a later release
	}

	telling := tellingFrames(f)
	// An offset lasts only until the next build, so it is for when no line tells the site.
	byOffset := !slices.ContainsFunc(telling, func(f *report.Frame) bool { return f.Line > 0 })
	var chain []string
	if f.Call != "" {
		chain = append(chain, "^"+quote(f.Call)+"$")
	}
	for _, frame := range telling {
		switch location := frame.Brief(); {
		case frame.Function != "":
			chain = append(chain, "^"+quote(frame.Function)+"$")
		case (frame.Line > 0 || byOffset) && locationSyntax.MatchString(location) && quote(location) == location:
			chain = append(chain, "^"+location+"$")
		default:
			_, name := filepath.Split(cmp.Or(frame.File, frame.Module))
			chain = append(chain, "*"+quote(name)+"$")
		}
	}
	return kind + ":" + strings.Join(chain, calledFrom)
}

// tellingFrames is the part of a stack that is the same on another machine: it
// ends at main, and before the C library starts a thread.
func tellingFrames(of *report.Finding) report.Stack {
	stack := slices.DeleteFunc(slices.Clone(of.Stack), func(f *report.Frame) bool { return f.Interpreter })
	// The place of a retain is in another stack.
	place := max(frames.LeadIndex(stack), slices.Index(stack, of.Blame.Place()))
	end := min(len(stack), place+1+callersNamed)
	for i, f := range stack[:end] {
		if f.Function == "" && f.File == "" && f.Module == "" || strings.HasPrefix(filepath.Base(f.Module), "libc.so") {
			return stack[:i]
		}
		if frames.IsMain(f) {
			return stack[:i+1]
		}
	}
	return stack[:end]
}

// unquotable is what a rule would read as a comment or a chain, or cannot have in a line.
var unquotable = regexp.MustCompile(`([\pC\p{Zl}\p{Zp}\x{fffd}]|\s#|<-)+`)

// quote makes a pattern that matches name. LeakSanitizer's syntax has no escapes, so a star stands in.
func quote(name string) string {
	name = unquotable.ReplaceAllString(name, "*")
	if runes := []rune(name); len(runes) > longestName {
		return string(runes[:longestName/2]) + "*" + string(runes[len(runes)-longestName/2:])
	}
	return name
}
