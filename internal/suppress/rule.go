package suppress

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"cltrace/internal/frames"
	"cltrace/report"
)

// calledFrom joins the patterns of a chain.
const calledFrom = " <- "

var (
	ruleKinds = slices.Concat(
		[]string{report.ClassLeak, report.ClassError, report.ClassGrowth}, report.Kinds(), report.ErrorTypeNames())

	// A comment's "#" follows a space, which that of "{lambda()#1}" does not.
	commentSyntax  = regexp.MustCompile(`(^|\s)#.*`)
	chainSyntax    = regexp.MustCompile(`(^|\s)<-(\s|$)`)
	locationSyntax = regexp.MustCompile(`.(:\d+|\+0x[0-9a-f]+)$`)
)

// Rule is one line of a suppression file.
type Rule struct {
	kind  string
	chain []pattern // of consecutive frames, the innermost first
	text  string
	file  string
	line  int
}

// pattern is one link of a chain.
type pattern struct {
	frames.Pattern
	text     string
	location string // set if the pattern may be the whole of a frame's Brief
}

// narrowKind is the kind of rule, besides its class, that covers a finding.
func narrowKind(f *report.Finding) string {
	if f.Class == report.ClassLeak {
		return f.Kind
	}
	return f.ClassOrType()
}

// Parse reads the text of a suppression file.
func Parse(file, text string) (rules []Rule, err error) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		// Joined files have byte-order marks in the middle.
		line = strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		var rule Rule
		switch {
		case strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }):
			err = errors.New("this is not text: it has a control character. " +
				"Save plain text as UTF-8, or as UTF-16 with a byte-order mark")
		case line == "" || line[0] == '#':
			continue
		case valgrindStart.MatchString(line):
			err = valgrindError(text)
		case len(rules) == maxRules:
			err = fmt.Errorf("the file has more than the limit of %d rules", maxRules)
		default:
			rule, err = parseRule(commentSyntax.ReplaceAllString(line, ""))
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
		rule.file, rule.line = file, i+1
		rules = append(rules, rule)
	}
	return rules, nil
}

func parseRule(line string) (Rule, error) {
	kind, patterns, ok := strings.Cut(line, ":")
	rule := Rule{kind: strings.ToLower(strings.TrimSpace(kind))}
	// A bare C++ name, such as event::wait, has colons too.
	isName := strings.HasPrefix(patterns, ":") && !strings.HasPrefix(patterns, "::") && rule.kind != report.ClassLeak
	if !ok || isName {
		return Rule{}, fmt.Errorf("%.60q is not a rule: write KIND:PATTERN, such as leak:my_function", line)
	}
	if !slices.Contains(ruleKinds, rule.kind) {
		return Rule{}, fmt.Errorf("unknown kind %.60q: use one of %s", kind, strings.Join(ruleKinds, ", "))
	}
	texts := chainSyntax.Split(patterns, -1)
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i])
		p, err := parsePattern(texts[i])
		if err != nil {
			return Rule{}, err
		}
		rule.chain = append(rule.chain, p)
	}
	rule.text = rule.kind + ":" + strings.Join(texts, calledFrom)
	return rule, nil
}

func parsePattern(text string) (pattern, error) {
	p := pattern{Pattern: frames.ParsePattern(text), text: text}
	switch bare := p.Unanchored(); {
	case bare == "":
		return p, errors.New("the pattern is empty: name a function, a file or a module")
	case locationSyntax.MatchString(bare):
		p.location = bare
	}
	return p, nil
}
