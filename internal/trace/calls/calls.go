// Package calls names the OpenCL calls and the kinds of object. calls.txt is the
// table from which it and the shim's wrappers are generated.
package calls

//go:generate go run ../../tools/generate -root ../../..

// ID is a call's position in Table.
type ID uint16

// Operation is what a call does to ownership.
type Operation uint8

// Makes reports whether the call hands out new objects of its row's kind.
func (o Operation) Makes() bool {
	switch o {
	case OpCreate, OpImport, OpClone, OpLink, OpArray, OpEnqueue:
		return true
	}
	return false
}

// Kind is a kind of object.
type Kind uint8

// Call is a row of Table.
type Call struct {
	Name      string
	Operation Operation
	Kind      Kind
}

// Handle is a parameter that takes one handle.
type Handle struct {
	Position uint8 // from 1
	Kind     Kind  // a family
	Launched bool  // a kernel whose arguments the call uses too
}

// Valid reports whether this release knows the call.
func (id ID) Valid() bool { return int(id) < len(Table) }

func (id ID) String() string { return Table[id].Name }

// Named returns the call with a name, which must be in Table.
func Named(name string) ID {
	for id := range Table {
		if Table[id].Name == name {
			return ID(id)
		}
	}
	panic("no call is named " + name)
}

func (k Kind) String() string { return kindNames[k] }

// Family maps the kinds that share a release call to one of them.
func (k Kind) Family() Kind { return families[k] }

var families = func() (byKind [256]Kind) {
	for k := range byKind {
		byKind[k] = Kind(k)
	}
	byKind[Image], byKind[Pipe], byKind[USM] = Buffer, Buffer, SVM
	return byKind
}()
