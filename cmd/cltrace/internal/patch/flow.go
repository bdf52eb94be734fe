package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// body is the flow graph of a function in one build.
type body struct {
	build
	function  *function
	params    []*variable // nil for one that has no name, or that takes any number of arguments
	variadic  bool
	variables []*variable
	steps     []*step // the first is the entry
	hasLabels bool
}

type stepKind uint8

const (
	passing    stepKind = iota // goes on to any of the next steps
	evaluating                 // likewise, after its expression
	declaring
	branching // goes to the first of the next steps if its expression is true, and else to the second
	returning
	throwing
)

// step is a node of the flow graph.
type step struct {
	kind       stepKind
	expression *node
	declares   *variable
	next       []*step
	catch      *step // where an exception goes; nil if it leaves the function
	scope      *scope
	gap        *gap // where a statement could be put in
	offset     int  // in the source
	onError    bool // it is only reached after something failed
}

// builder makes a flow graph, from the entry on.
type builder struct {
	program *program
	body    *body
	tail    *step // the step that falls through to the next one; nil after a jump
	labels  map[string]*step
	failure error
	surroundings
}

// surroundings is what a statement takes from those around it.
type surroundings struct {
	scope                                *scope
	breakTo, continueTo, dispatch, catch *step
	onError                              bool
}

func (b *builder) fail(n *node, what string) {
	b.failure = fmt.Errorf("%s has %s", b.body.function.file.where(n.span().start), what)
}

// reach makes a step the next one.
func (b *builder) reach(s *step) *step {
	s.scope, s.catch, s.onError = b.scope, b.catch, b.onError
	if s.offset == 0 && b.tail != nil {
		s.offset = b.tail.offset
	}
	b.jump(s)
	b.tail, b.body.steps = s, append(b.body.steps, s)
	return s
}

func (b *builder) jump(to *step) {
	if b.tail != nil && to != nil {
		b.tail.next = append(b.tail.next, to)
	}
	b.tail = nil
}

func (b *builder) add(kind stepKind, statement, expression *node) *step {
	b.resolve(expression)
	b.checkHidden(expression)
	return b.reach(&step{kind: kind, expression: expression, offset: statement.span().start})
}

// addUnfollowed adds an expression of which all that it names counts as given away.
func (b *builder) addUnfollowed(statement, expression *node) *step {
	s := b.add(evaluating, statement, &node{kind: "unfollowed", children: []*node{expression}, tokens: statement.tokens})
	expression.expose()
	return s
}

// checkHidden refuses what could jump, or name a variable, where the graph would not show it.
func (b *builder) checkHidden(expression *node) {
	missing := b.program.unitOf(b.body.function.file).missing
	expression.find(func(n *node) bool {
		name, isMember := n.callee()
		if n.is("identifier") && n.parent.is("expression_statement") && n.variable.declared == nil {
			name = n.text()
		}
		switch {
		case n.is("parenthesized_expression") && n.last().is("compound_statement") &&
			n.contains("goto_statement", "break_statement", "continue_statement"):
			b.fail(n, "a jump inside an expression")
		case strings.HasSuffix(name, "setjmp"), name == "getcontext":
			b.fail(n, name)
		case missing != "" && name != "" && !isMember && name == strings.ToUpper(name):
			b.fail(n, name+", which may be a macro of "+missing+", and that was not found")
		}
		return b.failure != nil
	})
}

func (b *builder) function(definition *node) {
	for _, param := range definition.child("declarator").child("parameters").children {
		var v *variable
		if declarator := param.child("declarator"); declarator != nil && !param.is("variadic_parameter_declaration") {
			v = b.declare(param, declarator)
		}
		if v != nil {
			v.isPointer, v.isArray, v.blank = v.isPointer || v.isArray, false, nil
		}
		b.body.params = append(b.body.params, v)
	}
	b.body.variadic = mentions(definition.child("declarator").tokens, "...")
	block := definition.child("body")
	b.reach(&step{offset: block.span().start})
	b.statement(block)
	b.reach(&step{kind: returning, offset: block.span().end - 1})
	for name, label := range b.labels {
		if !slices.Contains(b.body.steps, label) {
			b.fail(block, "a jump to "+name+", which is not a label in it")
		}
	}
}

