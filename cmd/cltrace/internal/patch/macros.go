package patch

import (
	"maps"
	"slices"
	"strings"
)

// macro is one #define. A nil *macro stands for a name that is left as it is.
type macro struct {
	takesArguments, variadic bool
	params                   []string
	body                     []token
}

// macros has the different definitions of each name.
type macros map[string][]*macro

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
