package analyze

import (
	"regexp"

	"cltrace/report"
)

// goPlumbing matches the functions that start a goroutine or carry its call to C. They are folded away like an
// interpreter's, which also keeps them out of fingerprints: cgo's names hold a hash of the package's source.
var goPlumbing = regexp.MustCompile(`^runtime\.(asmcgocall|cgocall|main|goexit)$|^(_cgo_[0-9a-f]+|.+\.)_C2?func_`)

// markCgoStubs finds cgo's C stubs by their caller, because they have no name in a stripped program.
func (t *frameTable) markCgoStubs(ids []frameID) {
	for i := 1; i < len(ids); i++ {
		if stub := t.all[ids[i-1]]; stub.Function == "" && t.all[ids[i]].Function == "runtime.asmcgocall" {
			stub.Interpreter, stub.Owner = true, report.Glue
		}
	}
}