func (b *builder) label(n *node) *step {
	name := n.child("label").text()
	if b.body.hasLabels = true; b.labels[name] == nil {
		b.labels[name] = &step{}
	}
	return b.labels[name]
}

func (b *builder) statement(n *node) {
	switch n.kind {
	case "declaration":
		b.declaration(n)
	case "expression_statement":
		b.add(evaluating, n, n.last())
	case "init_statement", "attributed_statement":
		b.statement(n.last())
	case "return_statement":
		s := b.add(returning, n, n.last())
		status, _ := n.last().constant()
		s.onError = s.onError || status < 0 || n.last().text() == "EXIT_FAILURE" ||
			status > 0 && b.body.function.isMain()
		b.tail = nil
	case "throw_statement":
		b.add(throwing, n, n.last())
		b.tail = nil
	case "break_statement", "continue_statement", "goto_statement":
		b.add(passing, n, nil)
		switch n.kind {
		case "break_statement":
			b.jump(b.breakTo)
		case "continue_statement":
			b.jump(b.continueTo)
		default:
			b.jump(b.label(n))
		}
	case "labeled_statement":
		b.reach(b.label(n))
		b.statement(n.last())
	case "compound_statement", "if_statement", "switch_statement", "try_statement",
		"while_statement", "do_statement", "for_statement", "for_range_loop":
		outer, end := b.surroundings, &step{offset: n.span().end - 1}
		b.compound(n, end)
		b.surroundings = outer
		b.reach(end)
	case "case_statement", "co_return_statement", "co_yield_statement", "function_definition", "seh_try_statement":
		b.fail(n, "a kind of statement that cltrace does not follow")
	default: // a typedef, a local class and the like
		b.add(evaluating, n, n)
	}
}

// compound adds a statement that has others inside, and after which control goes to end.
func (b *builder) compound(n *node, end *step) {
	switch n.kind {
	case "compound_statement":
		b.block(n)
	case "if_statement":
		b.conditional(n, end)
	case "switch_statement":
		b.dispatch, b.breakTo = b.add(evaluating, n, b.condition(n)), end
		if b.tail = nil; !slices.ContainsFunc(n.child("body").children, isDefault) {
			b.dispatch.next = append(b.dispatch.next, end)
		}
		b.block(n.child("body"))
	case "try_statement":
		outer, handlers := b.surroundings, &step{}
		b.catch = handlers
		b.statement(n.child("body"))
		b.jump(end)
		b.surroundings, b.onError = outer, true
		b.reach(handlers)
		b.jump(outer.catch)
		for _, clause := range n.children[1:] {
			b.tail, b.scope = handlers, outer.scope
			if caught := clause.child("parameters").last(); caught.child("declarator") != nil {
				b.declare(caught, caught.child("declarator"))
			}
			b.statement(clause.child("body"))
			b.jump(end)
		}
	default:
		b.loop(n, end)
	}
}

func isDefault(n *node) bool { return n.is("case_statement") && n.child("value") == nil }

// condition adds what a statement's condition declares, and returns the expression to test.
func (b *builder) condition(statement *node) *node {
	clause := statement.child("condition")
	if !clause.is("condition_clause") {
		return clause
	}
	if first := clause.child("initializer"); first != nil {
		b.statement(first)
	}
	test := clause.child("value")
	if test.is("declaration") {
		b.declaration(test)
		return test.child("declarator").find(func(n *node) bool { return n.is("identifier") })
	}
	return test
}

// test adds a branch. The tail is then its true side, and it returns the false one.
func (b *builder) test(statement, condition *node) (otherwise *step) {
	branch := b.add(branching, statement, condition)
	then := b.reach(&step{})
	b.tail = branch
	otherwise = b.reach(&step{})
	b.tail = then
	return otherwise
}

