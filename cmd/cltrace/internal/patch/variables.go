package patch

import "strings"

// variable is a local variable, a parameter, or any other name.
type variable struct {
	name     string
	declared *node // its name in its declaration; nil for a name from outside the function
	body     *body
	typeName string // without const, stars and brackets
	isLocal  bool   // it ends with its block

	isPointer, isReference, isArray bool
	// blank is the declarator, if it has no initializer and could be given one.
	blank *node

	isAssigned bool // somewhere after its declaration
	isExposed  bool // a pointer, a reference or a lambda may reach it unseen
	isStatus   bool // it takes the status of OpenCL calls
}

// holdsHandles tells a plain handle from a class, whose destructor may release what it is given.
func (v *variable) holdsHandles() bool {
	if isHandleType(v.typeName) || v.typeName == "auto" && !v.isAssigned || v.typeName == "void" {
		return true
	}
	if v.body == nil {
		return false
	}
	heading := " " + spell(v.body.function.heading) + " "
	return strings.Contains(heading, " class "+v.typeName+" ") || strings.Contains(heading, " typename "+v.typeName+" ")
}

// scope lists the variables that exist at a point, the latest first.
type scope struct {
	variable *variable
	outer    *scope
}

func (s *scope) lookup(name string) *variable {
	for ; s != nil; s = s.outer {
		if s.variable.name == name {
			return s.variable
		}
	}
	return nil
}

func (s *scope) has(v *variable) bool { return s != nil && (s.variable == v || s.outer.has(v)) }

// declare adds the variable of one declarator to the scope. It returns nil if the declarator has no plain name.
func (b *builder) declare(declaration, declarator *node) *variable {
	specifiers := declaration.tokens[:declarator.first-declaration.first]
	v := &variable{
		body: b.body, typeName: declaration.child("type").text(), blank: declarator,
		isLocal: !mentions(specifiers, "static", "extern", "thread_local", "__thread"),
	}
	if cast := declarator.child("value").castType(); v.typeName == "auto" && cast != nil {
		v.typeName = cast.text()
	}
	if mentions(declaration.tokens, "__attribute__", "cleanup") {
		v.typeName += " with an attribute"
	}
	for n := declarator; v.declared == nil; {
		inner := n.child("declarator")
		switch n.kind {
		case "identifier":
			v.name, v.declared = n.text(), n
		case "pointer_declarator":
			v.isPointer = true
		case "reference_declarator":
			v.isReference, inner = true, n.last()
		case "parenthesized_declarator":
			inner = n.last()
		case "structured_binding_declarator":
			for _, name := range n.children {
				b.scope = &scope{&variable{name: name.text(), declared: name}, b.scope}
			}
		case "array_declarator":
			v.isPointer, v.isArray = v.isPointer || v.isArray, true
			if _, isFixed := n.child("size").constant(); !isFixed {
				v.blank = nil
			}
		default:
			v.blank = nil
		}
		if n = inner; n == nil && v.declared == nil {
			return nil
		}
	}
	v.declared.variable, b.scope = v, &scope{v, b.scope}
	b.body.variables = append(b.body.variables, v)
	return v
}

// named returns the variable that a name means here.
func (b *builder) named(name string) *variable {
	if v := b.scope.lookup(name); v != nil {
		return v
	}
	if b.program.globals[name] == nil {
		b.program.globals[name] = &variable{name: name}
	}
	return b.program.globals[name]
}

// resolve gives each name in an expression its variable, and notes what is done with it.
func (b *builder) resolve(expression *node) {
	for n := range expression.all() {
		// The grammar takes the x of `Owner o(x);` for a type, and a variable called this in C for the keyword.
		if !n.is("identifier", "type_identifier", "this") || n.variable != nil {
			continue
		}
		if n.variable = b.named(n.text()); n.parent.is("qualified_identifier") {
			n.variable = &variable{name: n.text()}
		}
	}
	for n := range expression.all() {
		if n.variable != nil {
			n.variable.noteUse(n)
		} else if n.is("lambda_expression") {
			n.expose()
		}
	}
}

// expose marks every variable that an expression names.
func (n *node) expose() {
	for below := range n.all() {
		if below.variable != nil {
			below.variable.isExposed, below.variable.isAssigned = true, true
		}
	}
}

func (v *variable) noteUse(name *node) {
	user, through := name.user()
	isAddress := v.isArray
	if isAddress && user.is("subscript_expression") {
		isAddress = false
		user, through = user.user()
	}
	if user.is("pointer_expression") && user.operator() == "&" {
		isAddress = true
		user, through = user.user()
	}
	switch {
	case isAddress && user.is("argument_list"):
		call, isOpenCL := openCL(user.parent)
		v.isStatus = v.isStatus || isOpenCL && call.givesStatusLast() && through == user.last()
	case isAddress && !user.is("sizeof_expression"):
		v.isExposed = true
	case user.is("assignment_expression") && through.field == "left", user.is("update_expression"):
		v.isAssigned, v.isStatus = true, v.isStatus || isStatus(user.child("right"))
	}
}

// isPlainHandle reports whether a variable, or each of its elements, is a handle that ends with its block.
func (v *variable) isPlainHandle() bool {
	return v.isLocal && !v.isPointer && !v.isReference && (isHandleType(v.typeName) || v.typeName == "auto")
}

// isInSource reports whether the source has the declarator as it is, and not from a macro.
func (v *variable) isInSource() bool {
	last, text := v.blank.tokens[len(v.blank.tokens)-1], v.body.function.file.text
	return text[last.start:last.end] == last.text
}
