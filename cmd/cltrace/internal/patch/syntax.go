package patch

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// node is a part of a parsed function. Its kind and its field are tree-sitter's.
type node struct {
	kind, field string
	parent      *node
	children    []*node
	tokens      []token
	first       int // the index of its first token in the function
	isFaulty    bool
	variable    *variable // that a name means
}

// child returns the first child in a field, or nil.
func (n *node) child(field string) *node {
	if n != nil {
		if i := slices.IndexFunc(n.children, func(c *node) bool { return c.field == field }); i >= 0 {
			return n.children[i]
		}
	}
	return nil
}

// last returns the last child, or nil.
func (n *node) last() *node {
	if n == nil || len(n.children) == 0 {
		return nil
	}
	return n.children[len(n.children)-1]
}

func (n *node) is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.kind) }

func (n *node) text() string {
	if n == nil {
		return ""
	}
	return spell(n.tokens)
}

func (n *node) operator() string { return n.child("operator").text() }

func (n *node) span() span { return span{n.tokens[0].start, n.tokens[len(n.tokens)-1].end} }

// all yields the node and everything below it.
func (n *node) all() iter.Seq[*node] {
	return func(yield func(*node) bool) { n.visit(yield) }
}

func (n *node) visit(yield func(*node) bool) bool {
	return n == nil || yield(n) && !slices.ContainsFunc(n.children, func(c *node) bool { return !c.visit(yield) })
}

// find returns the first node that matches, or nil.
func (n *node) find(matches func(*node) bool) *node {
	for below := range n.all() {
		if matches(below) {
			return below
		}
	}
	return nil
}

func (n *node) contains(kinds ...string) bool {
	return n.find(func(below *node) bool { return below.is(kinds...) }) != nil
}

// wrapped returns what parentheses or a cast hold, or nil for any other node.
func (n *node) wrapped() *node {
	switch {
	case n.is("parenthesized_expression") && !n.last().is("compound_statement"):
		return n.last()
	case n.is("cast_expression"):
		return n.child("value")
	case n.is("call_expression") && len(n.arguments()) == 1:
		// The grammar takes static_cast<cl_mem>(x) and (cl_mem)(x) for calls.
		name := n.child("function").bare().tokens[0].text
		if isHandleType(name) || slices.Contains([]string{"static_cast", "reinterpret_cast", "const_cast"}, name) {
			return n.arguments()[0]
		}
	}
	return nil
}

// castType returns the type that a cast gives, or nil for any other node.
func (n *node) castType() *node {
	if n.wrapped() == nil {
		return nil
	}
	return cmp.Or(n.child("type"), n.child("function").find(func(n *node) bool { return n.is("type_descriptor") }))
}

// bare returns an expression without its parentheses and casts.
func (n *node) bare() *node {
	for n.wrapped() != nil {
		n = n.wrapped()
	}
	return n
}

// user returns the node that uses an expression's value, past parentheses and casts, and its child that leads there.
func (n *node) user() (user, through *node) {
	for {
		outer := n.parent
		if outer.is("argument_list") {
			outer = outer.parent
		}
		if outer.wrapped() != n {
			return n.parent, n
		}
		n = outer
	}
}

func (n *node) arguments() []*node { return n.child("arguments").children }

// callee returns the name that a call calls, without its class, its namespace or a template's arguments.
// It returns "" for any other node, and for a call through a local variable or an expression.
func (n *node) callee() (name string, isMember bool) {
	if !n.is("call_expression") {
		return "", false
	}
	for f := n.child("function").bare(); f != nil; {
		switch {
		case f.is("field_expression"):
			f, isMember = f.child("field"), true
		case f.is("identifier", "field_identifier") && (f.variable == nil || f.variable.declared == nil):
			return f.text(), isMember
		default:
			f = f.child("name")
		}
	}
	return "", false
}

// constant returns the value of a literal integer, or of a name whose value is the same everywhere.
func (n *node) constant() (int, bool) {
	if n = n.bare(); n == nil || len(n.tokens) > 2 {
		return 0, false
	}
	switch text := strings.ReplaceAll(n.text(), " ", ""); text {
	case "NULL", "nullptr", "false", "CL_SUCCESS", "EXIT_SUCCESS":
		return 0, true
	case "true", "EXIT_FAILURE":
		return 1, true
	default:
		number, err := strconv.ParseInt(strings.TrimRight(text, "uUlL"), 0, 32)
		return int(number), err == nil
	}
}

var spaceAtSign = regexp.MustCompile(` ?([^\w ]) ?`)

// written spells an expression as people do.
func written(n *node) string {
	return strings.ReplaceAll(spaceAtSign.ReplaceAllString(n.text(), "$1"), ",", ", ")
}
