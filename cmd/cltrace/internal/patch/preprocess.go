package patch

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The compiler's flags are not known, and an edit must be right in other builds too. So a function is preprocessed
// once for each combination of its #if conditions and of the definitions that its macros have.
const (
	maxBuilds = 64
	maxTokens = 200_000 // of one function, while its macros are expanded
)

// build is one way to preprocess a function.
type build struct {
	tokens  []token
	skipped []span // what its conditions leave out
}

// choices has the option that a build takes for each question, such as a condition.
type choices map[string]int

// preprocessor makes one build. At a question that is still open it takes the first option.
type preprocessor struct {
	macros  macros
	chosen  choices
	untried []choices // the builds that are still to be made, the next one last
	work    int
}

// builds preprocesses a function's tokens in every way.
func builds(tokens []token, known macros) (all []build, err error) {
	p := &preprocessor{macros: known, untried: []choices{{}}}
	for last := 0; last >= 0; last = len(p.untried) - 1 {
		if len(all) == maxBuilds {
			return nil, fmt.Errorf("its #if and macros allow more than %d different builds", maxBuilds)
		}
		p.chosen, p.untried, p.work = p.untried[last], p.untried[:last], 0
		b, err := p.conditionals(tokens)
		if err != nil {
			return nil, err
		}
		if b.tokens = p.expand(b.tokens); p.work > maxTokens {
			return nil, errors.New("it is too large")
		}
		all = append(all, b)
	}
	return all, nil
}

// choose answers the same question in the same way throughout a build.
func (p *preprocessor) choose(question string, options int) int {
	if _, isSettled := p.chosen[question]; !isSettled {
		for option := options - 1; option > 0 && len(p.untried) < maxBuilds; option-- {
			p.chosen[question] = option
			p.untried = append(p.untried, maps.Clone(p.chosen))
		}
		p.chosen[question] = 0
	}
	return p.chosen[question]
}

func (p *preprocessor) holds(directive token) bool {
	kind, condition := strings.TrimPrefix(directive.directive(), "el"), spell(directive.words[1:])
	switch {
	case directive.directive() == "else":
		return true
	case kind != "if":
		return p.choose("defined ( "+condition+" )", 2) == 0 == (kind == "ifdef")
	case condition == "0" || condition == "1":
		return condition == "1"
	}
	return p.choose(condition, 2) == 0
}

// conditionals keeps one branch of each #if, and drops the directives.
func (p *preprocessor) conditionals(tokens []token) (b build, err error) {
	type conditional struct{ active, settled bool }
	open := []conditional{{active: true}}
	for i, t := range tokens {
		top := &open[len(open)-1]
		if !top.active {
			b.skipped = append(b.skipped, span{tokens[i-1].end, t.end})
		}
		switch t.directive() {
		case "":
			if top.active {
				b.tokens = append(b.tokens, t)
			}
		case "if", "ifdef", "ifndef":
			active := top.active && p.holds(t)
			open = append(open, conditional{active, active || !top.active})
		case "else", "elif", "elifdef", "elifndef":
			top.active = !top.settled && p.holds(t)
			top.settled = top.settled || top.active
		case "endif":
			open = open[:len(open)-1]
		case "include":
			return b, errors.New("it has an #include inside")
		}
		if len(open) == 0 || len(open) == 1 && open[0].settled {
			break
		}
	}
	if len(open) != 1 || open[0].settled {
		return b, errors.New("an #if crosses its braces")
	}
	return b, nil
}

// definition returns what a token stands for in this build.
func (p *preprocessor) definition(t token) *macro {
	options := p.macros[t.text]
	namesSomething := func(m *macro) bool {
		return m == nil || m.takesArguments || len(m.body) == 0 || slices.ContainsFunc(m.body, token.isName)
	}
	switch {
	case len(options) == 0 || slices.Contains(t.within, t.text):
		return nil
	case len(options) == 1:
		return options[0]
	case !slices.ContainsFunc(options, namesSomething):
		return nil // some number or other
	}
	return options[p.choose("define "+t.text, len(options))]
}

func (p *preprocessor) expand(tokens []token) []token {
	var out []token
	pending := slices.Clone(tokens) // the next one is last
	slices.Reverse(pending)
	for len(pending) > 0 && p.work <= maxTokens {
		t, rest := pending[len(pending)-1], pending[:len(pending)-1]
		m := p.definition(t)
		var arguments [][]token
		use := t.span
		if m != nil && m.takesArguments {
			var taken int
			if arguments, taken = m.arguments(rest); taken == 0 {
				m = nil
			} else {
				rest, use.end = rest[:len(rest)-taken], rest[len(rest)-taken].end
			}
		}
		if pending, p.work = rest, p.work+1; m == nil {
			out = append(out, t)
			continue
		}
		made := p.substitute(m, arguments, append(slices.Clip(t.within), t.text))
		for _, word := range slices.Backward(made) {
			word.span = use
			pending = append(pending, word)
		}
		p.work += len(made)
	}
	return out
}

// arguments reads a macro's arguments from the end of pending, and says how many tokens they take.
func (m *macro) arguments(pending []token) (arguments [][]token, taken int) {
	depth := 0
	for i, t := range slices.Backward(pending) {
		switch {
		case depth == 0 && t.text != "(":
			return nil, 0
		case depth == 1 && t.text == ")":
			return arguments, len(pending) - i
		case depth == 0, depth == 1 && t.text == "," && !(m.variadic && len(arguments) == len(m.params)):
			arguments = append(arguments, nil)
		default:
			arguments[len(arguments)-1] = append(arguments[len(arguments)-1], t)
		}
		switch t.text {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	return nil, 0
}

func (p *preprocessor) substitute(m *macro, arguments [][]token, within []string) []token {
	var out []token
	var previous []token // what the last word became
	is := func(i int, sign string) bool { return 0 <= i && i < len(m.body) && m.body[i].text == sign }
	for i, word := range m.body {
		word.within = within
		made := []token{word}
		switch param := slices.Index(m.params, word.text); {
		case is(i, "#"), is(i, "##"):
			continue
		case is(i-1, "#"):
			made[0].text = `""`
		case param >= len(arguments):
			made = nil
		case param >= 0 && (is(i-1, "##") || is(i+1, "##")):
			made = arguments[param]
		case param >= 0:
			made = p.expand(arguments[param])
		}
		switch pasted := is(i-1, "##") && len(previous) > 0; {
		case pasted && is(i-2, ",") && len(made) == 0: // GNU's comma before no variable arguments
			out = out[:len(out)-1]
		case pasted && !is(i-2, ",") && len(made) > 0:
			out[len(out)-1].text += made[0].text
			out = append(out, made[1:]...)
		default:
			out = append(out, made...)
		}
		previous = made
	}
	return out
}
