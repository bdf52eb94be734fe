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

// macro is one #define. A nil *macro stands for a name that is left as it is.
type macro struct {
	takesArguments, variadic bool
	params                   []string
	body                     []token
}

// macros has the different definitions of each name.
type macros map[string][]*macro

// macroUse lists the macros that made a token. They do not expand it again.
type macroUse struct {
	name  string
	outer *macroUse
}

func (u *macroUse) has(name string) bool { return u != nil && (u.name == name || u.outer.has(name)) }

// builtIn has the macros of system headers that decide which way a function goes. NDEBUG may turn assert off.
var builtIn = lex("#define assert(x) ((void)(NDEBUG || (x) || (abort(), 0)))")

// learn takes in a file's definitions. A typedef for a handle counts as one.
func (all macros) learn(tokens []token) {
	for i, t := range tokens {
		switch {
		case t.directive() == "define" && len(t.words) > 1:
			// A short value under #ifndef is only a default, and the compiler may have been given another.
			m, name := defined(t.words[1:]), t.words[1].text
			isGuarded := i > 0 && strings.HasPrefix(tokens[i-1].directive(), "if") && mentions(tokens[i-1].words, name)
			if !isGuarded || m.takesArguments || len(m.body) > 3 {
				all.add(name, m)
			}
		case t.text == "typedef" && i+3 < len(tokens) && tokens[i+3].text == ";" && isHandleType(tokens[i+1].text):
			all.add(tokens[i+2].text, &macro{body: tokens[i+1 : i+2]})
		}
	}
}

// learnFunctions adds the option of leaving a name as it is, where some builds declare a function instead.
func (all macros) learnFunctions(tokens []token) {
	for i := 1; i+1 < len(tokens); i++ {
		options, before := all[tokens[i].text], tokens[i-1]
		if len(options) == 0 || tokens[i+1].text != "(" || tokens[i].text == strings.ToUpper(tokens[i].text) {
			continue
		}
		followsType := before.isName() && all[before.text] == nil &&
			!slices.Contains([]string{"return", "else", "do", "case", "throw"}, before.text)
		if followsType && !slices.Contains(options, nil) {
			all[tokens[i].text] = append(options, nil)
		}
	}
}

// before returns the macros without those that a file has undefined by the time it reaches an offset.
func (all macros) before(f *file, offset int) macros {
	undefined := map[string]bool{}
	for _, t := range f.tokens[:f.index(offset)] {
		if len(t.words) > 1 && (t.directive() == "undef" || t.directive() == "define") {
			undefined[t.words[1].text] = t.directive() == "undef"
		}
	}
	left := maps.Clone(all)
	maps.DeleteFunc(left, func(name string, _ []*macro) bool { return undefined[name] })
	return left
}

func (all macros) add(name string, m *macro) {
	isSame := func(old *macro) bool {
		return old != nil && old.takesArguments == m.takesArguments && slices.Equal(old.params, m.params) &&
			spell(old.body) == spell(m.body)
	}
	if !slices.ContainsFunc(all[name], isSame) {
		all[name] = append(all[name], m)
	}
}

// defined reads a definition, from the macro's name on.
func defined(words []token) *macro {
	if len(words) < 3 || words[1].text != "(" || words[1].start != words[0].end {
		return &macro{body: words[1:]}
	}
	end := min(closer(words, 1), len(words)-1)
	m := &macro{takesArguments: true, body: words[end+1:]}
	for i := 2; i < end; i++ {
		m.variadic = words[i].text == "..."
		if words[i].isName() {
			m.params = append(m.params, words[i].text)
		} else if m.variadic && !words[i-1].isName() {
			m.params = append(m.params, "__VA_ARGS__")
		}
	}
	return m
}

// build is one way to preprocess a function.
type build struct {
	tokens  []token
	skipped []span // what its conditions leave out
}

// preprocessor makes one build. Where it has a choice it follows its script, and after that takes the first option.
type preprocessor struct {
	macros  macros
	script  []int
	options []int // how many there were at each choice
	chosen  map[string]int
	work    int
}

// builds preprocesses a function's tokens in every way.
func builds(tokens []token, known macros) ([]build, error) {
	var all []build
	for script := []int{}; len(all) < maxBuilds; {
		p := &preprocessor{macros: known, script: script, chosen: map[string]int{}}
		b, err := p.conditionals(tokens)
		if err != nil {
			return nil, err
		}
		if b.tokens = p.expand(b.tokens); p.work > maxTokens {
			return nil, errors.New("it is too large")
		}
		all = append(all, b)
		// Count up, like an odometer.
		for script = p.script; len(script) > 0 && script[len(script)-1]+1 == p.options[len(script)-1]; {
			script = script[:len(script)-1]
		}
		if len(script) == 0 {
			return all, nil
		}
		script[len(script)-1]++
	}
	return nil, fmt.Errorf("its #if and macros allow more than %d different builds", maxBuilds)
}

// choose answers the same question in the same way throughout a build.
func (p *preprocessor) choose(question string, options int) int {
	if _, asked := p.chosen[question]; !asked {
		if len(p.options) == len(p.script) {
			p.script = append(p.script, 0)
		}
		p.chosen[question], p.options = p.script[len(p.options)], append(p.options, options)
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
	case len(options) == 0 || t.within.has(t.text):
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
		made := p.substitute(m, arguments, &macroUse{t.text, t.within})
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

func (p *preprocessor) substitute(m *macro, arguments [][]token, use *macroUse) []token {
	var out []token
	var previous []token // what the last word became
	is := func(i int, sign string) bool { return 0 <= i && i < len(m.body) && m.body[i].text == sign }
	for i, word := range m.body {
		word.within = use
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
