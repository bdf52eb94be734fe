package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// bodies parses a function in each of its builds.
func (p *program) bodies(fn *function) ([]*body, error) {
	if fn.bodies == nil && fn.failure == nil {
		if fn.bodies, fn.failure = p.parseBodies(fn); fn.failure != nil {
			fn.failure = fmt.Errorf("%s cannot be read: %w", fn.name, fn.failure)
		}
	}
	return fn.bodies, fn.failure
}

func (p *program) parseBodies(fn *function) (bodies []*body, err error) {
	if mentions(fn.initializers, "try") {
		return nil, errors.New("its handlers stand outside its braces")
	}
	f := fn.file
	tokens := slices.Concat([]token{{text: "void"}, {text: "f"}}, f.tokensIn(fn.params), f.tokensIn(fn.block))
	all, err := builds(tokens, p.unitOf(f).macros.before(f, fn.block.start))
	if err != nil {
		return nil, err
	}
	for _, one := range all {
		definition, err := parseFunction(fn, one.tokens)
		if err != nil && isC(f.path) {
			markKeywords(one.tokens) // only now, because some .c files are compiled as C++
			definition, err = parseFunction(fn, one.tokens)
		}
		if err != nil {
			return nil, err
		}
		b := &builder{program: p, body: &body{build: one, function: fn}, labels: map[string]*step{}}
		if b.function(definition); b.failure != nil {
			return nil, b.failure
		}
		bodies = append(bodies, b.body)
	}
	return bodies, nil
}

// parseFunction accepts no error at all, since the parser's recovery may drop or reorder statements.
func parseFunction(fn *function, tokens []token) (*node, error) {
	root, err := parse(tokens)
	if err != nil {
		return nil, err
	}
	at := fn.block.start
	if faulty := root.find(func(n *node) bool { return n.isFaulty }); faulty != nil {
		at = max(fn.params.start, faulty.span().start)
	} else if root.last().is("function_definition") {
		return root.last(), nil
	}
	return nil, fmt.Errorf("%s does not parse", fn.file.where(at))
}

const keywordMark = "$"

var onlyKeywordsOfCpp = strings.Fields(`catch class delete explicit friend namespace new operator private protected
	public template this throw try typename using virtual`)

// markKeywords keeps the grammar from taking a name in C for a keyword of C++.
func markKeywords(tokens []token) {
	for i, t := range tokens {
		if slices.Contains(onlyKeywordsOfCpp, t.text) {
			tokens[i].text += keywordMark
		}
	}
}