func (b *builder) conditional(n *node, end *step) {
	condition, onError := b.condition(n), b.onError
	otherwise, side := b.test(n, condition), failingSide(condition)
	b.onError = onError || side > 0
	b.branch(n, n.child("consequence"))
	b.jump(end)
	b.tail, b.onError = otherwise, onError || side < 0
	if alternative := n.child("alternative"); alternative != nil {
		b.branch(alternative, alternative.last())
	} else {
		b.addGap(b.missingElse(n))
	}
}

func (b *builder) loop(n *node, end *step) {
	if first := n.child("initializer"); first.is("declaration", "init_statement") {
		b.statement(first)
	} else {
		b.add(evaluating, n, first)
	}
	top, again := b.reach(&step{}), &step{}
	b.breakTo, b.continueTo = end, again
	test := func() {
		if condition := b.condition(n); condition != nil {
			otherwise := b.test(n, condition)
			otherwise.next = append(otherwise.next, end)
		}
	}
	switch n.kind {
	case "for_range_loop":
		items := b.addUnfollowed(n, n.child("right"))
		items.next = append(items.next, end)
		b.declare(n, n.child("declarator"))
	case "for_statement", "while_statement":
		test()
	}
	b.branch(n, n.child("body"))
	b.reach(again)
	if b.add(evaluating, n, n.child("update")); n.is("do_statement") {
		test()
	}
	b.jump(top)
}

// branch adds the body of an if, an else or a loop.
func (b *builder) branch(owner, statement *node) {
	outer := b.scope
	b.addGap(b.braceless(owner, statement))
	b.statement(statement)
	b.scope = outer
}

// block adds the statements between two braces, with a gap before each and one at the end.
func (b *builder) block(n *node) {
	var previous *node
	var open *gap // the last one, whose end is not yet known
	addGap := func(next *node) {
		if g := b.between(n, previous, next); g != nil {
			open.endsWith(previous, b.body.function.file)
			open = g
			b.addGap(g)
		}
	}
	var add func(statement *node)
	add = func(statement *node) {
		switch addGap(statement); {
		case statement.is("labeled_statement"):
			b.reach(b.label(statement))
			add(statement.last())
		case statement.is("case_statement") && n.parent.is("switch_statement"):
			b.dispatch.next = append(b.dispatch.next, b.reach(&step{}))
			for _, inner := range statement.children {
				if inner.field != "value" {
					add(inner)
				}
			}
		default:
			b.statement(statement)
			previous = statement
		}
	}
	for _, statement := range n.children {
		add(statement)
	}
	addGap(nil)
}

func (b *builder) addGap(g *gap) {
	if g != nil {
		b.reach(&step{gap: g, offset: g.offset})
	}
}

func (b *builder) declaration(n *node) {
	for _, declarator := range n.children {
		if declarator.field != "declarator" {
			continue
		}
		if declarator.is("parenthesized_declarator") {
			b.fail(n, "a declaration that may be a call")
		}
		for part := declarator; part != nil; part = part.child("declarator") {
			if size := part.child("size"); size != nil {
				b.add(evaluating, n, size)
			}
		}
		v, initializer := b.declare(n, declarator), declarator.child("value")
		if initializer == nil {
			initializer = n.child("value") // in a condition
		}
		// Anything but a plain copy into a plain variable is a use that the graph cannot follow.
		arguments := declarator.find(func(n *node) bool { return n.is("parameter_list") }) // as in `Owner o(x);`
		if v == nil || v.isReference || !v.isLocal || arguments != nil && initializer == nil {
			b.addUnfollowed(n, cmp.Or(initializer, arguments))
			if v != nil {
				v.isLocal = false
			}
			continue
		}
		b.add(declaring, n, initializer).declares = v
		if v.isStatus = isStatus(initializer); initializer != nil {
			v.blank = nil
		}
	}
}
