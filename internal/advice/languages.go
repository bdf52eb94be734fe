package advice

import (
	"path/filepath"
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/report"
)

// language has the words in which advice differs from one language to another.
type language struct {
	null    string
	destroy string // what ends an object that owns a handle
	lostBy  string // what keeps that from happening
	copying string // where a second owner comes from
	single  string // how to rule that out
}

var (
	cPlusPlus = language{
		"NULL", "destroy the C++ wrapper",
		"look for a `new` with no `delete`, a cycle of shared_ptr, a missing virtual destructor, or a call of exit",
		"the copy constructor and operator=", "delete the copy constructor, and move it or pass it by reference",
	}
	rust = language{
		"ptr::null_mut()", "drop the value", "look for mem::forget, a static, a cycle of Rc, or process::exit",
		"Clone", "do not derive Clone, and lend it or share it in an Arc",
	}
	golang = language{
		"nil", "call Release or Close on the value", "a finalizer may never run",
		"the copy", "share a pointer to it",
	}
	java = language{
		"null", "call close(), dispose() or release() on the object", "the collector does not do that in time",
		"the constructor that shares it", "share that object, and close it once",
	}
	cSharp = language{
		"null", "call Dispose() on the object", "the collector does not do that in time",
		"the constructor that shares it", "share that object, and dispose of it once",
	}
	python = language{
		"None", "drop the object", "look for a list or a cycle that keeps it",
		"the copy", "share that object",
	}
)

func languageOf(f *report.Frame) *language {
	switch extension := filepath.Ext(f.File); {
	case f.Language == "python":
		return &python
	case f.Language == "java":
		return &java
	case f.Language == "dotnet":
		return &cSharp
	case extension == ".rs":
		return &rust
	case extension == ".go":
		return &golang
	}
	return &cPlusPlus
}

func (s *subject) language() *language { return languageOf(s.Blame.Place()) }

// passesNull reports whether a line ends a list of arguments with a null pointer, as one does that wants no event.
func passesNull(f *report.Frame) bool {
	source := strings.ReplaceAll(f.Source, " ", "")
	return slices.ContainsFunc([]string{languageOf(f).null, "nullptr", "None"}, func(null string) bool {
		return strings.Contains(source, ","+null+")") || strings.Contains(source, "("+null+")")
	})
}

// callees are the frames between the reader's innermost line and the OpenCL function.
func callees(stack report.Stack) report.Stack { return stack[:frames.LeadIndex(stack)] }
