package symbols

import (
	"debug/dwarf"
	"strings"
)

const maxNameDepth = 128

// name is the qualified name of a function, class or namespace.
type name struct {
	text        string
	fromLinkage bool
}

// nameOf names the entry at offset. depth counts the references followed so far.
func (u *unit) nameOf(offset uint64, depth int) name {
	n, cached := u.names[offset]
	if !cached {
		if depth > maxNameDepth {
			u.info.damaged("circular reference")
		}
		n = u.readName(offset, depth+1)
		if u.names == nil {
			u.names = map[uint64]name{}
		}
		u.names[offset] = n
	}
	return n
}

func (u *unit) readName(offset uint64, depth int) name {
	e := u.entryAt(offset)
	if linkage := u.text(e.values[attrLinkageName]); linkage != "" && e.tag == tagFunction {
		return name{functionName(withoutCloneSuffix(linkage)), true}
	}
	if origin, at := u.follow(e.values[attrOrigin]); origin != nil {
		return origin.nameOf(at, depth)
	}
	text := u.text(e.values[attrName])
	switch {
	case !u.mayBeCxx():
		return name{text: text}
	case text != "":
	case e.tag == dwarf.TagNamespace:
		text = anonNamespace
	case isClass(e.tag):
		text = unnamedType
	default:
		return name{}
	}
	return name{text: u.qualified(offset, e, text, depth)}
}

// qualified spells a C++ name as the demangler would. GCC gives no linkage name
// to functions with internal linkage, which include most lambdas.
func (u *unit) qualified(offset uint64, e *entry, text string, depth int) string {
	own := withoutTypes(text)
	parent, found := u.scopes().parentOf(offset)
	if !found {
		return own
	}
	scope := u.nameOf(parent.offset, depth).text
	isExternC := e.values[attrExternal].n != 0 && !isClass(parent.tag) && own == text && !strings.Contains(scope, anonNamespace)
	if isExternC {
		return own
	}
	if outer, unnamed := strings.CutSuffix(scope, unnamedType); unnamed && (own == "operator()" || own == "_FUN") {
		scope = outer + lambdaName
	}
	return qualify(scope, own)
}

// mayBeCxx is also true of the units that dwz makes, which have no language.
func (u *unit) mayBeCxx() bool {
	switch u.root().values[attrLanguage].n {
	case 0, 0x04, 0x11, 0x19, 0x1a, 0x21, 0x2a, 0x2b, 0x30, 0x3a: // DW_LANG_C_plus_plus*, ObjC_plus_plus, HIP
		return true
	}
	return false
}
